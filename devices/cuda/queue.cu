#include <algorithm>
#include <cstring>

#include "devices/cuda/kernel_names.hpp"
#include "devices/cuda/queue.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define KERNGAUGE_NVTX
#endif

namespace kerngauge::cuda {
namespace {

/// Reading leaves no dirty lines, whose write-back the next kernel would pay for.
__global__ void evict(uint4* buffer) {
  uint4& word = buffer[(blockIdx.x * blockDim.x) + threadIdx.x];
  if (word.x == 0) word.y = 0;  // Never true of poison, but it keeps the load.
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  const std::string message = std::string("CUDA, ") + action + ": " + cudaGetErrorString(status);
  if (status == cudaErrorUnsupportedPtxVersion) {
    throw std::runtime_error(message +
                             "; the toolkit is too new for the driver to compile its "
                             "PTX: configure with -DCMAKE_CUDA_ARCHITECTURES for this GPU");
  }
  if (status == cudaErrorNoKernelImageForDevice) {
    throw std::runtime_error(message + "; configure with -DCMAKE_CUDA_ARCHITECTURES for this GPU");
  }
  throw std::runtime_error(message);
}

Queue::Queue(int device) : device_(device) {
  make_current();
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  check(cudaEventCreate(&start_), "creating an event");
  check(cudaEventCreate(&stop_), "creating an event");
}

Queue::~Queue() {
  cudaEventDestroy(start_);
  cudaEventDestroy(stop_);
  cudaStreamDestroy(stream_);
}

std::shared_ptr<void> Queue::allocate_bytes(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  make_current();
  void* address = nullptr;
  check(cudaMalloc(&address, bytes), "allocating device memory");
  std::shared_ptr<void> memory(address, cudaFree);
  check(cudaMemsetAsync(address, poison_in_use(), bytes, stream_), "poisoning memory");
  return memory;
}

std::shared_ptr<void> Queue::allocate_pinned_bytes(std::size_t bytes) {
  void* address = nullptr;
  check(cudaHostAlloc(&address, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
        "allocating pinned memory");
  std::memset(address, poison_in_use(), bytes);
  return {address, cudaFreeHost};
}

void Queue::copy_bytes(const void* from, void* to, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
}

void Queue::enable_peer_access(int other) const {
  int linked = 0;
  if (other != device_)
    check(cudaDeviceCanAccessPeer(&linked, device_, other), "asking about a peer");
  if (linked == 0) return;
  make_current();
  // It may be enabled already, or have as many peers as it can. Copies work either way.
  if (cudaDeviceEnablePeerAccess(other, 0) != cudaSuccess) cudaGetLastError();
}

int Queue::attribute(cudaDeviceAttr which) const {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device_), "asking the device");
  return value;
}

void Queue::make_current() const { check(cudaSetDevice(device_), "choosing the device"); }

void Queue::run(const Action& action) {
  make_current();
  action();
  finish();
}

double Queue::time(const Action& action) {
  run([&] {
    check(cudaEventRecord(start_, stream_), "recording an event");
    action();
    check(cudaEventRecord(stop_, stream_), "recording an event");
  });
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_, stop_), "reading the clock");
  return static_cast<double>(milliseconds) / 1e3;
}

void Queue::run_in_range([[maybe_unused]] const std::string& name, const Action& action) {
#ifdef KERNGAUGE_NVTX
  // Nsight's range filters give "/" a meaning, so the range that they select has a plain name.
  nvtxRangePushA("kerngauge");
  nvtxRangePushA(name.c_str());
  run(action);
  nvtxRangePop();
  nvtxRangePop();
#else
  run(action);
#endif
}

void Queue::finish() {
  check(cudaGetLastError(), "launching a kernel");
  check(cudaStreamSynchronize(stream_), "running a kernel");
}

void Queue::flush_caches() {
  constexpr unsigned threads = 256;
  const auto cache = static_cast<std::size_t>(attribute(cudaDevAttrL2CacheSize));
  const std::size_t blocks = divide_up(4 * cache, threads * sizeof(uint4));
  make_current();
  if (eviction_buffer_.size() == 0) eviction_buffer_ = allocate<uint4>(blocks * threads);
  // No wait: while this runs the host enqueues the timed work, so its latency is not counted.
  launch(evict, static_cast<unsigned>(blocks), threads, eviction_buffer_.get());
  kernels_.erase(reinterpret_cast<const void*>(evict));
}

KernelResources Queue::kernel_resources() const {
  make_current();
  std::vector<Inspection> found;
  found.reserve(kernels_.size());
  for (const auto& [kernel, how] : kernels_) found.push_back(how(kernel));
  KernelResources resources = resources_by_name(found);
  resources.insert(compiled_.begin(), compiled_.end());
  return resources;
}

std::string Queue::build_caveat() const {
  make_current();
  const int major = attribute(cudaDevAttrComputeCapabilityMajor);
  const int minor = attribute(cudaDevAttrComputeCapabilityMinor);
  // Within a major version, only 6.1 added instructions that matter here: the dot products.
  const int needed = major == 6 && minor > 0 ? 61 : 10 * major;
  int built = needed;
  for (const auto& [kernel, how] : kernels_)
    built = std::min(built, how(kernel).attributes.ptxVersion);
  if (built == needed) return "";
  const std::string own = std::to_string((10 * major) + minor);
  return "its kernels were built for sm_" + std::to_string(built) +
         ", and so cannot use all that this sm_" + own +
         " has; build with -DCMAKE_CUDA_ARCHITECTURES=" + own;
}

}  // namespace kerngauge::cuda
