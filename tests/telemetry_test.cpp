// Power, throttling and the environment, on a double of NVML and on made-up system files.
#include "devices/sensors/power_meter.hpp"
#include "fixtures/words.hpp"
#include "tests/made_runs.hpp"

namespace kerngauge::test {
namespace {

class Telemetry : public InFolder {
 protected:
  [[nodiscard]] std::string machine(const std::string& more = "") const {
    return fmt::format(
        "KERNGAUGE_SYSTEM_ROOT={} LD_LIBRARY_PATH={} PRETEND_LOCATION=0000:01:00.0 {}",
        path("root"), built("lib/pretend"), more);
  }
  static std::string one_case() {
    return "^wait/known/pretend --device pretend:0 --set length=4 --set dtype=f32" +
           plugin_option("pretend_device");
  }
  Outcome run(const std::string& environment, const std::string& options = "--out -") {
    return kerngauge(fmt::format("run {} --rounds 6 --min-time 1e-3 {}", one_case(), options),
                     machine(environment));
  }
  std::unique_ptr<Sensor> processor_sensor() {
    setenv("KERNGAUGE_SYSTEM_ROOT", path("root").c_str(), 1);
    return open_sensor("processor");
  }
  void TearDown() override {
    unsetenv("KERNGAUGE_SYSTEM_ROOT");
    InFolder::TearDown();
  }
};

TEST_F(Telemetry, RecordsSettingsClocksAndEnergy) {
  const Outcome outcome = run("PRETEND_MILLIWATTS=250000");
  ASSERT_EQ(outcome.status, 0) << outcome;
  const Json document = outcome.json();
  const Json facts = document["context"]["kerngauge"]["devices"].elements().at(1)["facts"];
  EXPECT_EQ(facts.compact(),
            R"({"default_power_limit":"700 W","driver":"580.1","ecc":"on","pcie_link":"gen 5 x16",)"
            R"("persistence_mode":"on","power_limit":"700 W","power_sensor":"NVML"})");
  EXPECT_NE(document["context"]["kerngauge"]["libraries"]["onetbb"].text(), "");
  EXPECT_NE(document["context"]["kerngauge"]["system"]["kernel"].text(), "");
  const std::vector<Json> rows = iteration_rows(document);
  ASSERT_EQ(rows.size(), 6);
  for (const Json& row : rows) {
    EXPECT_EQ(number(row["clock_mhz"]), 1980);
    EXPECT_EQ(number(row["temperature_c"]), 61);
    EXPECT_TRUE(row["disturbances"].is_null());
    EXPECT_NEAR(number(row["power"]["watts"]), 250, 1e-9);
    EXPECT_NEAR(number(row["power"]["joules_per_operation"]), 0.5, 1e-9);
    EXPECT_NEAR(number(row["power"]["items_per_joule"]), 2, 1e-9);
  }
}

TEST_F(Telemetry, AMissingSensorLeavesItsFieldOut) {
  const Json without_power = iteration_rows(run("").json()).at(0);
  EXPECT_TRUE(without_power["power"].is_null());
  EXPECT_FALSE(without_power["clock_mhz"].is_null());
  EXPECT_TRUE(iteration_rows(run("PRETEND_MILLIWATTS=1", "--no-power --out -").json())
                  .at(0)["power"]
                  .is_null());
  EXPECT_TRUE(iteration_rows(run("KERNGAUGE_TELEMETRY=off").json()).at(0)["clock_mhz"].is_null());
}

TEST_F(Telemetry, FlagsThrottlingAndOtherProcesses) {
  const Outcome outcome = run("PRETEND_THROTTLE=4 PRETEND_PROCESSES=2", "--out " + path("r.json"));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("throttled by the power limit"),
                                 HasSubstr("another process on the GPU")));
  EXPECT_EQ(iteration_rows(read_json("r.json")).at(0)["disturbances"].compact(),
            R"(["throttled by the power limit","another process on the GPU"])");
  EXPECT_THAT(run("PRETEND_PROCESSES=1", "").out,
              AllOf(HasSubstr("verified, 0 failed"), Not(HasSubstr("another process"))));
}

TEST_F(Telemetry, ASlowdownComesWithWhatDiffersAndItsLikelyCause) {
  ASSERT_EQ(run("PRETEND_DRIVER=575 PRETEND_REGISTERS=64", "--out " + path("old.json")).status, 0);
  ASSERT_EQ(run("PRETEND_REGISTERS=80 PRETEND_LAUNCH_MS=3 PRETEND_THROTTLE=32",
                "--out " + path("new.json"))
                .status,
            0);
  const Outcome outcome =
      kerngauge(fmt::format("compare {} {}", path("old.json"), path("new.json")));
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_EQ(outcome.lines().at(0), "pretend:0 driver differs: 575.1 -> 580.1");
  EXPECT_THAT(outcome.out,
              HasSubstr("waiting: registers 64 -> 80; throttled by heat in 6 of 6 new rounds"));
}

TEST_F(Telemetry, AbKeepsPowerAndCausesInFilesThatStayPairs) {
  const auto side = [&](const std::string& environment) {
    return shell_word(fmt::format("env {} {}", machine(environment), built("bin/kerngauge")));
  };
  const Outcome live = kerngauge(fmt::format(
      "ab {} --min-time 1e-4 --base {} --new {} --out {} --json -", one_case(),
      side("PRETEND_MILLIWATTS=100000 PRETEND_REGISTERS=64 PRETEND_PROCESSES=2"),
      side("PRETEND_MILLIWATTS=200000 PRETEND_REGISTERS=80 PRETEND_LAUNCH_MS=3"), path("ab")));
  ASSERT_EQ(live.status, 1) << live;
  const Json verdict = live.json()["cases"].elements().at(0);
  EXPECT_EQ(verdict["detail"].text(), "waiting: registers 64 -> 80");
  EXPECT_NEAR(
      number(iteration_rows(read_json("ab/new.json")).at(0)["power"]["joules_per_operation"]), 0.6,
      1e-9);
  const Json stored =
      kerngauge(fmt::format("compare {} {} --json -", path("ab/base.json"), path("ab/new.json")))
          .json()["cases"]
          .elements()
          .at(0);
  for (const char* field : {"verdict", "evidence", "samples", "detail"})
    EXPECT_EQ(stored[field], verdict[field]) << field;
}

