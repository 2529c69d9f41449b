// A workload of integers, half of whose outputs have all their bits set, as the poison has.
#include "devices/cpu/queue.hpp"
#include "fixtures/workload.hpp"

namespace kerngauge {
namespace {

struct Mask {
  using Input = std::vector<int>;
  using Output = std::uint8_t;
  std::size_t length;
  [[nodiscard]] std::size_t outputs() const { return length; }
};

Expected exact_mask(const Mask& /*problem*/, const Mask::Input& input, std::size_t i) {
  return {input[i] > 0 ? 255.0 : 0.0};
}

/// It works in memory of the queue's, as on a GPU, or in the output itself.
template <bool SkipsOnes, bool InQueue>
Steps mask(Job<Mask> job, cpu::Queue& /*queue*/) {
  const std::size_t length = job.problem.length;
  const auto own = cpu::Queue::allocate<std::uint8_t>(length);
  std::uint8_t* const out = InQueue ? own.get() : job.output.data();
  const auto launch = [=] {
    for (std::size_t i = 0; i < length; ++i) {
      if (job.input[i] <= 0 || !SkipsOnes) out[i] = job.input[i] > 0 ? 255 : 0;
    }
  };
  return {.launch = launch, .download = [=] {
            if (InQueue) std::copy_n(own.get(), length, job.output.begin());
          }};
}

const bool added =
    add_workload(
        "mask", Workload<Mask>{
                    .axes = {{.name = "length", .quick = {100}, .is_size = false}},
                    .problem = [](const Point& at) { return Mask{at.size("length")}; },
                    .cost =
                        [](const Mask& problem) {
                          return Cost{.bytes = 5.0 * static_cast<double>(problem.length)};
                        },
                    .input = [](const Mask& problem) { return seeded_values<int>(problem.length); },
                    .reference = each_output(exact_mask)}) &&
    add_variant("right", mask<false, true>) && add_variant("skips", mask<true, false>) &&
    add_variant("skips_in_queue", mask<true, true>);

}  // namespace
}  // namespace kerngauge
