// `tuned` on OpenCL, which compiles the one kernel that the plan needs.
#include <fmt/format.h>

#include <numbers>

#include "devices/opencl/queue.hpp"
#include "kernels/gpu/dialect.cl.hpp"
#include "kernels/softmax/gpu_held.cl.hpp"
#include "kernels/softmax/gpu_meetings.cl.hpp"
#include "kernels/softmax/gpu_numbers.cl.hpp"
#include "kernels/softmax/gpu_packed.cl.hpp"
#include "kernels/softmax/gpu_staged.cl.hpp"
#include "kernels/softmax/plan.hpp"

namespace kerngauge::softmax {
namespace {

template <class T>
const char* type_macro() {
  if (std::is_same_v<T, Half>) return "F16";
  if (std::is_same_v<T, BFloat16>) return "BF16";
  return std::is_same_v<T, I8> ? "I8" : "F32";
}

template <class T>
cl::Program program_for(const Plan& plan, Meeting meeting, opencl::Queue& queue) {
  std::string source = std::string(gpu::dialect_source) + gpu_numbers_source;
  if (plan.strategy == Strategy::packed) source += gpu_packed_source;
  if (plan.strategy == Strategy::staged) source += gpu_staged_source;
  if (plan.strategy == Strategy::held) (source += gpu_meetings_source) += gpu_held_source;
  return queue.build(
      source, fmt::format("-D{0} -DLENGTH={1} -DSHAPED= -DCOUNT={2} -DMEETING={3} -DTHREADS={4} "
                          "-DSTAGED_THREADS={4} -DSTAGED_VECTORS={5} -DPATIENCE={6} {7}",
                          type_macro<T>(), in_vector<T>, plan.count, static_cast<int>(meeting),
                          plan.threads, staged_logits / in_vector<T>, patience,
                          queue.nvidia_options(1024)));
}

/// The kernels of a launch, and those of the next, which take turns.
using Turns = std::array<std::vector<cl::Kernel>, 2>;

template <class T>
Turns kernels_for(const Softmax<T>& problem, const Plan& plan, const cl::Buffer& logits,
                  const cl::Buffer& probabilities, opencl::Queue& queue) {
  const auto bind = [&](const char* name, Meeting meeting, const auto&... further) {
    return opencl::bind(program_for<T>(plan, meeting, queue), name, logits, probabilities,
                        cl_ulong{problem.rows}, static_cast<cl_int>(problem.classes),
                        std::numbers::log2e_v<float> * problem.scale(), further...);
  };
  const std::size_t places = plan.pieces > 1 ? plan.blocks : 1;
  const std::array partials{queue.allocate<cl_float2>(places), queue.allocate<cl_float2>(places)};
  Turns turns;
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    std::vector<cl::Kernel>& kernels = turns.at(turn);
    const auto hold = [&](Meeting meeting) {
      kernels.push_back(bind("held_rows", meeting, plan.team, plan.pieces, plan.ahead,
                             partials.at(turn), partials.at(1 - turn)));
    };
    if (plan.strategy == Strategy::packed) kernels.push_back(bind("packed_rows", plan.meeting));
    if (plan.strategy == Strategy::staged)
      kernels.push_back(bind("staged_rows", plan.meeting, plan.team, plan.rows_in_block));
    if (plan.strategy == Strategy::held) hold(plan.meeting);
    if (plan.meeting == Meeting::leave) hold(Meeting::collect);
  }
  return turns;
}

struct Tuned {
  template <class T>
  static Steps prepare(Job<Softmax<T>> job, opencl::Queue& queue) {
    const Softmax<T>& problem = job.problem;
    const std::size_t padded = round_up(problem.outputs(), in_vector<T>);
    const cl::Buffer logits = queue.allocate<T>(padded),
                     probabilities = queue.allocate<Probability<T>>(padded);
    const std::size_t largest =
        std::min<std::size_t>(queue.is_nvidia() ? 1024 : 256, queue.largest_group());
    for (Gpu gpu{static_cast<int>(queue.compute_units()), static_cast<int>(std::bit_floor(largest)),
                 queue.is_nvidia()};
         gpu.largest_block >= 32; gpu.largest_block /= 2) {
      const Plan plan = plan_for(problem.rows, problem.classes, in_vector<T>, gpu);
      const auto group = static_cast<std::size_t>(plan.threads);
      const auto turns =
          std::make_shared<Turns>(kernels_for(problem, plan, logits, probabilities, queue));
      if (!std::ranges::all_of(turns->front(), [&](const cl::Kernel& kernel) {
            return queue.can_launch(kernel, group);
          }))
        continue;
      return {.upload = [=, &queue] { queue.copy(job.input, logits); },
              .launch =
                  [=, &queue] {
                    for (const cl::Kernel& kernel : turns->front())
                      queue.launch(kernel, plan.blocks * group, group);
                    std::swap(turns->front(), turns->back());
                  },
              .download = [=, &queue] { queue.copy(probabilities, job.output); },
              .notes = {{"strategy", plan.strategy_name()}}};
    }
    throw Unavailable("the kernels need work-groups of 32");
  }
};

const bool added = add_for_every_type<Tuned>("tuned");

}  // namespace
}  // namespace kerngauge::softmax
