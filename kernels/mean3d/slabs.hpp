// A volume that outgrows a GPU stays on the host, and passes through the GPU in slabs. Each slab is
// filtered as a volume of its own, and the slices that lacked their neighbours are not taken back.
#pragma once

#include "kernels/mean3d/gpu_plan.hpp"

namespace kerngauge::mean3d {

/// What a GPU's steps upload, and where they download to. It may change from call to call.
struct HostVolumes {
  const std::byte* input;
  std::byte* output;
  std::size_t first, end;  ///< The slices that are downloaded.

  template <class P>
  static std::shared_ptr<HostVolumes> of(const Job<P>& job) {
    return std::make_shared<HostVolumes>(HostVolumes{std::as_bytes(std::span(job.input)).data(),
                                                     std::as_writable_bytes(job.output).data(), 0,
                                                     job.problem.depth()});
  }
};

struct Footprint {
  double total = 0, largest_buffer = 0;
};

/// The device memory of `tuned` for the whole volume, input and output included.
Footprint footprint_of(const Task& task, const Device& device);

struct Slabs {
  Task each;
  int own;    ///< The slices that are taken back from each.
  int lanes;  ///< The slabs on their way at once, each with a queue and buffers.
};

/// Nothing if the whole volume fits, or if not even the slices of one window do.
std::optional<Slabs> slabs_for(const Task& task, const Device& device);

using PrepareVolume =
    std::function<Steps(const Task&, const std::shared_ptr<HostVolumes>&, Queue&)>;

/// The steps that `prepare` gives for the whole volume, or else those of its slabs.
Steps whole_or_in_slabs(const Task& task, const std::shared_ptr<HostVolumes>& host, Queue& queue,
                        const Backend& backend, std::size_t index, const PrepareVolume& prepare);

template <class BackendQueue>
Steps whole_or_in_slabs(const Task& task, const std::shared_ptr<HostVolumes>& host,
                        BackendQueue& queue, const PrepareVolume& prepare) {
  return whole_or_in_slabs(task, host, queue, *find_backend(BackendQueue::backend), queue.index(),
                           prepare);
}

}  // namespace kerngauge::mean3d
