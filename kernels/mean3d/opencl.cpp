// The variants on OpenCL.
#include <fmt/format.h>

#include "kernels/gpu/dialect.cl.hpp"
#include "kernels/mean3d/opencl_plain.cl.hpp"
#include "kernels/mean3d/opencl_volumes.hpp"
#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {
namespace {

using Host = std::shared_ptr<HostVolumes>;

/// Wide integers are summed in 64 bits here, since not every device has doubles.
template <class T, class Sum>
using DeviceSum = std::conditional_t<std::is_integral_v<T> && sizeof(Sum) == 8, cl_ulong, Sum>;

void require_doubles(const opencl::Queue& queue) {
  if (!opencl::has_f64(queue.device()))
    throw Unavailable("so wide a window of floats needs fp64, and the driver has no cl_khr_fp64");
}

cl_int4 as_int4(const Triple& triple) { return {{triple.x, triple.y, triple.z, 0}}; }

std::size_t convolved_in_item(const opencl::Queue& queue) { return queue.is_processor() ? 16 : 1; }

template <class P, class Sum, class T = typename P::Output>
cl::Program plain_program(opencl::Queue& queue) {
  if (std::is_same_v<Sum, double>) require_doubles(queue);
  constexpr bool is_float = std::is_floating_point_v<T>;
  return queue.build(
      std::string(gpu::dialect_source) + opencl_plain_source,
      fmt::format("-DVOXEL={} -DVOXEL_BYTES={} -DSUM={} -DSUM_BYTES={} -DIS_BOX={:d} -DHEADROOM={} "
                  "-DIN_ITEM={}",
                  type_name(is_float, sizeof(T)), sizeof(T), type_name(is_float, sizeof(Sum)),
                  sizeof(Sum), P::is_box, float_headroom, convolved_in_item(queue)));
}

void launch_for_voxels(opencl::Queue& queue, const cl::Kernel& kernel, const Filter& filter,
                       std::size_t group, std::size_t in_item = 1) {
  queue.launch(
      kernel,
      {round_up(divide_up(filter.width(), in_item), group), filter.height(), filter.depth()},
      {group, 1, 1});
}

template <class P, class T = typename P::Output>
Steps convolution(const P& problem, const Host& host, opencl::Queue& queue) {
  return with_sum_type(problem, [&]<class HostSum>(HostSum) {
    using Sum = DeviceSum<T, HostSum>;
    const cl::Program program = plain_program<P, Sum>(queue);
    const OpenclVolumes volumes(Task(problem), host, queue, dense_placements(problem));
    const cl::Buffer weights = on_device(kernel_weights<Sum>(problem), queue);
    const cl::Kernel kernel = opencl::bind(
        program, "convolve", volumes.input(), weights, volumes.output(), as_int4(problem.size),
        as_int4(problem.reach()), static_cast<Sum>(P::is_box ? voxels_in_box(problem.radius) : 0));
    const std::size_t in_item = convolved_in_item(queue),
                      group = queue.group_size(kernel, 128 / in_item);
    return volumes.around(
        [=, &queue] { launch_for_voxels(queue, kernel, problem, group, in_item); });
  });
}

struct Convolve {
  template <class P>
  static Steps prepare(Job<P> job, opencl::Queue& queue) {
    return convolution(job.problem, HostVolumes::of(job), queue);
  }
};

struct Separable {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, opencl::Queue& queue) {
    const P& box = job.problem;
    return with_sum_type(box, [&]<class HostSum>(HostSum) {
      using Sum = DeviceSum<T, HostSum>;
      const cl::Program program = plain_program<P, Sum>(queue);
      const OpenclVolumes volumes(Task(box), HostVolumes::of(job), queue, dense_placements(box));
      const std::array sums{queue.allocate<Sum>(box.outputs()), queue.allocate<Sum>(box.outputs())};
      const cl_int4 size = as_int4(box.size);
      const std::array passes{
          opencl::bind(program, "pass_z", volumes.input(), sums[0], size, box.radius.z),
          opencl::bind(program, "pass_y", sums[0], sums[1], size, box.radius.y),
          opencl::bind(program, "pass_x", sums[1], volumes.output(), size, box.radius.x,
                       static_cast<Sum>(voxels_in_box(box.radius)))};
      std::size_t group = 128;
      for (const cl::Kernel& pass : passes) group = queue.group_size(pass, group);
      return volumes.around([=, &queue] {
        for (const cl::Kernel& pass : passes) launch_for_voxels(queue, pass, box, group);
      });
    });
  }
};

