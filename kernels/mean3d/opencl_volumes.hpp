// A problem's input and output on an OpenCL device.
#pragma once

#include "devices/opencl/queue.hpp"
#include "kernels/mean3d/slabs.hpp"

namespace kerngauge::mean3d {

class OpenclVolumes {
 public:
  OpenclVolumes(Task task, std::shared_ptr<HostVolumes> host, opencl::Queue& queue,
                const Placements& placements)
      : task_(std::move(task)),
        host_(std::move(host)),
        queue_(queue),
        placements_(placements),
        input_(queue.allocate<std::byte>(bytes(placements.input.voxels))),
        output_(queue.allocate<std::byte>(bytes(placements.output.voxels))) {
    queue.handle().enqueueFillBuffer(input_, cl_uint{0}, 0, input_.getInfo<CL_MEM_SIZE>());
  }

  [[nodiscard]] const cl::Buffer& input() const { return input_; }
  [[nodiscard]] const cl::Buffer& output() const { return output_; }

  [[nodiscard]] Steps around(const Action& launch) const {
    return {.upload = [*this] { upload(); }, .launch = launch, .download = [*this] { download(); }};
  }

 private:
  using Sizes = cl::array<cl::size_type, 3>;
  [[nodiscard]] std::size_t bytes(std::size_t voxels) const {
    return voxels * static_cast<std::size_t>(task_.voxel_bytes);
  }

  void upload() const {
    const Placement& where = placements_.input;
    if (where == dense_placement(task_)) {
      queue_.copy(std::span(host_->input, bytes(task_.outputs())), input_);
      return;
    }
    queue_.handle().enqueueWriteBufferRect(
        input_, CL_FALSE, Sizes{bytes(where.start % where.pitch), where.start / where.pitch, 0},
        Sizes{}, Sizes{bytes(task_.width()), task_.height(), task_.depth()}, bytes(where.pitch),
        bytes(where.pitch * where.rows), 0, 0, host_->input);
  }

  void download() const {
    const Placement& where = placements_.output;
    const std::size_t first = host_->first, slices = host_->end - first,
                      slice = bytes(task_.slice());
    std::byte* const to = host_->output + (first * slice);
    if (where == dense_placement(task_)) {
      queue_.handle().enqueueReadBuffer(output_, CL_FALSE, first * slice, slices * slice, to);
      return;
    }
    queue_.handle().enqueueReadBufferRect(output_, CL_FALSE, Sizes{0, 0, first}, Sizes{},
                                          Sizes{bytes(task_.width()), task_.height(), slices},
                                          bytes(where.pitch), bytes(where.pitch * where.rows), 0, 0,
                                          to);
  }

  Task task_;
  std::shared_ptr<HostVolumes> host_;
  opencl::Queue& queue_;
  Placements placements_;
  cl::Buffer input_, output_;
};

/// A table that the kernels read, there before this returns.
template <class T>
cl::Buffer on_device(const std::vector<T>& table, opencl::Queue& queue) {
  const cl::Buffer buffer = queue.allocate<T>(table.size());
  queue.copy(table, buffer);
  queue.finish();
  return buffer;
}

}  // namespace kerngauge::mean3d
