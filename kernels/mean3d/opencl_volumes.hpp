// A problem's input and output on an OpenCL device, and the program that works on them.
#pragma once

#include <fmt/format.h>

#include <bit>

#include "devices/opencl/queue.hpp"
#include "kernels/mean3d/opencl.cl.hpp"
#include "kernels/mean3d/sums.hpp"
#include "kernels/mean3d/tiling.hpp"

namespace kerngauge::mean3d {

template <class T>
class OpenclVolumes {
 public:
  template <class P>
  OpenclVolumes(const Job<P>& job, opencl::Queue& queue, const Placements& placements)
      : filter_(job.problem),
        queue_(queue),
        placements_(placements),
        host_input_(job.input),
        host_output_(job.output),
        input_(queue.allocate<T>(placements.input.voxels)),
        output_(queue.allocate<T>(placements.output.voxels)) {
    queue.handle().enqueueFillBuffer(input_, cl_uint{0}, 0, input_.getInfo<CL_MEM_SIZE>());
  }

  [[nodiscard]] const cl::Buffer& input() const { return input_; }
  [[nodiscard]] const cl::Buffer& output() const { return output_; }

  [[nodiscard]] Steps around(const Action& launch) const {
    return {.upload = [*this] { upload(); }, .launch = launch, .download = [*this] { download(); }};
  }

 private:
  using Sizes = cl::array<cl::size_type, 3>;
  [[nodiscard]] Sizes region() const {
    return {filter_.width() * sizeof(T), filter_.height(), filter_.depth()};
  }

  void upload() const {
    const Placement& where = placements_.input;
    if (where == dense_placement(filter_)) {
      queue_.copy(host_input_, input_);
      return;
    }
    const std::size_t pitch = where.pitch * sizeof(T);
    const Sizes start{0, where.start / where.pitch, 0};
    queue_.handle().enqueueWriteBufferRect(input_, CL_FALSE, start, Sizes{}, region(), pitch,
                                           pitch * where.rows, 0, 0, host_input_.data());
  }

  void download() const {
    const Placement& where = placements_.output;
    if (where == dense_placement(filter_)) {
      queue_.copy(output_, host_output_);
      return;
    }
    const std::size_t pitch = where.pitch * sizeof(T);
    queue_.handle().enqueueReadBufferRect(output_, CL_FALSE, Sizes{}, Sizes{}, region(), pitch,
                                          pitch * where.rows, 0, 0, host_output_.data());
  }

  Filter filter_;
  opencl::Queue& queue_;
  Placements placements_;
  std::span<const T> host_input_;
  std::span<T> host_output_;
  cl::Buffer input_, output_;
};

inline cl_int4 as_int4(const Triple& triple) { return {{triple.x, triple.y, triple.z, 0}}; }

/// A kernel does not keep its arguments alive, so whoever launches it must hold this.
template <class T>
cl::Buffer on_device(const std::vector<T>& table, opencl::Queue& queue) {
  const cl::Buffer buffer = queue.allocate<T>(table.size());
  queue.copy(table, buffer);
  queue.finish();
  return buffer;
}

template <class T>
std::string opencl_type() {
  constexpr std::array integers{"uchar", "ushort", "uint", "ulong"};
  if (std::is_integral_v<T>) return integers.at(std::countr_zero(sizeof(T)));
  return sizeof(T) == 4 ? "float" : "double";
}

template <class P, class Sum>
cl::Program build_program(opencl::Queue& queue, const std::string& source,
                          const std::string& more = "") {
  using T = typename P::Output;
  if (std::is_same_v<Sum, double> && !opencl::has_f64(queue.device())) {
    throw Unavailable("so wide a window of floats needs fp64, and the driver has no cl_khr_fp64");
  }
  return queue.build(
      opencl_source + source,
      fmt::format(
          "-DVOXEL={} -DVOXEL_BYTES={} -DSUM={} -DSUM_BYTES={} -DIS_BOX={:d} -DHEADROOM={} {}",
          opencl_type<T>(), sizeof(T), opencl_type<Sum>(), sizeof(Sum), P::is_box, float_headroom,
          more));
}

}  // namespace kerngauge::mean3d
