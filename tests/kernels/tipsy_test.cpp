#include <cmath>
#include <cstring>

#include "kernels/nbody/inputs.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

/// One gas, two dark and one star particle. Particle k has mass k + 1 and stands at (k, 2k, -k).
struct Snapshot {
  bool big_endian = false, padded = true;
  std::array<int, 5> header{4, 3, 1, 2, 1};
  float last_mass = 4, last_x = 3;

  [[nodiscard]] std::string bytes() const {
    std::string file(8, '\0');
    const auto put = [&](auto value) {
      auto raw = std::bit_cast<std::array<char, 4>>(value);
      if (big_endian) std::ranges::reverse(raw);
      file.append(raw.data(), raw.size());
    };
    for (const int value : header) put(value);
    if (padded) put(1);
    float k = 0;
    for (const int further_fields : {5, 2, 2, 4}) {
      for (const float value :
           {k == 3 ? last_mass : k + 1, k == 3 ? last_x : k, 2 * k, -k, 0.5F, k, 7.0F}) {
        put(value);
      }
      for (int field = 0; field < further_fields; ++field) put(-9.0F);
      ++k;
    }
    return file;
  }
};

class Tipsy : public InFolder {
 protected:
  Outcome verify(const std::string& bytes) {
    return kerngauge("verify ^nbody --input " + write("input.tipsy", bytes));
  }

  /// Each case's accelerations, from `--dump`.
  std::vector<std::vector<double>> accelerations(const std::string& input, std::size_t bodies) {
    const Outcome outcome = kerngauge(
        fmt::format("verify ^nbody --threads max --input {} --dump {}", input, path("dump")));
    EXPECT_EQ(outcome.status, 0) << outcome;
    std::vector<std::vector<double>> all;
    for (const fs::path& file : fs::directory_iterator(path("dump"))) {
      const std::string bytes = read_file(file);
      const std::size_t start = bytes.find('\n') + 1;
      const bool single = bytes.find("'descr': '<f4'") < start;
      EXPECT_THAT(bytes.substr(0, start), HasSubstr(fmt::format("'shape': ({}, 3,)", bodies)));
      EXPECT_EQ(start % 64, 0);
      EXPECT_EQ(bytes.size() - start, bodies * 3 * (single ? 4 : 8));
      std::vector<float> floats(3 * bodies);
      std::vector<double> doubles(3 * bodies);
      std::memcpy(single ? static_cast<void*>(floats.data()) : doubles.data(), &bytes[start],
                  bytes.size() - start);
      all.push_back(single ? std::vector<double>(floats.begin(), floats.end()) : doubles);
    }
    EXPECT_GE(all.size(), 6);
    return all;
  }

  void expect_first_body(const char* name, std::size_t bodies, std::array<double, 3> published) {
    const fs::path file = public_file(name);
    if (file.empty()) GTEST_SKIP() << no_public_files;
    for (const std::vector<double>& each : accelerations(file, bodies)) {
      for (std::size_t axis = 0; axis < 3; ++axis)
        EXPECT_NEAR(each[axis], published.at(axis), 2e-5);
    }
  }
};

TEST_F(Tipsy, EveryLayoutGivesTheSameBodies) {
  for (const bool big_endian : {false, true}) {
    for (const bool padded : {false, true}) {
      const auto state =
          nbody::read_tipsy<double>(write("any", Snapshot{big_endian, padded}.bytes()));
      ASSERT_EQ(state.positions.size(), 4);
      for (std::size_t i = 0; i < 4; ++i) {
        const auto [x, y, z, mass] = state.positions[i];
        const auto [vx, vy, vz, unused] = state.velocities[i];
        const auto k = static_cast<double>(i);
        EXPECT_THAT((std::array{x, y, z, mass, vx, vy, vz}),
                    ElementsAre(k, 2 * k, -k, k + 1, 0.5, k, 7));
      }
    }
  }
}

TEST_F(Tipsy, AccelerationsFollowTheLawOfGravity) {
  double along_line = 0;
  for (const double k : {1, 2, 3}) along_line += (k + 1) * k / std::pow((6 * k * k) + 0.01, 1.5);
  for (const std::vector<double>& each : accelerations(write("line", Snapshot{}.bytes()), 4)) {
    EXPECT_NEAR(each[0], along_line, 1e-6);
    EXPECT_NEAR(each[1], 2 * along_line, 1e-6);
    EXPECT_NEAR(each[2], -along_line, 1e-6);
  }
}

