// Kernels that are compiled at run time. NVRTC is loaded only then, so the module runs without it.
#pragma once

#include "devices/cuda/queue.hpp"

namespace kerngauge::cuda {

/// Such as "13.0", or empty where NVRTC is not installed.
std::string nvrtc_version();

struct Code {
  std::string machine, ptx;
};

/// For the queue's device. A failure throws with the compiler's log.
Code compile(const Queue& queue, const std::string& source);

class CompiledKernel {
 public:
  /// `name` is that of an `extern "C"` kernel. With no machine code, the driver compiles the PTX.
  CompiledKernel(const Queue& queue, const Code& code, const char* name);
  /// Compiles the source once in each process. `label` is what results call the kernel.
  CompiledKernel(Queue& queue, const std::string& source, const char* name,
                 const std::string& label);

  void launch(unsigned blocks, unsigned threads, auto... arguments) const {
    std::array<void*, sizeof...(arguments)> addresses{static_cast<void*>(&arguments)...};
    launch_with(blocks, threads, addresses.data());
  }

 private:
  void launch_with(unsigned blocks, unsigned threads, void** arguments) const;

  cudaStream_t stream_;
  std::shared_ptr<void> module_;
  void* function_ = nullptr;
};

}  // namespace kerngauge::cuda