/// Empty if a kernel cannot have the plan's work-groups.
std::vector<cl::Program> programs_of(const Plan& plan, opencl::Queue& queue) {
  if (plan.needs_doubles) require_doubles(queue);
  std::vector<cl::Program> programs;
  for (const Pass& pass : plan.passes) {
    programs.push_back(
        queue.build(pass.source, queue.nvidia_options(pass.tiling.threads * pass.tiling.blocks)));
    if (!queue.can_launch(cl::Kernel(programs.back(), "march"),
                          static_cast<std::size_t>(pass.tiling.threads)))
      return {};
  }
  return programs;
}

Steps planned(const Task& task, const Plan& plan, const std::vector<cl::Program>& programs,
              const Host& host, opencl::Queue& queue) {
  const OpenclVolumes volumes(task, host, queue, plan.placements);
  const auto scratch = [&](std::size_t bytes) {
    return bytes > 0 ? queue.allocate<std::byte>(bytes) : cl::Buffer();
  };
  const std::array buffers{volumes.input(), volumes.output(), scratch(plan.scratch_bytes[0]),
                           scratch(plan.scratch_bytes[1])};
  const cl::Buffer table = on_device(plan.table, queue);
  std::vector<Action> launches;
  launches.reserve(plan.launches.size());
  for (const Launch& launch : plan.launches) {
    const Pass& pass = plan.passes[launch.pass];
    const auto threads = static_cast<std::size_t>(pass.tiling.threads);
    launches.emplace_back(
        [&queue, threads, items = launch.blocks * threads,
         kernel = opencl::bind(programs[launch.pass], "march", buffers.at(pass.from),
                               buffers.at(pass.to), table, plan.layout, launch.range)] {
          queue.launch(kernel, items, threads);
        });
  }
  Steps steps = volumes.around([launches] {
    for (const Action& launch : launches) launch();
  });
  steps.notes["strategy"] = plan.strategy;
  return steps;
}

Gpu gpu_of(const opencl::Queue& queue) {
  const auto up_to = [](std::size_t value, std::size_t most) {
    return static_cast<int>(std::min(value, most));
  };
  return {
      .multiprocessors = static_cast<int>(queue.compute_units()),
      .largest_block = up_to(queue.largest_group(), Gpu{}.largest_block),
      .shared_bytes = up_to(queue.device().getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(), Gpu{}.shared_bytes),
      .fits_each_size = !queue.is_processor()};
}

struct Tuned {
  template <class P>
  static Steps prepare(Job<P> job, opencl::Queue& queue) {
    return whole_or_in_slabs(Task(job.problem), HostVolumes::of(job), queue,
                             [&](const Task& task, const Host& host, Queue& lane) {
                               auto& own = dynamic_cast<opencl::Queue&>(lane);
                               for (Gpu gpu = gpu_of(own); gpu.largest_block >= 32;
                                    gpu.largest_block /= 2) {
                                 const std::optional<Plan> plan = plan_for(task, gpu);
                                 if (!plan) break;
                                 const std::vector<cl::Program> programs = programs_of(*plan, own);
                                 if (!programs.empty())
                                   return planned(task, *plan, programs, host, own);
                               }
                               return as_stand_in(convolution(P{task}, host, own));
                             });
  }
};

const bool added = add_for<Convolve, Box, Ellipsoid>("convolve") &&
                   add_for<Separable, Box>("separable") && add_for<Tuned, Box, Ellipsoid>("tuned");

}  // namespace
}  // namespace kerngauge::mean3d
