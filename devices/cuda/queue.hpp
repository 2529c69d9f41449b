// A CUDA stream, timed by events.
#pragma once

#include <cuda_runtime.h>

#include <iterator>

#include "devices/variant.hpp"

namespace kerngauge::cuda {

/// Throws with the action and CUDA's description of the error.
void check(cudaError_t status, const char* action);

struct Inspection {
  cudaFuncAttributes attributes{};
  const char* mangled_name = nullptr;
};

/// Each plugin has a CUDA runtime of its own, which alone knows its kernels. So each has its own
/// copy of this.
[[gnu::visibility("hidden")]] inline Inspection inspect(const void* kernel) {
  Inspection found;
  check(cudaFuncGetAttributes(&found.attributes, kernel), "asking about a kernel");
#if CUDART_VERSION >= 12030
  // An older driver has no names, and its complaint must not be taken for a launch's.
  if (cudaFuncGetName(&found.mangled_name, kernel) != cudaSuccess) cudaGetLastError();
#endif
  return found;
}

/// An array that steps share.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::shared_ptr<void> memory, std::size_t size)
      : memory_(std::move(memory)), size_(size) {}

  [[nodiscard]] T* get() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

class Queue final : public kerngauge::Queue {
 public:
  static constexpr const char* backend = "cuda";

  explicit Queue(int device);
  ~Queue() override;

  template <class T>
  Buffer<T> allocate(std::size_t count) {
    return {allocate_bytes(count * sizeof(T)), count};
  }
  /// Pinned host memory, which every device can also reach from a kernel.
  template <class T>
  static Buffer<T> allocate_pinned(std::size_t count) {
    return {allocate_pinned_bytes(count * sizeof(T)), count};
  }

  /// The host's side is any contiguous range of the buffer's size in bytes.
  template <class T>
  void copy(const auto& from, const Buffer<T>& to) {
    copy_bytes(std::data(from), to.get(), to.bytes());
  }
  template <class T, class Element>
  void copy(const Buffer<T>& from, std::span<Element> to) {
    copy_bytes(from.get(), to.data(), to.size_bytes());
  }
  /// Between any two places: host memory, this device or another.
  void copy_bytes(const void* from, void* to, std::size_t bytes);
  template <class T>
  void clear(const Buffer<T>& buffer) {
    check(cudaMemsetAsync(buffer.get(), 0, buffer.bytes(), stream_), "clearing memory");
  }

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
              std::type_identity_t<Parameters>... arguments) {
    const cudaLaunchConfig_t shape{.gridDim = blocks, .blockDim = threads, .stream = stream_};
    remember(reinterpret_cast<const void*>(kernel), inspect);
    check(cudaLaunchKernelEx(&shape, kernel, arguments...), "launching a kernel");
  }

  /// In any shape, on this queue's stream.
  template <class... Parameters>
  void launch_as(cudaLaunchConfig_t shape, void (*kernel)(Parameters...),
                 std::type_identity_t<Parameters>... arguments) {
    shape.stream = stream_;
    remember(reinterpret_cast<const void*>(kernel), inspect);
    check(cudaLaunchKernelEx(&shape, kernel, arguments...), "launching a kernel");
  }

  /// In clusters of so many blocks, which need compute capability 9.
  template <class... Parameters>
  void launch_clusters(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                       unsigned in_cluster, std::type_identity_t<Parameters>... arguments) {
    cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {in_cluster, 1, 1};
    const cudaLaunchConfig_t shape{.gridDim = blocks,
                                   .blockDim = threads,
                                   .stream = stream_,
                                   .attrs = &cluster,
                                   .numAttrs = 1};
    remember(reinterpret_cast<const void*>(kernel), inspect);
    check(cudaLaunchKernelEx(&shape, kernel, arguments...), "launching a kernel");
  }

  /// The most blocks of so many threads that a cluster of this kernel can have here. It is 1 unless
  /// both the GPU and the kernel's code have clusters, and may be small on a slice of MIG.
  template <class... Parameters>
  [[nodiscard]] int largest_cluster(void (*kernel)(Parameters...), dim3 threads) const {
    if (inspect(reinterpret_cast<const void*>(kernel)).attributes.ptxVersion < 90) return 1;
    const cudaLaunchConfig_t shape{.gridDim = 8, .blockDim = threads, .stream = stream_};
    int blocks = 1;
    check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &shape), "asking about clusters");
    return blocks;
  }

  /// Lets copies to that device go straight there, where the two have a link, and not through the
  /// host.
  void enable_peer_access(int other) const;

  /// For a kernel that the runtime does not know.
  void remember_compiled(const std::string& label, const KernelResources::mapped_type& resources) {
    compiled_[label] = resources;
  }

  [[nodiscard]] std::size_t index() const { return static_cast<std::size_t>(device_); }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] int attribute(cudaDeviceAttr which) const;
  [[nodiscard]] unsigned multiprocessors() const {
    return static_cast<unsigned>(attribute(cudaDevAttrMultiProcessorCount));
  }
  /// For a thread that drives several devices. `run` and `time` do it themselves.
  void make_current() const;

  void run(const Action& action) override;
  double time(const Action& action) override;
  void run_in_range(const std::string& name, const Action& action) override;
  void finish() override;
  void flush_caches() override;
  [[nodiscard]] KernelResources kernel_resources() const override;
  [[nodiscard]] std::string build_caveat() const override;

 private:
  void remember(const void* kernel, Inspection (*how)(const void*)) {
    kernels_.try_emplace(kernel, how);
  }
  std::shared_ptr<void> allocate_bytes(std::size_t bytes);
  static std::shared_ptr<void> allocate_pinned_bytes(std::size_t bytes);

  int device_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr, stop_ = nullptr;
  Buffer<uint4> eviction_buffer_;
  std::map<const void*, Inspection (*)(const void*)> kernels_;
  KernelResources compiled_;
};

}  // namespace kerngauge::cuda
