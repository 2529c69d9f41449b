#include "analysis/print/summary.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

class BreakEven : public testing::Test {
 protected:
  /// The seconds of first, steady, upload and download. The processor has a round trip instead.
  void add(const char* variant, const std::string& device, unsigned threads,
           const std::vector<double>& seconds, const char* size = "1") {
    const Words phases{"first", "steady", device == "cpu" ? "roundtrip" : "upload", "download"};
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      results_.push_back(
          {.id = {"w", variant, device, {{"size", size}}, threads, phase_named(phases[i])},
           .rounds = {{1, seconds[i]}}});
    }
  }

  /// On one line.
  [[nodiscard]] std::string text() const {
    std::vector<const CaseResult*> pointers;
    pointers.reserve(results_.size());
    for (const CaseResult& result : results_) pointers.push_back(&result);
    std::istringstream words(break_even_text(pointers));
    return fmt::format("{}", fmt::join(Words(std::istream_iterator<std::string>(words), {}), " "));
  }

 private:
  std::vector<CaseResult> results_;
};

TEST_F(BreakEven, CountsFromTheProcessorsBest) {
  add("plain", "cpu", 1, {9, 9, 9});
  add("tuned", "cpu", 2, {5, 4, 4});
  add("plain", "cuda:0", 1, {1, 3, 1, 1});
  add("tuned", "cuda:0", 1, {100, 1, 4, 2});
  add("tuned", "opencl:0", 1, {7, 8, 1, 1});
  // Two operations and the transfers take 8 s on both. With the first call, 35 take 140 s and 141.
  EXPECT_THAT(
      text(),
      AllOf(HasSubstr("cpu: tuned on 2 threads takes 5.00 s for the first call, then 4.00 s"),
            HasSubstr("Upload takes 4.00 s and download 2.00 s. It has 4 times the speed"),
            HasSubstr("from 3 operations per transfer"), HasSubstr("it needs 35."),
            HasSubstr("0.5 times the speed of the processor's best, so it never overtakes"),
            Not(HasSubstr("plain"))));
}

TEST_F(BreakEven, NeverComparesDifferentProblems) {
  add("fused", "cpu", 1, {1, 1, 1}, "2");
  add("tuned", "cuda:0", 1, {1, 0.5, 1, 1});
  EXPECT_THAT(text(), AllOf(HasSubstr("nothing to overtake"), Not(HasSubstr("overtakes"))));
}

TEST_F(BreakEven, IsSilentWithoutItsPhases) {
  add("tuned", "cpu", 1, {1, 1});
  add("tuned", "cuda:0", 1, {1, 1, 1});
  EXPECT_EQ(text(), "");
}

}  // namespace
}  // namespace kerngauge::test