TEST_F(Tipsy, DoublePrecisionHoldsDistancesWhoseSquaresOverflowAFloat) {
  const std::string file = write("far", Snapshot{.last_x = 3e24F}.bytes());
  const Outcome outcome = kerngauge("verify ^nbody --set dtype=f64 --input " + file);
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(Tipsy, TheSamplesDropInTakesEveryBodyOfABigEndianFile) {
  const std::string file = write("big", Snapshot{.big_endian = true}.bytes());
  EXPECT_THAT(kerngauge("nbody -cpu -compare -benchmark -tipsy=" + file).out,
              AllOf(HasSubstr("  OK\n"), HasSubstr("4 bodies, total time")));
}

TEST_F(Tipsy, BonsaiGalaxy) {
  expect_first_body("tipsy/model3_child_compact.tipsy", 22000,
                    {-2.18922273, 6.09276929, 4.87844915});
}

TEST_F(Tipsy, ChangaDisc) {
  expect_first_body("tipsy/onestar.tbin", 1089, {-0.226478817, 2.43077016, 2.28956421});
}

TEST_F(Tipsy, AFileCutAnywhereIsRefused) {
  for (const bool big_endian : {false, true}) {
    const std::string whole = Snapshot{big_endian}.bytes();
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THROW(nbody::inspect_tipsy(write("cut", whole.substr(0, size))), UsageError) << size;
    }
  }
}

TEST_F(Tipsy, EachFaultIsNamed) {
  const std::string whole = Snapshot{}.bytes();
  EXPECT_TRUE(refused(verify(whole.substr(0, 100)), "4 particles take 196 bytes, but it has 100"));
  EXPECT_TRUE(refused(verify(whole.substr(0, 192)), "cut short by 4 bytes"));
  EXPECT_TRUE(refused(verify(whole + whole), "it has more data"));
  EXPECT_TRUE(refused(verify(""), "too few for a header"));
  EXPECT_TRUE(refused(verify(std::string(200, 'x')), "no tipsy header"));
  EXPECT_TRUE(refused(verify(Snapshot{.header = {5, 3, 1, 2, 1}}.bytes()),
                      "counts 5 particles, but 1 gas"));
  EXPECT_TRUE(refused(verify(Snapshot{.header = {4, 3, -1, 4, 1}}.bytes()), "-1 gas"));
  EXPECT_TRUE(refused(verify(Snapshot{.header = {0, 3, 0, 0, 0}}.bytes()), "no particles"));
  EXPECT_TRUE(
      refused(verify(Snapshot{.header = {2000000000, 3, 0, 2000000000, 0}}.bytes()), "cut short"));
  EXPECT_TRUE(refused(verify(Snapshot{.last_mass = -1}.bytes()), "particle 3 has the mass -1"));
  EXPECT_TRUE(refused(verify(Snapshot{.last_x = std::nanf("")}.bytes()), "particle 3 has nan"));
  EXPECT_TRUE(refused(kerngauge("verify --input " + path("absent")), "No such file"));
  EXPECT_TRUE(refused(kerngauge("verify --input " + path("")), "Is a directory"));
}

TEST_F(Tipsy, AnInputFixesTheSizeAndIsRecordedByDigest) {
  const std::string input =
      " --input " + write("a b\xE9.tipsy", Snapshot{}.bytes()).insert(0, "'") + "'";
  EXPECT_TRUE(refused(kerngauge("list --set bodies=5" + input), "--input fixes bodies at 4"));
  EXPECT_TRUE(refused(kerngauge("list ^peak" + input), "peak takes no --input"));
  const Outcome outcome = kerngauge("run --device cpu --rounds 1 --min-time 1e-4 --out -" + input);
  ASSERT_EQ(outcome.status, 0) << outcome;
  for (const Json& row : iteration_rows(outcome.json())) {
    EXPECT_THAT(row["name"].text(), HasSubstr("/bodies:4/"));
    EXPECT_EQ(row["input_digest"].text(), file_digest(path("a b\xE9.tipsy")));
  }
  EXPECT_THAT(outcome.out, Not(HasSubstr(path(""))));
}

}  // namespace
}  // namespace kerngauge::test
