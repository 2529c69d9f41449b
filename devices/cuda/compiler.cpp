#include "devices/cuda/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "devices/cuda/driver.hpp"

namespace kerngauge::cuda {
namespace {

template <class... Arguments>
int call(void* library, const char* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(function_in(library, function))(arguments...);
}

std::string version_of(void* library) {
  int major = 0, minor = 0;
  call(library, "nvrtcVersion", &major, &minor);
  return fmt::format("{}.{}", major, minor);
}

/// That of the toolkit which built this, so that two builds compare two compilers; or else the
/// system's. Null if there is none.
void* nvrtc() {
  static void* const found = []() -> void* {
    if (std::getenv("KERNGAUGE_NO_NVRTC") != nullptr) return nullptr;
    for (const char* folder : {KERNGAUGE_NVRTC_FOLDER "/", ""}) {
      const std::string name = fmt::format("{}libnvrtc.so.{}", folder, CUDART_VERSION / 1000);
      if (void* const library = dlopen(name.c_str(), RTLD_NOW)) {
        // It would look for this only in the system's folders.
        dlopen(fmt::format("{}libnvrtc-builtins.so.{}", folder, version_of(library)).c_str(),
               RTLD_NOW);
        return library;
      }
    }
    return nullptr;
  }();
  return found;
}

/// The device's, or the newest before it that NVRTC knows.
int architecture_for(const Queue& queue) {
  const int own = (10 * queue.attribute(cudaDevAttrComputeCapabilityMajor)) +
                  queue.attribute(cudaDevAttrComputeCapabilityMinor);
  int count = 0;
  call(nvrtc(), "nvrtcGetNumSupportedArchs", &count);
  std::vector<int> known(static_cast<std::size_t>(count));
  call(nvrtc(), "nvrtcGetSupportedArchs", known.data());
  std::erase_if(known, [&](int architecture) { return architecture > own; });
  return known.empty() ? own : std::ranges::max(known);
}

const Code& compiled_once(const Queue& queue, const std::string& source) {
  static std::map<std::pair<std::string, int>, Code> compiled;
  const std::pair key(source, architecture_for(queue));
  if (const auto found = compiled.find(key); found != compiled.end()) return found->second;
  return compiled[key] = compile(queue, source);
}

}  // namespace

Code compile(const Queue& queue, const std::string& source) {
  void* program = nullptr;
  call(nvrtc(), "nvrtcCreateProgram", &program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const std::shared_ptr<void> owner(
      program, [](void* made) { call(nvrtc(), "nvrtcDestroyProgram", &made); });
  const auto fetch = [&](const std::string& getter) {
    std::size_t size = 0;
    call(nvrtc(), (getter + "Size").c_str(), program, &size);
    std::string bytes(size, '\0');
    call(nvrtc(), getter.c_str(), program, bytes.data());
    return bytes;
  };
  const std::string target = fmt::format("-arch=sm_{}", architecture_for(queue));
  const std::array options{target.c_str(), "-std=c++17", "-w"};
  if (call(nvrtc(), "nvrtcCompileProgram", program, int{options.size()}, options.data()) != 0)
    throw std::runtime_error("NVRTC refused the kernel: " + fetch("nvrtcGetProgramLog"));
  return {fetch("nvrtcGetCUBIN"), fetch("nvrtcGetPTX")};
}

std::string nvrtc_version() { return nvrtc() != nullptr ? version_of(nvrtc()) : ""; }

CompiledKernel::CompiledKernel(const Queue& queue, const Code& code, const char* name)
    : stream_(queue.stream()) {
  queue.make_current();
  CUmodule module = nullptr;
  // A GPU that is newer than NVRTC takes only the PTX.
  if (code.machine.empty() ||
      try_driver("cuModuleLoadData", &module, code.machine.data()) != CUDA_SUCCESS)
    call_driver("cuModuleLoadData", &module, code.ptx.data());
  module_ = {module, [](CUmodule loaded) { try_driver("cuModuleUnload", loaded); }};
  call_driver("cuModuleGetFunction", &function_, module, name);
}

CompiledKernel::CompiledKernel(Queue& queue, const std::string& source, const char* name,
                               const std::string& label)
    : CompiledKernel(queue, compiled_once(queue, source), name) {
  std::map<std::string, double> resources;
  for (const auto& [resource, attribute] :
       {std::pair("registers", CU_FUNC_ATTRIBUTE_NUM_REGS),
        std::pair("spill_bytes", CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
        std::pair("shared_bytes", CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)}) {
    int value = 0;
    call_driver("cuFuncGetAttribute", &value, attribute, function_);
    resources[resource] = value;
  }
  queue.remember_compiled(label, resources);
}

void CompiledKernel::launch_with(unsigned blocks, unsigned threads, void** arguments) const {
  call_driver("cuLaunchKernel", function_, blocks, 1U, 1U, threads, 1U, 1U, 0U, stream_, arguments,
              nullptr);
}

}  // namespace kerngauge::cuda
