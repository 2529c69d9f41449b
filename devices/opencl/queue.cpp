#include "devices/opencl/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace kerngauge::opencl {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

// Reading leaves no dirty lines. The test is never true of poison, but it keeps the load.
constexpr std::string_view eviction_source = R"(
kernel void evict(global uint4* buffer) {
  if (buffer[get_global_id(0)].x == 0) buffer[0].y = 0;
})";

/// Those of the queue whose first `run`, which is the set-up, this thread is in.
thread_local std::vector<cl::Memory>* kept_in_set_up = nullptr;

void with_clear_errors(const Action& action) {
  try {
    action();
  } catch (const cl::Error& error) {
    throw std::runtime_error(describe(error));
  }
}

}  // namespace

std::string describe(const cl::Error& error) {
  const bool memory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                      error.err() == CL_OUT_OF_HOST_MEMORY || error.err() == CL_INVALID_BUFFER_SIZE;
  return fmt::format("OpenCL, {}: error {}{}", error.what(), error.err(),
                     memory ? " (out of memory)" : "");
}

bool has_f64(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
}

bool has_f16(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp16") != std::string::npos;
}

bool is_nvidia(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos;
}

void keep_alive(const cl::Memory& memory) {
  if (kept_in_set_up != nullptr) kept_in_set_up->push_back(memory);
}

Queue::Queue(Context& context)
    : context_(context), handle_(context.handle, context.device, CL_QUEUE_PROFILING_ENABLE) {}

cl::Buffer Queue::allocate_bytes(std::size_t bytes) {
  const std::size_t padded = round_up(bytes, sizeof(cl_uint));
  cl::Buffer buffer(context_.handle, CL_MEM_READ_WRITE, padded);
  handle_.enqueueFillBuffer(buffer, cl_uint{poison_in_use()} * 0x01010101U, 0, padded);
  keep_alive(buffer);
  return buffer;
}

std::shared_ptr<void> Queue::allocate_pinned(std::size_t bytes) {
  const cl::Buffer buffer(context_.handle, CL_MEM_ALLOC_HOST_PTR, bytes);
  void* const mapped =
      handle_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  std::fill_n(static_cast<unsigned char*>(mapped), bytes, poison_in_use().load());
  return {mapped, [buffer, queue = handle_](void* address) {
            clEnqueueUnmapMemObject(queue(), buffer(), address, 0, nullptr, nullptr);
            clFinish(queue());
          }};
}

cl::Program Queue::build(std::string_view source, const std::string& options) {
  const std::pair key{std::string(source), options};
  if (const auto found = context_.programs.find(key); found != context_.programs.end()) {
    return found->second;
  }
  const cl::Program program(context_.handle, key.first);
  try {
    program.build(("-cl-std=CL1.2 -w " + options).c_str());
  } catch (const cl::Error&) {
    throw std::runtime_error("the OpenCL compiler refused the kernel: " +
                             program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device()));
  }
  return context_.programs[key] = program;
}

std::size_t Queue::group_size(const cl::Kernel& kernel, std::size_t wanted) const {
  return std::bit_floor(std::min({wanted, device().getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0),
                                  kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device())}));
}

std::size_t Queue::largest_group() const {
  return std::min(device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                  device().getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
}

bool Queue::can_launch(const cl::Kernel& kernel, std::size_t group) const {
  return group <= kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device());
}

void Queue::launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local) {
  handle_.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
  throttle();
}

// Some drivers take commands without limit, and a long batch would fill the host's memory.
void Queue::throttle() {
  constexpr unsigned most_pending = 8192;
  if (++enqueued_ % most_pending == 0) finish();
}

void Queue::adopt(cl::CommandQueue other) {
  finish();
  handle_ = std::move(other);
}

bool Queue::is_processor() const {
  // So that a simulator, which claims to be both, can run the shapes that a GPU gets.
  if (std::getenv("KERNGAUGE_GPU_SHAPES") != nullptr) return false;
  return (device().getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

std::string Queue::nvidia_options(int threads) const {
  if (!is_nvidia()) return "";
  constexpr cl_device_info capability_major = 0x4000, capability_minor = 0x4001;
  cl_uint major = 0, minor = 0;
  device().getInfo(capability_major, &major);
  device().getInfo(capability_minor, &minor);
  // Each quarter of a multiprocessor has whole warps, and gives them registers in eights.
  const int registers = 512 / ((threads + 127) / 128) / 8 * 8;
  return fmt::format("-DNVIDIA={} -cl-nv-maxrregcount={}", (10 * major) + minor,
                     std::min(registers, 255));
}

std::size_t Queue::compute_units() const { return device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(); }

std::size_t Queue::beyond_caches() const {
  // NVIDIA's driver reports its first-level caches here, so a GPU's figure is no guide.
  const std::size_t cache = device().getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>();
  const std::size_t wanted =
      is_processor() ? std::clamp(2 * cache, 32 * mebibyte, 256 * mebibyte) : 1024 * mebibyte;
  const std::size_t allowed = std::min(device().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                                       device().getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / 8);
  return std::min(wanted, allowed) / mebibyte * mebibyte;
}

void Queue::run(const Action& action) {
  if (!std::exchange(is_set_up_, true)) kept_in_set_up = &kept_;
  const std::shared_ptr<void> at_the_end(nullptr, [](void*) { kept_in_set_up = nullptr; });
  with_clear_errors([&] {
    action();
    finish();
  });
}

double Queue::time(const Action& action) {
  double nanoseconds = 0;
  with_clear_errors([&] {
    cl::Event start, stop;
    handle_.enqueueMarkerWithWaitList(nullptr, &start);
    action();
    handle_.enqueueMarkerWithWaitList(nullptr, &stop);
    finish();
    // Signed, since a driver may stamp the two in the wrong order.
    nanoseconds = static_cast<double>(
        static_cast<cl_long>(stop.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                             start.getProfilingInfo<CL_PROFILING_COMMAND_END>()));
  });
  return nanoseconds / 1e9;
}

void Queue::flush_caches() {
  with_clear_errors([&] {
    if (evict_() == nullptr) {
      eviction_buffer_ = allocate_bytes(beyond_caches());
      evict_ = bind(build(eviction_source, ""), "evict", eviction_buffer_);
    }
    launch(evict_, beyond_caches() / sizeof(cl_uint4));
  });
}

}  // namespace kerngauge::opencl
