// CUDA's cases of `runtime`, with a file for each area.
#pragma once

#include "devices/cuda/queue.hpp"
#include "kernels/runtime/runtime.hpp"

namespace kerngauge::runtime {

using CudaCalls = Calls<cuda::Queue>;

CudaCalls cuda_launching();
CudaCalls cuda_memory();
CudaCalls cuda_copies();
CudaCalls cuda_start_up();

template <auto release>
struct Releaser {
  void operator()(auto handle) const { release(handle); }
};

/// Owns a stream, an event or the like. Unlike a shared_ptr, it costs the call nothing.
template <class Handle, auto release>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

/// Gives the handle that a function of the runtime stores through its first parameter.
template <auto release, class Handle, class... Parameters>
Owner<Handle, release> made_by(const char* action, cudaError_t (*make)(Handle*, Parameters...),
                               std::type_identity_t<Parameters>... arguments) {
  Handle handle = nullptr;
  cuda::check(make(&handle, arguments...), action);
  return Owner<Handle, release>(handle);
}

using Stream = Owner<cudaStream_t, cudaStreamDestroy>;

inline Stream new_stream() {
  return made_by<cudaStreamDestroy>("creating a stream", cudaStreamCreateWithFlags,
                                    cudaStreamNonBlocking);
}

inline void wait_for(cudaStream_t stream) {
  cuda::check(cudaStreamSynchronize(stream), "waiting for a stream");
}

/// These take memory anywhere, and wait for their copies.
void store_pattern(cuda::Queue& queue, void* memory, std::size_t bytes);
/// Counts the bytes that have the pattern, and poisons them all.
std::size_t take_pattern(cuda::Queue& queue, void* memory, std::size_t bytes);

}  // namespace kerngauge::runtime
