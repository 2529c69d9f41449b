// A problem's input and output on a CUDA device.
#pragma once

#include "devices/cuda/queue.hpp"
#include "kernels/mean3d/slabs.hpp"

namespace kerngauge::mean3d {

class Volumes {
 public:
  Volumes(Task task, std::shared_ptr<HostVolumes> host, cuda::Queue& queue,
          const Placements& placements)
      : task_(std::move(task)),
        host_(std::move(host)),
        queue_(queue),
        placements_(placements),
        input_(queue.allocate<std::byte>(bytes(placements.input.voxels))),
        output_(queue.allocate<std::byte>(bytes(placements.output.voxels))) {
    queue.clear(input_);
  }

  template <class T>
  [[nodiscard]] const T* input() const {
    return reinterpret_cast<const T*>(input_.get());
  }
  template <class T>
  [[nodiscard]] T* output() const {
    return reinterpret_cast<T*>(output_.get());
  }

  [[nodiscard]] Steps around(const Action& launch) const {
    const Placement dense = dense_placement(task_);
    return {.upload =
                [*this, dense] {
                  copy(host_->input, dense, input_.get(), placements_.input, 0, task_.depth());
                },
            .launch = launch,
            .download =
                [*this, dense] {
                  copy(output_.get(), placements_.output, host_->output, dense, host_->first,
                       host_->end);
                }};
  }

 private:
  [[nodiscard]] std::size_t bytes(std::size_t voxels) const {
    return voxels * static_cast<std::size_t>(task_.voxel_bytes);
  }

  /// The slices from `first` to `end`.
  void copy(const std::byte* from, const Placement& source, std::byte* to, const Placement& target,
            std::size_t first, std::size_t end) const {
    const auto pitched = [&](std::byte* buffer, const Placement& where) {
      return cudaPitchedPtr{buffer + bytes(where.start + (first * where.rows * where.pitch)),
                            bytes(where.pitch), where.pitch, where.rows};
    };
    const cudaMemcpy3DParms parameters{
        .srcPtr = pitched(const_cast<std::byte*>(from), source),
        .dstPtr = pitched(to, target),
        .extent = {bytes(task_.width()), task_.height(), end - first},
        .kind = cudaMemcpyDefault};
    if (source == target) {
      queue_.copy_bytes(parameters.srcPtr.ptr, parameters.dstPtr.ptr,
                        bytes((end - first) * task_.slice()));
    } else {
      cuda::check(cudaMemcpy3DAsync(&parameters, queue_.stream()), "copying a volume");
    }
  }

  Task task_;
  std::shared_ptr<HostVolumes> host_;
  cuda::Queue& queue_;
  Placements placements_;
  cuda::Buffer<std::byte> input_, output_;
};

/// A table that the kernels read, there before this returns.
template <class T>
cuda::Buffer<T> on_device(const std::vector<T>& table, cuda::Queue& queue) {
  const auto buffer = queue.allocate<T>(table.size());
  queue.copy(table, buffer);
  queue.finish();
  return buffer;
}

}  // namespace kerngauge::mean3d
