// Allocating, registering, asking about pointers, and managed memory.
#include <boost/align/aligned_allocator.hpp>

#include "devices/cuda/driver.hpp"
#include "kernels/runtime/cuda_calls.hpp"

namespace kerngauge::runtime {
namespace {

using cuda::check;

__global__ void copy_bytes(const std::byte* from, std::byte* to, std::size_t count) {
  const std::size_t at = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (at < count) to[at] = from[at];
}

void copy_in_kernel(cuda::Queue& queue, const void* from, void* to, std::size_t bytes) {
  constexpr unsigned threads = 256;
  copy_bytes<<<static_cast<unsigned>(divide_up(bytes, threads)), threads, 0, queue.stream()>>>(
      static_cast<const std::byte*>(from), static_cast<std::byte*>(to), bytes);
  queue.finish();
}

/// The bytes of a pattern that a kernel reads back from the memory, or 0 if it is of another type.
std::size_t usable_bytes(cuda::Queue& queue, void* memory, std::size_t bytes, cudaMemoryType type) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "asking about a pointer");
  if (attributes.type != type) return 0;
  const auto seen = queue.allocate<std::byte>(bytes);
  store_pattern(queue, memory, bytes);
  copy_in_kernel(queue, attributes.devicePointer, seen.get(), bytes);
  return take_pattern(queue, seen.get(), bytes);
}

/// `make` gives an owner of so many bytes.
Call allocating(cuda::Queue& queue, std::size_t bytes, cudaMemoryType type, const auto& make) {
  const auto last = place_for<decltype(make())>();
  return {[=] {
            *last = nullptr;
            *last = make();
          },
          {.effect = [=, &queue] {
            const auto memory = std::move(*last);
            return usable_bytes(queue, memory.get(), bytes, type);
          }}};
}

Call allocate(cuda::Queue& queue, std::size_t bytes) {
  return allocating(queue, bytes, cudaMemoryTypeDevice, [=] {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating device memory");
    return Owner<void*, cudaFree>(memory);
  });
}

struct ReturnToPool {
  cudaStream_t stream = nullptr;
  void operator()(void* memory) const { cudaFreeAsync(memory, stream); }
};

Call allocate_pooled(cuda::Queue& queue, std::size_t bytes) {
  if (queue.attribute(cudaDevAttrMemoryPoolsSupported) == 0)
    throw Unavailable("the device has no memory pools");
  return allocating(queue, bytes, cudaMemoryTypeDevice, [=, stream = queue.stream()] {
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, stream), "allocating from a pool");
    return std::unique_ptr<void, ReturnToPool>(memory, {stream});
  });
}

Call allocate_pinned(cuda::Queue& queue, std::size_t bytes) {
  return allocating(queue, bytes, cudaMemoryTypeHost, [=] {
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocDefault), "allocating pinned memory");
    return Owner<void*, cudaFreeHost>(memory);
  });
}

Call register_memory(cuda::Queue& queue, std::size_t bytes) {
  if (queue.attribute(cudaDevAttrHostRegisterSupported) == 0)
    throw Unavailable("the device cannot register host memory");
  // Whole pages, which no other case's registering can share.
  constexpr std::size_t largest_page = 65536;
  const auto pages = std::make_shared<
      std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, largest_page>>>(
      round_up(bytes, largest_page));
  return allocating(queue, bytes, cudaMemoryTypeHost, [=] {
    check(cudaHostRegister(pages->data(), bytes, cudaHostRegisterDefault), "registering memory");
    // The pages must outlive their registration.
    const auto unregister = [pages](void* memory) { cudaHostUnregister(memory); };
    return std::shared_ptr<void>(pages->data(), unregister);
  });
}

/// `ask` stores the memory's type, and may fail for memory that the driver does not know.
Call asking(const std::shared_ptr<void>& memory, bool is_on_device, auto ask) {
  constexpr unsigned unanswered = ~0U;
  struct Answer {
    unsigned type = unanswered;
    CUresult status = CUDA_ERROR_UNKNOWN;
  };
  const auto answer = place_for<Answer>();
  return {[=] { answer->status = ask(&answer->type, reinterpret_cast<CUdeviceptr>(memory.get())); },
          {.effect = [=] {
            const auto [type, status] = std::exchange(*answer, {});
            if (status != CUDA_SUCCESS)
              return !is_on_device && status == CUDA_ERROR_INVALID_VALUE ? 1U : 0U;
            return type != unanswered && (type == CU_MEMORYTYPE_DEVICE) == is_on_device ? 1U : 0U;
          }}};
}

