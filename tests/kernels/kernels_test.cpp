// Every variant passes `verify`, on each device of this machine and each instruction set.
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

// Around each vector, strip, tile, warp and block, and an odd and an even number of tiles.
constexpr const char* awkward_sizes =
    " --set bodies=1,2,3,15,17,31,33,63,65,127,129,255,257,511,512,513,1024,1025,1537,2049";

TEST(Kernels, EverySimdTargetOfTheProcessor) {
  for (const std::string& target : simd_targets()) {
    const std::string choice = "KERNGAUGE_SIMD=" + target;
    expect_verified(std::string("^nbody --device cpu --threads 1,3") + awkward_sizes, choice);
    expect_verified("^peak --device cpu --threads 2", choice);
    const Json row =
        iteration_rows(kerngauge("run ^nbody/tiled --device cpu --set bodies=9 --rounds 1 "
                                 "--min-time 1e-5 --out -",
                                 choice)
                           .json())
            .at(0);
    EXPECT_EQ(row["notes"]["simd"].text(), target);
  }
}

TEST(Kernels, AnUnknownSimdTargetIsRefused) {
  EXPECT_TRUE(refused(kerngauge("list", "KERNGAUGE_SIMD=MMX"), "KERNGAUGE_SIMD is 'MMX'"));
}

TEST(Kernels, BodiesBeyondAFullReference) {
  expect_verified("^nbody/(tiled|symmetric) --device cpu --threads max --set bodies=20011");
}

std::vector<Json> rows_on_one_core(const std::string& selection) {
  return iteration_rows(
      kerngauge("run " + selection + " --device cpu --threads 1 --rounds 1 --min-time 1e-4 --out -")
          .json());
}

TEST(Ceilings, DataThatFitsACacheIsBoundByItUnlessItIsCold) {
  const std::string tiny = "^multiply/tuned --set dtype=u8 --set width=64 --set height=64";
  EXPECT_EQ(rows_on_one_core(tiny).at(0)["ceiling"].text(), "l1");
  EXPECT_EQ(rows_on_one_core(tiny + " --phase cold").at(0)["ceiling"].text(), "triad");
}

TEST(Ceilings, SymmetricsShareCountsTheFlopsThatItDoes) {
  std::map<bool, double> share_for_rate;
  for (const Json& row :
       rows_on_one_core("^nbody/(tiled|symmetric) --set dtype=f32 --set bodies=99")) {
    share_for_rate[row["run_name"].text().starts_with("nbody/symmetric")] =
        number(row["ceiling_share"]) / number(row["items_per_second"]);
  }
  EXPECT_NEAR(share_for_rate.at(true) / share_for_rate.at(false), 27.0 / 40, 1e-6);
}

TEST_P(Accelerator, NBodyAtAwkwardSizes) {
  expect_verified("^nbody" + on_device() + awkward_sizes);
}

TEST_P(Accelerator, NBodyWhereTheLaunchChangesShape) {
  const bool is_gpu = device(GetParam() + ":0")["kind"].text() == "gpu";
  expect_verified("^nbody" + on_device() +
                  (is_gpu ? " --set bodies=20011,70001,300007" : " --set bodies=9001"));
}

TEST_P(Accelerator, Peak) { expect_verified("^peak" + on_device()); }

TEST_P(Accelerator, EveryPhaseOnOneQueueAndOnSeveral) {
  const Outcome outcome = kerngauge(
      "run ^nbody/tiled --set dtype=f32 --set bodies=700 --threads 1,3 "
      "--phase all --rounds 1 --min-time 0.001 --out -" +
      on_device());
  ASSERT_EQ(outcome.status, 0) << outcome;
  const std::vector<Json> rows = iteration_rows(outcome.json());
  EXPECT_EQ(rows.size(), 12);
  for (const Json& row : rows) {
    EXPECT_GT(number(row["real_time"]), 0);
    EXPECT_GT(number(row["ceiling_share"]), 0);
    EXPECT_TRUE(row["notes"]["clock"].is_null()) << row.compact();
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Accelerator, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

}  // namespace
}  // namespace kerngauge::test
