// `tuned` on OpenCL. Work-groups cannot meet there, so a row that outgrows one is read twice.
#include <fmt/format.h>

#include <numbers>

#include "devices/opencl/queue.hpp"
#include "kernels/softmax/opencl.cl.hpp"
#include "kernels/softmax/plan.hpp"

namespace kerngauge::softmax {
namespace {

template <class T>
const char* type_macro() {
  if (std::is_same_v<T, Half>) return "F16";
  if (std::is_same_v<T, BFloat16>) return "BF16";
  return std::is_same_v<T, I8> ? "I8" : "F32";
}

struct Launches {
  Plan plan;
  std::vector<cl::Kernel> kernels;
};

/// With work-groups of up to that size.
template <class T>
Launches launches_for(const Softmax<T>& problem, int largest_group, const cl::Buffer& logits,
                      const cl::Buffer& probabilities, opencl::Queue& queue) {
  const Plan plan = plan_for(problem, largest_group);
  const cl::Program program = queue.build(
      opencl_source, fmt::format("-D{} -DLENGTH={} -DVECTORS={} -DMOST_HELD={} -DSTAGED_THREADS={} "
                                 "-DLARGEST_GROUP={} {}",
                                 type_macro<T>(), in_vector<T>, plan.vectors, most_held,
                                 std::min(staged_threads, largest_group), largest_group,
                                 queue.is_nvidia() ? "-DNVIDIA -cl-denorms-are-zero" : ""));
  const cl::Buffer partials = queue.allocate<cl_float2>(plan.pieces > 1 ? plan.blocks : 1);
  std::vector<cl::Kernel> kernels;
  const auto add = [&](const std::string& name, const auto&... further) {
    kernels.push_back(opencl::bind(program, name.c_str(), logits, probabilities,
                                   cl_ulong{problem.rows}, static_cast<cl_int>(problem.classes),
                                   std::numbers::log2e_v<float> * problem.scale(), further...));
  };
  if (plan.strategy == Strategy::packed) add(fmt::format("packed_{}", problem.classes));
  if (plan.strategy == Strategy::staged) add("staged", plan.rows_in_block);
  if (plan.strategy == Strategy::held)
    add(plan.pieces > 1 ? "leave" : "held", plan.team, plan.pieces, partials);
  if (plan.pieces > 1) add("collect", plan.team, plan.pieces, partials);
  // A kernel's own limit may be lower than the device's, and shows only once it is compiled.
  const auto fits = [&](const cl::Kernel& kernel) {
    const std::size_t needed = std::bit_ceil(static_cast<std::size_t>(plan.threads));
    return queue.group_size(kernel, needed) == needed;
  };
  if (std::ranges::all_of(kernels, fits)) return {plan, kernels};
  if (largest_group == 32) throw Unavailable("the kernels need work-groups of 32");
  return launches_for(problem, largest_group / 2, logits, probabilities, queue);
}

struct Tuned {
  template <class T>
  static Steps prepare(Job<Softmax<T>> job, opencl::Queue& queue) {
    const std::size_t padded = round_up(job.problem.outputs(), in_vector<T>);
    const cl::Buffer logits = queue.allocate<T>(padded),
                     probabilities = queue.allocate<Probability<T>>(padded);
    const Launches launches = launches_for(job.problem, 256, logits, probabilities, queue);
    const Plan plan = launches.plan;
    const auto group = static_cast<std::size_t>(plan.threads);
    return {.upload = [=, &queue] { queue.copy(job.input, logits); },
            .launch =
                [=, &queue] {
                  for (const cl::Kernel& kernel : launches.kernels)
                    queue.launch(kernel, plan.blocks * group, group);
                },
            .download = [=, &queue] { queue.copy(probabilities, job.output); },
            .notes = {{"strategy", plan.strategy_name()}}};
  }
};

const bool added = add_for_every_type<Tuned>("tuned");

}  // namespace
}  // namespace kerngauge::softmax
