// How a run sums up a network's devices and batches, on made-up results.
#include <gmock/gmock.h>

#include "analysis/print/summary.hpp"

namespace kerngauge::test {
namespace {

using testing::ContainsRegex;

CaseResult frames_on(const char* device, double batch, unsigned threads, double seconds,
                     Phase phase = Phase::steady) {
  return {.id = {"dpu", "vart", device, {{"model", "net"}}, threads, phase},
          .work = {.items = batch},
          .rounds = {{1, seconds}},
          .notes = {{"board", "ZCU102"},
                    {"board_dpu", "3 x B4096 at 281 MHz"},
                    {"board_fps_single", "80"},
                    {"board_fps_multi", "170.5"}}};
}

std::string summary_of(const std::vector<const CaseResult*>& results) {
  return workload_summaries().at("dpu")(results, false);
}

TEST(DeviceTable, LabelsEachFigureAndCountsABatchsFrames) {
  CaseResult host = frames_on("cpu", 1, 1, 0.025);
  host.rounds[0].counters["latency_median_ns"] = 24e6;
  CaseResult batch = frames_on("cuda:0", 64, 1, 0.001);
  batch.sustained = {.iterations = 1000, .seconds = 0.001, .counters = {{"watts", 500}}};
  const CaseResult streams = frames_on("cuda:0", 1, 4, 100e-6);
  const CaseResult moved = frames_on("cuda:0", 64, 1, 0.002, Phase::roundtrip);
  const CaseResult upload = frames_on("cuda:0", 3, 1, 0.002, Phase::upload);
  EXPECT_THAT(
      summary_of({&host, &batch, &streams, &moved, &upload}),
      testing::AllOf(ContainsRegex("net +cpu +measured +1 +1 +40.0 +24.0 ms +-\n"),
                     ContainsRegex("net +cuda:0 +measured +64 +1 +64000 +1.00 ms +128.0\n"),
                     ContainsRegex("net +cuda:0 +measured +1 +4 +10000 +400 us +-\n"),
                     ContainsRegex("net +cuda:0 +measured, with transfers +64 +1 +32000 +2.00 ms"),
                     ContainsRegex("net +ZCU102 +published +1 +1 +80.0 +12.5 ms +-\n"),
                     ContainsRegex("net +ZCU102 +published +1 +several +170.5 +- +-\n"),
                     testing::Not(ContainsRegex(" 1500 "))));
}

TEST(NetworkAnswer, IsOfTheLargestBatch) {
  for (const Phase phase : {Phase::steady, Phase::upload}) {
    std::vector<CaseResult> results;
    for (const int batch : {1, 64, 3}) {
      CaseResult& result = results.emplace_back(frames_on("cuda:0", batch, 1, 0.001, phase));
      result.id.axes.emplace_back("batch", std::to_string(batch));
      result.work = phase == Phase::upload ? Work{.bytes = 1e5 * batch}
                                           : Work{1.0 * batch, "frames", 1e9 * batch};
    }
    EXPECT_THAT(answer_text(results, false), testing::HasSubstr("model net, batch 64"));
  }
}

TEST(DeviceTable, NeedsAGpuCaseWithATime) {
  const CaseResult host = frames_on("cpu", 1, 1, 0.025);
  CaseResult failed = frames_on("cuda:0", 64, 1, 0.001);
  failed.rounds.clear();
  EXPECT_EQ(summary_of({&host, &failed}), "");
}

}  // namespace
}  // namespace kerngauge::test
