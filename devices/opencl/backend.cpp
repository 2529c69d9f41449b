#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "devices/opencl/queue.hpp"

namespace kerngauge::opencl {
namespace {

bool is_gpu(const cl::Device& device) {
  return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
}

std::string platform_name(const cl::Device& device) {
  return cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
}

std::vector<cl::Platform> platforms() {
  cl_uint count = 0;
  std::vector<cl::Platform> found;
  // A loader with no driver behind it answers with an error.
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) cl::Platform::get(&found);
  return found;
}

/// GPUs first, then by name, since the loader's own order changes with the files it finds.
std::vector<cl::Device> sorted_devices() {
  std::vector<cl::Device> found;
  for (const cl::Platform& platform : platforms()) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    found.insert(found.end(), devices.begin(), devices.end());
  }
  std::ranges::stable_sort(found, {}, [](const cl::Device& device) {
    return std::tuple(!is_gpu(device), platform_name(device), device.getInfo<CL_DEVICE_NAME>());
  });
  return found;
}

/// Empty if the driver does not say.
std::string location_of(const cl::Device& device) {
  if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) return processor_location;
  constexpr cl_device_info pci_bus_info = 0x410F;  // Of cl_khr_pci_bus_info.
  std::array<cl_uint, 4> place{};
  if (clGetDeviceInfo(device(), pci_bus_info, sizeof place, place.data(), nullptr) != CL_SUCCESS) {
    // AMD's has a type, which is 1 for PCIe, and ends with bus, device and function. It has no
    // domain.
    constexpr cl_device_info amd_topology = 0x4037;
    std::array<cl_uchar, 24> bytes{};
    clGetDeviceInfo(device(), amd_topology, sizeof bytes, bytes.data(), nullptr);
    if (bytes[0] != 1) return "";
    place = {0, bytes[21], bytes[22], bytes[23]};
  }
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", place[0], place[1], place[2], place[3]);
}

/// On ROCm, a device's name is only its instruction set. Empty for other drivers.
std::string amd_board_name(const cl::Device& device) {
  if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) return "";
  constexpr cl_device_info board_name = 0x4038;
  std::array<char, 256> text{};
  clGetDeviceInfo(device(), board_name, text.size() - 1, text.data(), nullptr);
  return text.data();
}

/// PoCL offers no device unless it can write its cache of kernels.
std::string why_no_device() {
  std::vector<std::string> names;
  for (const cl::Platform& platform : platforms())
    names.push_back(platform.getInfo<CL_PLATFORM_NAME>());
  if (std::ranges::count(names, "Portable Computing Language") > 0) {
    return "PoCL offers no device, as when it cannot write its cache in the home folder; set "
           "POCL_CACHE_DIR to a folder that can be written";
  }
  return "no OpenCL driver has a device; install your GPU's, or pocl-opencl-icd for the processor";
}

/// NVIDIA's OpenCL tells only of its first-level caches, but the driver behind it knows.
std::size_t nvidia_second_level(const std::string& location) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto call = []<class... Arguments>(const char* function, Arguments... arguments) {
    void* const address = driver != nullptr ? dlsym(driver, function) : nullptr;
    return address != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
  };
  constexpr int second_level_bytes = 38;
  int device = 0, bytes = 0;
  const bool known = call("cuInit", 0U) &&
                     call("cuDeviceGetByPCIBusId", &device, location.c_str()) &&
                     call("cuDeviceGetAttribute", &bytes, second_level_bytes, device);
  return known ? static_cast<std::size_t>(bytes) : 0;
}

/// OpenCL tells of the last level alone.
std::vector<Cache> caches_of(const cl::Device& handle) {
  const std::size_t bytes = is_nvidia(handle) ? nvidia_second_level(location_of(handle))
                                              : handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>();
  // Some GPUs' drivers give a first level's size.
  if (bytes < 1U << 20U) return {};
  return {{is_gpu(handle) ? "l2" : "l3", static_cast<double>(bytes)}};
}

Device describe_device(const cl::Device& handle, std::size_t index) {
  const std::string units = std::to_string(handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  Device device{
      .name = fmt::format("opencl:{}", index),
      .model = handle.getInfo<CL_DEVICE_NAME>(),
      .hardware = is_gpu(handle) ? "" : units + " compute units",
      .location = location_of(handle),
      .is_gpu = is_gpu(handle),
      .memory = static_cast<double>(handle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      .largest_buffer = static_cast<double>(handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      .multiprocessors = static_cast<int>(handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      .caches = caches_of(handle),
      .facts = {{"platform", platform_name(handle)},
                {"platform_version",
                 cl::Platform(handle.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_VERSION>()},
                {"driver", handle.getInfo<CL_DRIVER_VERSION>()},
                {"compute_units", units}}};
  if (const std::string board = amd_board_name(handle); is_gpu(handle) && !board.empty())
    device.facts["instruction_set"] = std::exchange(device.model, board);
  if (!has_f64(handle)) device.lacks["f64"] = "the driver has no cl_khr_fp64";
  if (!has_f16(handle)) device.lacks["f16"] = "the driver has no cl_khr_fp16";
  return device;
}

std::vector<Device> devices() {
  std::vector<Device> found;
  try {
    for (const cl::Device& handle : sorted_devices()) {
      found.push_back(describe_device(handle, found.size()));
    }
    if (found.empty()) throw Unavailable(why_no_device());
  } catch (const cl::Error& error) {
    throw Unavailable(describe(error));
  }
  return found;
}

std::unique_ptr<kerngauge::Queue> open(std::size_t index, unsigned /*threads*/) {
  // Never destroyed: at exit, a driver may already be gone.
  static auto* const contexts = new std::map<std::size_t, Context>;
  try {
    auto found = contexts->find(index);
    if (found == contexts->end())
      found = contexts->try_emplace(index, sorted_devices().at(index), index).first;
    return std::make_unique<Queue>(found->second);
  } catch (const cl::Error& error) {
    throw std::runtime_error(describe(error));
  }
}

const bool added = add_backend({.name = Queue::backend,
                                .devices = devices,
                                .open = open,
                                .uncached_environment = {{"CUDA_CACHE_DISABLE", "1"},
                                                         {"POCL_KERNEL_CACHE", "0"},
                                                         {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
                                                         {"NEO_CACHE_PERSISTENT", "0"},
                                                         {"AMD_COMGR_CACHE", "0"},
                                                         {"MESA_SHADER_CACHE_DISABLE", "true"}}});

}  // namespace
}  // namespace kerngauge::opencl
