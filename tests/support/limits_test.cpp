// Past a limit comes a refusal that names it, under a cap of 4 GiB on memory.
#include "support/limits.hpp"

#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

class Limits : public InFolder {
 protected:
  static Outcome capped(const std::string& arguments) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return kerngauge(arguments);  // They reserve terabytes of addresses.
#else
    return execute(fmt::format("prlimit --as={} {} {}", std::size_t{4} << 30U,
                               built("bin/kerngauge"), arguments));
#endif
  }
  static Outcome compared(const std::string& file) {
    return capped(fmt::format("compare {0} {0}", file));
  }
  static std::string repeated(const std::string& text, std::size_t count) {
    std::string all;
    for (std::size_t i = 0; i < count; ++i) all += text;
    return all;
  }
};

TEST_F(Limits, OfAResultFile) {
  fs::resize_file(write("large.json", ""), most_file_bytes + 1);
  EXPECT_TRUE(refused(compared(path("large.json")), "larger than the limit of 256 MiB"));
  EXPECT_TRUE(refused(compared("/dev/zero"), "larger than the limit of 256 MiB"));
  const auto with_context = [&](const std::string& text) {
    return compared(write("run.json", R"({"context": )" + text + R"(, "benchmarks": []})"));
  };
  EXPECT_TRUE(refused(with_context(repeated("[", 1000000)), "Nested more than 64 deep"));
  EXPECT_TRUE(
      refused(with_context(fmt::format("[{}0]", repeated("0,", 1000000))), "holds no benchmarks"));
  EXPECT_TRUE(
      refused(compared(write("name.json",
                             made_run({{std::string(most_name_bytes + 1, 'x'), 1}}).compact())),
              "a name longer than the limit of 4096"));
}

TEST_F(Limits, OfCasesInAFile) {
  std::string rows;
  for (std::size_t i = 0; i < most_cases; ++i)
    rows += fmt::format(R"({}{{"name": "c{}", "run_type": "iteration", "real_time": 1}})",
                        i == 0 ? "" : ",", i);
  EXPECT_EQ(compared(write("most.json", R"({"benchmarks": [)" + rows + "]}")).status, 0);
  EXPECT_TRUE(
      refused(compared(write("more.json", R"({"benchmarks": [{"name": "more"},)" + rows + "]}")),
              "more cases than the limit of 100000"));
}

TEST_F(Limits, OfRunsAndRules) {
  const std::string run =
      write("run.json", made_run({{std::string(most_name_bytes, 'a'), 1}}).compact());
  fs::create_directory(path("runs"));
  for (std::size_t i = 0; i <= most_runs; ++i)
    fs::create_hard_link(run, path(fmt::format("runs/{}.json", i)));
  EXPECT_TRUE(refused(compared(path("runs")), "more runs than the limit of 10000"));
  const auto with_rules = [&](const std::string& rules) {
    return capped(fmt::format("compare {0} {0} --policy {1}", run,
                              write("policy.json", R"({"version": 1, "rules": [)" + rules + "]}")));
  };
  EXPECT_TRUE(refused(with_rules(repeated(R"({"match": "a"},)", most_rules) + R"({"match": "a"})"),
                      "the limit is 1000"));
  EXPECT_TRUE(refused(with_rules(R"({"match": "(a*)*[bc]"})"), "match limit exceeded"));
  EXPECT_EQ(with_rules(R"({"match": "^(a|b)*$"})").status, 0);
}

TEST_F(Limits, OfASelection) {
  std::string values = "1";
  for (int i = 2; i <= 400; ++i) values += fmt::format(",{}", i);
  EXPECT_TRUE(refused(
      capped(fmt::format("list ^softmax --device cpu --set rows={0} --set classes={0}", values)),
      "more cases than the limit of 100000"));
  EXPECT_TRUE(refused(capped("list --device cpu --threads 1025"), "the limit is 1024"));
  EXPECT_TRUE(refused(capped("list ^nbody --device cpu --set bodies=100000000000"),
                      "but the memory of cpu is"));
}

}  // namespace
}  // namespace kerngauge::test
