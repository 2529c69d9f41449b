// The variants on OpenCL.
#include "kernels/mean3d/opencl_march.hpp"
#include "kernels/mean3d/opencl_plain.cl.hpp"

namespace kerngauge::mean3d {
namespace {

/// Wide integers are summed in 64 bits here, since not every device has doubles.
template <class T, class Sum>
using DeviceSum = std::conditional_t<std::is_integral_v<T> && sizeof(Sum) == 8, cl_ulong, Sum>;

std::size_t convolved_in_item(const opencl::Queue& queue) { return queue.is_processor() ? 16 : 1; }

template <class P, class Sum>
cl::Program plain_program(opencl::Queue& queue) {
  return build_program<P, Sum>(queue, opencl_plain_source,
                               fmt::format("-DIN_ITEM={}", convolved_in_item(queue)));
}

void launch_for_voxels(opencl::Queue& queue, const cl::Kernel& kernel, const Filter& filter,
                       std::size_t slices, std::size_t group, std::size_t in_item = 1) {
  queue.launch(kernel,
               {round_up(divide_up(filter.width(), in_item), group), filter.height(), slices},
               {group, 1, 1});
}

struct Convolve {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, opencl::Queue& queue) {
    const P& problem = job.problem;
    return with_sum_type(problem, [&]<class HostSum>(HostSum) {
      using Sum = DeviceSum<T, HostSum>;
      const cl::Program program = plain_program<P, Sum>(queue);
      const OpenclVolumes<T> volumes(job, queue, dense_placements(problem));
      const cl::Buffer weights = on_device(kernel_weights<Sum>(problem), queue);
      const cl::Kernel kernel =
          opencl::bind(program, "convolve", volumes.input(), weights, volumes.output(),
                       as_int4(problem.size), as_int4(problem.reach()),
                       static_cast<Sum>(P::is_box ? voxels_in_box(problem.radius) : 0));
      const std::size_t in_item = convolved_in_item(queue),
                        group = queue.group_size(kernel, 128 / in_item);
      return volumes.around([=, &queue] {
        launch_for_voxels(queue, kernel, problem, problem.depth(), group, in_item);
      });
    });
  }
};

template <class T, class Sum>
Steps three_passes(const Job<Box<T>>& job, opencl::Queue& queue, std::size_t slab) {
  const Filter filter = job.problem;
  const cl::Program program = plain_program<Box<T>, Sum>(queue);
  const OpenclVolumes<T> volumes(job, queue, dense_placements(filter));
  const std::array sums{queue.allocate<Sum>(slab * filter.slice()),
                        queue.allocate<Sum>(slab * filter.slice())};
  const cl_int4 size = as_int4(filter.size);
  std::vector<std::pair<cl::Kernel, std::size_t>> passes;  // With their slices.
  for (std::size_t first = 0; first < filter.depth(); first += slab) {
    const std::size_t slices = std::min(slab, filter.depth() - first);
    const auto z = static_cast<cl_int>(first);
    for (const cl::Kernel& kernel :
         {opencl::bind(program, "pass_z", volumes.input(), sums[0], z, size, filter.radius.z),
          opencl::bind(program, "pass_y", sums[0], sums[1], size, filter.radius.y),
          opencl::bind(program, "pass_x", sums[1], volumes.output(), z, size, filter.radius.x,
                       static_cast<Sum>(voxels_in_box(filter.radius)))}) {
      passes.emplace_back(kernel, slices);
    }
  }
  std::size_t group = 128;
  for (const auto& pass : passes) group = queue.group_size(pass.first, group);
  return volumes.around([=, &queue] {
    for (const auto& [kernel, slices] : passes)
      launch_for_voxels(queue, kernel, filter, slices, group);
  });
}

struct Separable {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, opencl::Queue& queue) {
    return with_sum_type(job.problem, [&]<class Sum>(Sum) {
      return three_passes<T, DeviceSum<T, Sum>>(job, queue, job.problem.depth());
    });
  }
};

struct Tuned {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, opencl::Queue& queue) {
    if (can_march(job.problem)) {
      const Tiling tiling =
          (P::is_box ? box_tiling : ellipsoid_tiling)(sizeof(T), job.problem.radius.largest());
      if (std::optional<Steps> steps = marching(job, queue, tiling)) return std::move(*steps);
    }
    if constexpr (P::is_box) {
      return as_stand_in(with_sum_type(job.problem, [&]<class Sum>(Sum) {
        return three_passes<T, DeviceSum<T, Sum>>(job, queue, lean_slab<T, Sum>(job.problem));
      }));
    } else {
      return as_stand_in(Convolve::prepare(job, queue));
    }
  }
};

const bool added = add_for<Convolve, Box, Ellipsoid>("convolve") &&
                   add_for<Separable, Box>("separable") && add_for<Tuned, Box, Ellipsoid>("tuned");

}  // namespace
}  // namespace kerngauge::mean3d
