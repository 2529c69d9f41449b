// A workload whose cases are right only if each is the first that its process runs.
#include "devices/cpu/queue.hpp"
#include "fixtures/workload.hpp"

namespace kerngauge {
namespace {

struct Lonely {
  struct Input {};
  using Output = int;
  std::size_t number;
  [[nodiscard]] static std::size_t outputs() { return 1; }
};

Expected one(const Lonely& /*problem*/, const Lonely::Input& /*input*/, std::size_t /*index*/) {
  return {1};
}

Steps is_first(Job<Lonely> job, cpu::Queue& /*queue*/) {
  static const std::size_t first = job.problem.number;
  return {.launch = [job] { job.output[0] = job.problem.number == first ? 1 : 0; }};
}

Workload<Lonely> lonely(bool starts_afresh) {
  return {.axes = {{.name = "number", .quick = {1, 2, 3}, .is_size = false}},
          .problem = [](const Point& at) { return Lonely{at.size("number")}; },
          .cost = [](const Lonely& /*problem*/) { return Cost{}; },
          .input = [](const Lonely& /*problem*/) { return Lonely::Input{}; },
          .reference = each_output(one),
          .layout = {.starts_afresh = starts_afresh}};
}

const bool added = add_workload("afresh", lonely(true)) &&
                   add_workload("together", lonely(false)) && add_variant("is_first", is_first);

}  // namespace
}  // namespace kerngauge
