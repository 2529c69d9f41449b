// Copies, each with the wait for it.
#include "kernels/runtime/cuda_calls.hpp"

namespace kerngauge::runtime {
namespace {

using Bytes = cuda::Buffer<std::byte>;
using Allocator = Bytes (*)(cuda::Queue&, std::size_t);

Bytes pageable(cuda::Queue& /*queue*/, std::size_t bytes) {
  const auto memory = std::make_shared<std::vector<std::byte>>(bytes, std::byte{poison});
  return {{memory, memory->data()}, bytes};
}
Bytes pinned(cuda::Queue& /*queue*/, std::size_t bytes) {
  return cuda::Queue::allocate_pinned<std::byte>(bytes);
}
Bytes on_device(cuda::Queue& queue, std::size_t bytes) { return queue.allocate<std::byte>(bytes); }

class Copy {
 public:
  Copy(cuda::Queue& queue, Bytes from, Bytes to)
      : queue_(queue), from_(std::move(from)), to_(std::move(to)) {
    store_pattern(queue, from_.get(), from_.bytes());
  }

  void enqueue(cudaStream_t stream) const {
    cuda::check(cudaMemcpyAsync(to_.get(), from_.get(), to_.bytes(), cudaMemcpyDefault, stream),
                "copying");
  }
  [[nodiscard]] std::size_t arrived() const { return take_pattern(queue_, to_.get(), to_.bytes()); }

  [[nodiscard]] Call alone() const {
    return {[*this] {
              enqueue(queue_.stream());
              wait_for(queue_.stream());
            },
            {.effect = [*this] { return arrived(); }}};
  }

 private:
  cuda::Queue& queue_;
  Bytes from_, to_;
};

template <Allocator from, Allocator to>
Call one_way(cuda::Queue& queue, std::size_t bytes) {
  return Copy(queue, from(queue, bytes), to(queue, bytes)).alone();
}

Call both_ways(cuda::Queue& queue, std::size_t bytes) {
  const Copy up(queue, pinned(queue, bytes), on_device(queue, bytes)),
      down(queue, on_device(queue, bytes), pinned(queue, bytes));
  return {[=, own = queue.stream(), other = std::shared_ptr<CUstream_st>(new_stream())] {
            up.enqueue(own);
            down.enqueue(other.get());
            wait_for(own);
            wait_for(other.get());
          },
          {.effect = [=] { return std::min(up.arrived(), down.arrived()); }}};
}

/// To the next device.
Call between_devices(cuda::Queue& queue, std::size_t bytes) {
  int devices = 0;
  cuda::check(cudaGetDeviceCount(&devices), "counting the devices");
  if (devices < 2) throw Unavailable("a copy between devices needs two of them");
  const int next = (static_cast<int>(queue.index()) + 1) % devices;
  cuda::Queue peer(next);
  const Bytes to = on_device(peer, bytes);
  peer.finish();
  queue.make_current();
  queue.enable_peer_access(next);
  return Copy(queue, on_device(queue, bytes), to).alone();
}

}  // namespace

CudaCalls cuda_copies() {
  return {{"upload_pageable", one_way<pageable, on_device>},
          {"download_pageable", one_way<on_device, pageable>},
          {"upload_pinned", one_way<pinned, on_device>},
          {"download_pinned", one_way<on_device, pinned>},
          {"both_ways", both_ways},
          {"between_devices", between_devices}};
}

}  // namespace kerngauge::runtime