auto asking_for_one() {
  return [ask = cuda::driver_function<decltype(cuPointerGetAttribute)>("cuPointerGetAttribute")](
             unsigned* type, CUdeviceptr pointer) {
    return ask(type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
  };
}

Call attribute_of_host(cuda::Queue& /*queue*/, std::size_t /*bytes*/) {
  return asking(place_for<int>(), false, asking_for_one());
}

Call attribute_of_device(cuda::Queue& queue, std::size_t /*bytes*/) {
  const auto memory = std::make_shared<cuda::Buffer<int>>(queue.allocate<int>(1));
  return asking({memory, memory->get()}, true, asking_for_one());
}

Call attributes_of_host(cuda::Queue& /*queue*/, std::size_t /*bytes*/) {
  return asking(place_for<int>(), false,
                [ask = cuda::driver_function<decltype(cuPointerGetAttributes)>(
                     "cuPointerGetAttributes")](void* type, CUdeviceptr pointer) {
                  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
                  return ask(1, &which, &type, pointer);
                });
}

std::shared_ptr<void> managed_memory(const cuda::Queue& queue, std::size_t bytes) {
  if (queue.attribute(cudaDevAttrConcurrentManagedAccess) == 0)
    throw Unavailable("the device does not move managed memory on demand");
  void* memory = nullptr;
  check(cudaMallocManaged(&memory, bytes), "allocating managed memory");
  fill_with_pattern({static_cast<std::byte*>(memory), bytes});
  return {memory, cudaFree};
}

/// The driver's function has kept its parameters, which the runtime's has not.
void prefetch(cuda::Queue& queue, void* memory, std::size_t bytes, int device) {
  static const auto call =
      cuda::driver_function<CUresult(void*, std::size_t, int, CUstream)>("cuMemPrefetchAsync");
  cuda::check(call(memory, bytes, device, queue.stream()), "prefetching");
  queue.finish();
}

/// A kernel reads pages that are on the host.
Call managed_fault(cuda::Queue& queue, std::size_t bytes) {
  const auto memory = managed_memory(queue, bytes);
  const auto seen = queue.allocate<std::byte>(bytes);
  return {[=, &queue] { copy_in_kernel(queue, memory.get(), seen.get(), bytes); },
          {.effect = [=, &queue] { return take_pattern(queue, seen.get(), bytes); },
           .pause = [=, &queue] { prefetch(queue, memory.get(), bytes, cudaCpuDeviceId); },
           .burst = 1}};
}

Call managed_prefetch(cuda::Queue& queue, std::size_t bytes) {
  const auto memory = managed_memory(queue, bytes);
  const auto seen = queue.allocate<std::byte>(bytes);
  const auto device = static_cast<int>(queue.index());
  const auto arrived = [=, &queue]() -> std::size_t {
    int place = cudaInvalidDeviceId;
    check(cudaMemRangeGetAttribute(&place, sizeof place, cudaMemRangeAttributeLastPrefetchLocation,
                                   memory.get(), bytes),
          "asking about managed memory");
    copy_in_kernel(queue, memory.get(), seen.get(), bytes);
    return place == device ? take_pattern(queue, seen.get(), bytes) : 0;
  };
  return {[=, &queue] { prefetch(queue, memory.get(), bytes, device); },
          {.effect = arrived,
           .pause = [=, &queue] { prefetch(queue, memory.get(), bytes, cudaCpuDeviceId); },
           .burst = 1}};
}

}  // namespace

CudaCalls cuda_memory() {
  return {{"allocate", allocate},
          {"allocate_pooled", allocate_pooled},
          {"allocate_pinned", allocate_pinned},
          {"register", register_memory},
          {"pointer_attribute_host", attribute_of_host},
          {"pointer_attribute_device", attribute_of_device},
          {"pointer_attributes_host", attributes_of_host},
          {"managed_fault", managed_fault},
          {"managed_prefetch", managed_prefetch}};
}

}  // namespace kerngauge::runtime
