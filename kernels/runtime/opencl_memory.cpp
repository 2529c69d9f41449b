// Allocating, and copies, each with the wait for it.
#include <algorithm>

#include "kernels/runtime/opencl_calls.hpp"

namespace kerngauge::runtime {
namespace {

void store_pattern(const cl::CommandQueue& queue, const cl::Buffer& buffer, std::size_t bytes) {
  std::vector<std::byte> pattern(bytes);
  fill_with_pattern(pattern);
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, pattern.data());
}

std::size_t take_pattern_in(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                            std::size_t bytes) {
  std::vector<std::byte> found(bytes);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, found.data());
  const std::size_t right = take_pattern(found);
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, found.data());
  return right;
}

/// Drivers allocate a buffer at its first use, so that is part of the call.
Call allocating(opencl::Queue& queue, std::size_t bytes, cl_mem_flags flags, auto use) {
  const auto last = place_for<cl::Buffer>();
  const cl::CommandQueue own = plain_queue(queue);
  return {[=, context = context_of(queue)] {
            *last = cl::Buffer();
            *last = cl::Buffer(context, flags, bytes);
            use(own, *last);
            own.finish();
          },
          {.effect = [=] {
            const cl::Buffer buffer = std::exchange(*last, {});
            store_pattern(own, buffer, bytes);
            return take_pattern_in(own, buffer, bytes);
          }}};
}

Call allocate(opencl::Queue& queue, std::size_t bytes) {
  return allocating(queue, bytes, CL_MEM_READ_WRITE,
                    [](const cl::CommandQueue& own, const cl::Buffer& buffer) {
                      own.enqueueFillBuffer(buffer, cl_uchar{0}, 0, 1);
                    });
}

Call allocate_pinned(opencl::Queue& queue, std::size_t bytes) {
  return allocating(queue, bytes, CL_MEM_ALLOC_HOST_PTR,
                    [=](const cl::CommandQueue& own, const cl::Buffer& buffer) {
                      own.enqueueUnmapMemObject(
                          buffer, own.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, bytes));
                    });
}

/// It has a queue of its own.
class Copy {
 public:
  Copy(opencl::Queue& queue, std::size_t bytes, bool is_upload, bool is_pinned)
      : queue_(plain_queue(queue)),
        buffer_(queue.allocate<std::byte>(bytes)),
        owner_(is_pinned ? queue.allocate_pinned(bytes)
                         : std::shared_ptr<void>(std::make_unique<std::byte[]>(bytes))),
        host_(static_cast<std::byte*>(owner_.get()), bytes),
        is_upload_(is_upload) {
    queue.finish();
    std::ranges::fill(host_, std::byte{poison});
    if (is_upload) fill_with_pattern(host_);
    if (!is_upload) store_pattern(queue_, buffer_, bytes);
  }

  void start() const {
    if (is_upload_) queue_.enqueueWriteBuffer(buffer_, CL_FALSE, 0, host_.size(), host_.data());
    if (!is_upload_) queue_.enqueueReadBuffer(buffer_, CL_FALSE, 0, host_.size(), host_.data());
  }
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  [[nodiscard]] std::size_t arrived() const {
    return is_upload_ ? take_pattern_in(queue_, buffer_, host_.size()) : take_pattern(host_);
  }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::shared_ptr<void> owner_;
  std::span<std::byte> host_;
  bool is_upload_;
};

template <bool is_upload, bool is_pinned>
Call one_way(opencl::Queue& queue, std::size_t bytes) {
  const Copy copy(queue, bytes, is_upload, is_pinned);
  return {[=] {
            copy.start();
            copy.queue().finish();
          },
          {.effect = [=] { return copy.arrived(); }}};
}

Call both_ways(opencl::Queue& queue, std::size_t bytes) {
  const Copy up(queue, bytes, true, true), down(queue, bytes, false, true);
  return {[=] {
            up.start();
            up.queue().flush();
            down.start();
            down.queue().finish();
            up.queue().finish();
          },
          {.effect = [=] { return std::min(up.arrived(), down.arrived()); }}};
}

}  // namespace

OpenclCalls opencl_memory_and_copies() {
  return {{"allocate", allocate},
          {"allocate_pinned", allocate_pinned},
          {"upload_pageable", one_way<true, false>},
          {"download_pageable", one_way<false, false>},
          {"upload_pinned", one_way<true, true>},
          {"download_pinned", one_way<false, true>},
          {"both_ways", both_ways}};
}

}  // namespace kerngauge::runtime