TEST_F(Telemetry, ASoakShowsSustainedSpeedAndTotalPower) {
  const Outcome outcome =
      kerngauge(fmt::format("run ^wait --device cpu,pretend:0 --threads 1 --set length=4 --set "
                            "dtype=f32 --rounds 1 --no-power --soak 2 --out {}{}",
                            path("r.json"), plugin_option("pretend_device")),
                machine("PRETEND_MILLIWATTS=250000"));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("pretend:0.* 100% +250 W"), HasSubstr("Total power: 250 W"),
                    HasSubstr("No power reading for cpu")));
  EXPECT_EQ(read_json("r.json")["context"]["kerngauge"]["soak"]["cases"].elements().size(), 2);
}

TEST_F(Telemetry, RaplAddsUpPackagesAndSurvivesAWrap) {
  const auto zone = [&](const std::string& folder, const char* name, const char* energy) {
    write("root/sys/class/powercap/" + folder + "/name", name);
    write("root/sys/class/powercap/" + folder + "/max_energy_range_uj", "10000000");
    write("root/sys/class/powercap/" + folder + "/energy_uj", energy);
  };
  zone("intel-rapl:0", "package-0", "9000000");
  zone("intel-rapl:0:0", "core", "5000000");
  zone("intel-rapl:1", "package-1", "1000000");
  const auto sensor = processor_sensor();
  EXPECT_EQ(sensor->power_source().value_or(PowerSource{}).name, "RAPL");
  EXPECT_EQ(sensor->read_power(), 10);
  zone("intel-rapl:0", "package-0", "2000000");
  EXPECT_EQ(sensor->read_power(), 13);
}

TEST_F(Telemetry, HwmonGivesWattsHeatAndThrottling) {
  write("root/sys/class/hwmon/hwmon0/name", "k10temp\n");
  write("root/sys/class/hwmon/hwmon0/temp1_input", "71500\n");
  write("root/sys/class/hwmon/hwmon1/name", "fam15h_power\n");
  write("root/sys/class/hwmon/hwmon1/power1_input", "45000000\n");
  const std::string events =
      "root/sys/devices/system/cpu/cpu0/thermal_throttle/core_throttle_count";
  write(events, "5\n");
  const auto sensor = processor_sensor();
  EXPECT_EQ(sensor->read_power(), 45);
  EXPECT_EQ(sensor->read().values.at("temperature_c"), 71.5);
  EXPECT_THAT(sensor->read().throttles, ElementsAre());
  write(events, "6\n");
  EXPECT_THAT(sensor->read().throttles, ElementsAre("heat"));
}

TEST(PowerMeter, TimesACounterFromOneOfItsStepsToAnother) {
  EXPECT_EQ(mean_watts({{0, 5}, {0.25, 30}, {0.5, 30}, {0.75, 80}, {1, 80}}, true), 100);
  EXPECT_EQ(mean_watts({{0, 5}, {0.25, 30}, {0.5, 30}}, true), std::nullopt);
}

TEST_F(Telemetry, DoctorNamesEachDisturbanceWithItsRemedy) {
  const std::string cpu = "root/sys/devices/system/cpu/";
  const std::string doctor = "doctor --device pretend:0" + plugin_option("pretend_device");
  write(cpu + "cpu0/cpufreq/scaling_governor", "performance\n");
  EXPECT_THAT(kerngauge(doctor, machine()).lines(),
              ElementsAre("Nothing was found that will disturb timings.",
                          "Power sensors: cpu none, pretend:0 none."));

  write(cpu + "cpu1/cpufreq/scaling_governor", "powersave\n");
  write(cpu + "intel_pstate/no_turbo", "0\n");
  write("root/sys/fs/cgroup/cpu.max", "150000 100000\n");
  write("root/sys/class/powercap/intel-rapl:0/name", "package-0\n");
  write("root/proc/loadavg", "900.00 1 1\n");
  const Outcome outcome =
      kerngauge(doctor, machine("PRETEND_PERSISTENCE=0 PRETEND_LANES=8 PRETEND_LIMIT=400000 "
                                "PRETEND_PROCESSES=1 PRETEND_THROTTLE=64 CUDA_LAUNCH_BLOCKING=1"));
  EXPECT_EQ(outcome.status, 0);
  const Words expected{"powersave",
                       "Boost is on",
                       "quota of 1.5 cores",
                       "load of the last minute is 900",
                       "CUDA_LAUNCH_BLOCKING",
                       "energy counters",
                       "persistence mode off",
                       "400 W of its usual 700 W",
                       "x8 of x16",
                       "1 other process",
                       "throttled by heat"};
  const Words lines = outcome.lines();
  ASSERT_EQ(lines.size(), (2 * expected.size()) + 1) << outcome;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_THAT(lines[2 * i], HasSubstr(expected[i]));
    EXPECT_THAT(lines[(2 * i) + 1], ContainsRegex("^  Remedy: .+"));
  }
}

}  // namespace
}  // namespace kerngauge::test
