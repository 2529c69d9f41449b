#include "devices/cpu/queue.hpp"
#include "scale.hpp"

using namespace kerngauge;

static Steps plain(Job<Scale> job, cpu::Queue& queue) {
  const auto one_share = [job, shares = queue.threads()](std::size_t share) {
    const std::size_t n = job.problem.length, end = n * (share + 1) / shares;
    for (std::size_t i = n * share / shares; i < end; ++i)
      job.output[i] = 3 * job.input.x[i] + job.input.y[i];
  };
  return {.launch = [=, &queue] { queue.for_each_thread(one_share); }};
}
static const bool added = add_variant("plain", plain);
