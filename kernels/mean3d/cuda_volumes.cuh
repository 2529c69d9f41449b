// A problem's input and output on a CUDA device.
#pragma once

#include "devices/cuda/queue.hpp"
#include "kernels/mean3d/tiling.hpp"

namespace kerngauge::mean3d {

template <class T>
class Volumes {
 public:
  template <class P>
  Volumes(const Job<P>& job, cuda::Queue& queue, const Placements& placements)
      : filter_(job.problem),
        queue_(queue),
        placements_(placements),
        host_input_(job.input.data()),
        host_output_(job.output.data()),
        input_(queue.allocate<T>(placements.input.voxels)),
        output_(queue.allocate<T>(placements.output.voxels)) {
    queue.clear(input_);
  }

  [[nodiscard]] const T* input() const { return input_.get() + placements_.input.start; }
  [[nodiscard]] T* output() const { return output_.get(); }
  [[nodiscard]] const Placements& placements() const { return placements_; }

  [[nodiscard]] Steps around(const Action& launch) const {
    const Placement host = dense_placement(filter_);
    return {.upload = [*this, host] { copy(host_input_, host, input_.get(), placements_.input); },
            .launch = launch,
            .download = [*this, host] { copy(output(), placements_.output, host_output_, host); }};
  }

 private:
  void copy(const T* from, const Placement& source, T* to, const Placement& target) const {
    if (source == target) {
      queue_.copy_bytes(from, to, filter_.outputs() * sizeof(T));
      return;
    }
    const auto pitched = [](T* buffer, const Placement& where) {
      return cudaPitchedPtr{buffer + where.start, where.pitch * sizeof(T), where.pitch, where.rows};
    };
    const cudaMemcpy3DParms parameters{
        .srcPtr = pitched(const_cast<T*>(from), source),
        .dstPtr = pitched(to, target),
        .extent = {filter_.width() * sizeof(T), filter_.height(), filter_.depth()},
        .kind = cudaMemcpyDefault};
    cuda::check(cudaMemcpy3DAsync(&parameters, queue_.stream()), "copying a volume");
  }

  Filter filter_;
  cuda::Queue& queue_;
  Placements placements_;
  const T* host_input_;
  T* host_output_;
  cuda::Buffer<T> input_, output_;
};

/// A table that the kernels read, there before this returns.
template <class T>
cuda::Buffer<T> on_device(const std::vector<T>& table, cuda::Queue& queue) {
  const auto buffer = queue.allocate<T>(table.size());
  queue.copy(table, buffer);
  queue.finish();
  return buffer;
}

/// `tuned`, for a problem that `can_march`.
template <class T>
Steps marching(const Job<Box<T>>& job, cuda::Queue& queue);
template <class T>
Steps marching(const Job<Ellipsoid<T>>& job, cuda::Queue& queue);

}  // namespace kerngauge::mean3d
