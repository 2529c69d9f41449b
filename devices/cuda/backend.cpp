#include <fmt/format.h>

#include <sstream>

#include "devices/cuda/queue.hpp"

namespace kerngauge::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "asking the driver");
  return version;
}

int device_count() {
  if (driver_version() == 0) {
    throw Unavailable("no NVIDIA driver is installed; for an NVIDIA GPU, install nvidia-driver");
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw Unavailable(fmt::format(
        "this build's CUDA runtime, {}, is too new for the driver, which supports up to {}; update "
        "the driver or use an older toolkit",
        version_text(CUDART_VERSION), version_text(driver_version())));
  }
  if (status != cudaSuccess) {
    throw Unavailable(
        fmt::format("{}; check nvidia-smi and CUDA_VISIBLE_DEVICES", cudaGetErrorString(status)));
  }
  return count;
}

/// Machine code runs on its own major version, from its minor one up. Otherwise the driver
/// compiles.
std::string origin_of_code(const cudaDeviceProp& device) {
  const char* const forced = std::getenv("CUDA_FORCE_PTX_JIT");
  std::istringstream built(forced != nullptr && *forced == '1' ? "" : KERNGAUGE_CUDA_ARCHITECTURES);
  for (std::string entry; built >> entry;) {
    const long number = std::strtol(entry.c_str(), nullptr, 10);
    const bool fits = number == 0 || (number / 10 == device.major && number % 10 <= device.minor);
    if (fits && !entry.ends_with("-virtual")) return "compiled ahead";
  }
  return "compiled from PTX";
}

/// The variables that change what calls, libraries and kernels cost.
std::string settings() {
  std::string text;
  for (const char* name : {"CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_FORCE_PTX_JIT",
                           "CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING", "KERNGAUGE_NO_MMA",
                           "KERNGAUGE_NO_NVRTC", "KERNGAUGE_NO_WGMMA", "NVIDIA_TF32_OVERRIDE"}) {
    if (const char* const value = std::getenv(name))
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text.empty() ? "none" : text;
}

Device describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "asking the device");
  const auto memory = static_cast<double>(properties.totalGlobalMem);
  return {
      .name = fmt::format("cuda:{}", index),
      .model = static_cast<const char*>(properties.name),
      .location = fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID,
                              properties.pciDeviceID),
      .is_gpu = true,
      .memory = memory,
      .largest_buffer = memory,
      .multiprocessors = properties.multiProcessorCount,
      .caches = {{"l2", static_cast<double>(properties.l2CacheSize)}},
      .facts = {{"compute_capability", fmt::format("{}.{}", properties.major, properties.minor)},
                {"multiprocessors", std::to_string(properties.multiProcessorCount)},
                {"cuda_driver", version_text(driver_version())},
                {"cuda_runtime", version_text(CUDART_VERSION)},
                {"nvcc", KERNGAUGE_NVCC_VERSION},
                {"architectures", KERNGAUGE_CUDA_ARCHITECTURES},
                {"code", origin_of_code(properties)},
                {"variables", settings()}}};
}

std::vector<Device> devices() {
  std::vector<Device> found;
  const int count = device_count();
  found.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) found.push_back(describe(index));
  return found;
}

std::unique_ptr<kerngauge::Queue> open(std::size_t index, unsigned /*threads*/) {
  return std::make_unique<Queue>(static_cast<int>(index));
}

const bool added = add_backend({.name = Queue::backend,
                                .devices = devices,
                                .open = open,
                                .uncached_environment = {{"CUDA_CACHE_DISABLE", "1"}}});

}  // namespace
}  // namespace kerngauge::cuda
