// `runtime` and `registers`. tests/devices/ has the drivers whose calls have no effect.
#include "kernels/runtime/runtime.hpp"

#include "kernels/registers/registers.hpp"
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

TEST(RuntimeCall, OnlyTheCallsAreTimedAndEachBurstHasItsPause) {
  std::string log;
  const runtime::Call call([&] { log += 'c'; }, {.effect = [] { return 7U; },
                                                 .pause = [&] { log += 'p'; },
                                                 .burst = 3,
                                                 .hold_up = [&] { log += 'h'; }});
  std::array<std::uint64_t, 1> output{};
  const Steps steps = call.steps(output);
  steps.time_on_host(7);
  EXPECT_EQ(std::exchange(log, ""), "pcccpcccpc");
  steps.launch();
  steps.download();
  EXPECT_EQ(log, "phc");
  EXPECT_EQ(output[0], 7);
}

TEST(RuntimeCall, APatternCountsOnlyOnceAndOnlyInItsPlace) {
  std::vector<std::byte> bytes(1000);
  runtime::fill_with_pattern(bytes);
  bytes[700] ^= std::byte{1};
  EXPECT_EQ(runtime::take_pattern(bytes), 999);
  EXPECT_EQ(runtime::take_pattern(bytes), 0);
  runtime::fill_with_pattern(std::span(bytes).subspan(256));
  EXPECT_EQ(runtime::take_pattern(bytes), 0);
}

TEST(Registers, EveryEntryOfAMatrixReachesItsOwnDigestAlone) {
  const std::vector<registers::Word> entries = registers::seeded_matrices(),
                                     digests = registers::digests(entries);
  for (const std::size_t entry : {0U, 13U, 100U, 195U}) {
    std::vector<registers::Word> changed = entries;
    ++changed[(entry * registers::period) + 5];
    changed = registers::digests(changed);
    EXPECT_NE(std::exchange(changed[5], digests[5]), digests[5]);
    EXPECT_EQ(changed, digests);
  }
}

class RuntimeOnDevice : public Accelerator {};
INSTANTIATE_TEST_SUITE_P(Backends, RuntimeOnDevice, testing::Values("opencl", "cuda"));

TEST_P(RuntimeOnDevice, EveryCallHasItsEffect) {
  const Outcome outcome = kerngauge("verify ^runtime --set bytes=1,4097" + on_device());
  ASSERT_EQ(outcome.status, 0) << outcome;
  Words whats{"enqueue",         "chain",         "event",
              "stream_wait",     "allocate",      "allocate_pinned",
              "upload_pageable", "upload_pinned", "download_pageable",
              "download_pinned", "both_ways",     "context",
              "stream",          "module",        "compile"};
  if (GetParam() == "cuda")
    whats.insert(whats.end(),
                 {"graph_build", "graph_launch", "allocate_pooled", "register",
                  "pointer_attribute_host", "pointer_attributes_host", "pointer_attribute_device",
                  "managed_fault", "managed_prefetch", "compile_ptx"});
  for (const std::string& what : whats)
    EXPECT_THAT(outcome.out, ContainsRegex("/what:" + what + "/[^ ]+ +ok "));
}

TEST_P(RuntimeOnDevice, ACallIsTimedOnTheHostOnAnyNumberOfStreams) {
  const Outcome outcome = kerngauge(
      "run ^runtime --set what=enqueue,chain --threads 1,2 --phase steady,cold --rounds 1 "
      "--no-power --min-time 1e-3 --out " +
      path("r.json") + on_device());
  ASSERT_EQ(outcome.status, 0) << outcome;
  const std::vector<Json> rows = iteration_rows(read_json("r.json"));
  EXPECT_GE(rows.size(), 6);
  for (const Json& row : rows) EXPECT_EQ(row["notes"]["timed_on"].text(), "host");
}

TEST_P(RuntimeOnDevice, TheKernelOfRegistersIsRight) {
  expect_verified("^registers --set matrices=1,129,1000" + on_device(), "", {"registers/held"});
}

TEST(Registers, OnCudaItIsNearTheLimitAndDoesNotSpill) {
  if (device("cuda:0").is_null()) GTEST_SKIP() << "there is no cuda device";
  const Json run =
      kerngauge("run ^registers --device cuda:0 --set matrices=1 --rounds 1 --no-power --out -")
          .json();
  const Json kernel = iteration_rows(run).at(0)["kernels"]["powers"];
  EXPECT_GT(number(kernel["registers"]), 200);
  EXPECT_EQ(number(kernel["spill_bytes"]), 0);
}

}  // namespace
}  // namespace kerngauge::test
