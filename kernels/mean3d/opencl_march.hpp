// `tuned` on OpenCL, for a problem that `can_march`. The kernel is compiled for its radii.
#pragma once

#include <fmt/format.h>

#include "kernels/mean3d/opencl_box.cl.hpp"
#include "kernels/mean3d/opencl_ellipsoid.cl.hpp"
#include "kernels/mean3d/opencl_volumes.hpp"
#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {

inline std::string ellipsoid_source(const Triple& radius) {
  std::string recipe = "#define RECIPE";
  for (int height = 0; height <= radius.y; ++height) {
    recipe += fmt::format(" GROW({})", height);
    for (int d = 0; d <= radius.z; ++d) {
      for (int dx = half_width(radius, height + 1, d) + 1; dx <= half_width(radius, height, d);
           ++dx) {
        recipe += fmt::format(" TAKE({}, {})", d, dx);
      }
    }
  }
  return recipe + '\n' + opencl_ellipsoid_source;
}

inline std::string march_options(const Triple& radius, const Tiling& tiling,
                                 const opencl::Queue& queue) {
  constexpr int registers_in_multiprocessor = 65536;
  const int registers =
      std::min(255, registers_in_multiprocessor / tiling.blocks / tiling.threads() / 8 * 8);
  return fmt::format(
      "-DRX={} -DRY={} -DRZ={} -DWIDTH={} -DHEIGHT={} -DRUN={} -DROWS={} -DSTRIP={} -DAHEAD={} "
      "{}",
      radius.x, radius.y, radius.z, tiling.width, tiling.height, tiling.run, tiling.rows,
      tiling.strip, tiling.ahead,
      queue.is_nvidia() ? fmt::format("-DNVIDIA -cl-nv-maxrregcount={}", registers) : "");
}

template <class T>
cl_uint4 as_words(const Divider<T>& divider) {
  cl_uint4 words{};
  std::memcpy(&words, &divider, sizeof divider);
  return words;
}

/// Nothing if the device's work-groups or its local memory are too small.
template <class P, class T = typename P::Output>
std::optional<Steps> marching(const Job<P>& job, opencl::Queue& queue, const Tiling& tiling) {
  const P& problem = job.problem;
  const auto threads = static_cast<std::size_t>(tiling.threads());
  const cl::Device& device = queue.device();
  if (threads > device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>() ||
      (P::is_box &&
       box_tile_bytes(tiling, problem.radius.x) > device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())) {
    return std::nullopt;
  }
  const cl::Program program = build_program<P, Narrow<T>>(
      queue, P::is_box ? opencl_box_source : ellipsoid_source(problem.radius),
      march_options(problem.radius, tiling, queue));
  if (threads > cl::Kernel(program, "march").getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device))
    return std::nullopt;
  const Placements placements = marching_placements(problem);
  const OpenclVolumes<T> volumes(job, queue, placements);
  const Grid grid = grid_for(problem, tiling, 2 * problem.radius.z,
                             queue.compute_units() * static_cast<std::size_t>(tiling.blocks));
  const auto as_int = [](std::size_t value) { return static_cast<cl_int>(value); };
  const auto bind = [&](const Divider<T>& divider, const auto&... further) {
    return opencl::bind(program, "march", volumes.input(), volumes.output(), as_int4(problem.size),
                        as_int(placements.output.pitch), grid.columns, grid.slices,
                        as_words(divider), further...);
  };
  cl::Kernel kernel;
  const cl::Buffer table =
      P::is_box ? cl::Buffer() : on_device(ellipsoid_dividers<T>(problem, tiling.run), queue);
  if constexpr (P::is_box) {
    kernel = bind(box_divider<T>(problem));
  } else {
    kernel = bind(whole_ellipsoid_divider<T>(problem.radius), table, as_int(placements.input.start),
                  as_int(placements.input.pitch), as_int(placements.input.rows));
  }
  const cl::NDRange items(static_cast<std::size_t>(grid.tiles) * threads,
                          static_cast<std::size_t>(grid.pieces));
  return volumes.around([=, &queue] { queue.launch(kernel, items, {threads, 1}); });
}

}  // namespace kerngauge::mean3d
