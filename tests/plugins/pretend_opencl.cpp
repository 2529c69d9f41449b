// A test double. Preloaded, it gives the real OpenCL driver a trait of another, by PRETEND_OPENCL:
//   early_markers  a marker is stamped before earlier work has ended, as by Intel's driver
//   rocm           a GPU whose name is its instruction set, with AMD's queries for the rest
//   small_groups   every kernel takes work-groups of 64 at most, though the device takes more
//   no_launches    a launch returns at once, and nothing runs
//   short_copies   a copy that does not block leaves out its last byte
//   stale_programs every program is built from the first source that the process gave
// Whatever the trait, it fails a launch that uses a buffer that has been let go.
#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

constexpr std::size_t small_group = 64;

bool has_trait(const std::string& trait) {
  const char* const chosen = std::getenv("PRETEND_OPENCL");
  return chosen != nullptr && chosen == trait;
}

cl_int answer(const auto& value, std::size_t room, void* to, std::size_t* size) {
  if (size != nullptr) *size = sizeof value;
  if (to != nullptr && room >= sizeof value) std::memcpy(to, &value, sizeof value);
  return CL_SUCCESS;
}

thread_local std::map<cl_event, std::int64_t> stamps;  // Of when each marker was enqueued.

struct Buffers {
  std::mutex mutex;
  std::map<cl_mem, int> references;
  std::map<cl_kernel, std::map<cl_uint, cl_mem>> bound;
};

Buffers& buffers() {
  static auto* const all = new Buffers;  // Buffers are still released at exit.
  return *all;
}

void count(cl_mem buffer, int change) {
  const std::scoped_lock lock(buffers().mutex);
  buffers().references[buffer] += change;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* list,
                                   cl_event* event) {
  const cl_int status = REAL(clEnqueueMarkerWithWaitList)(queue, waits, list, event);
  stamps[*event] =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
  return status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, std::size_t room, void* to,
                               std::size_t* size) {
  if (has_trait("early_markers")) return answer(stamps.at(event), room, to, size);
  return REAL(clGetEventProfilingInfo)(event, what, room, to, size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, std::size_t room, void* to,
                       std::size_t* size) {
  if (has_trait("rocm")) {
    if (what == CL_DEVICE_TYPE) return answer(cl_device_type{CL_DEVICE_TYPE_GPU}, room, to, size);
    if (what == CL_DEVICE_NAME) return answer("gfx1100", room, to, size);
    if (what == 0x4038) return answer("Radeon RX 7900 XTX", room, to, size);
    std::array<cl_uchar, 24> topology{1};
    topology[21] = 0xC3;
    if (what == 0x4037) return answer(topology, room, to, size);
    if (what == 0x410F) return CL_INVALID_VALUE;
  }
  return REAL(clGetDeviceInfo)(device, what, room, to, size);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, std::size_t room, void* to,
                                std::size_t* size) {
  if (has_trait("small_groups") && what == CL_KERNEL_WORK_GROUP_SIZE)
    return answer(small_group, room, to, size);
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, to, size);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                            std::size_t offset, std::size_t size, const void* from, cl_uint waits,
                            const cl_event* list, cl_event* event) {
  if (has_trait("short_copies") && blocks == CL_FALSE) --size;
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, from, waits, list, event);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const std::size_t* lengths, cl_int* status) {
  if (!has_trait("stale_programs"))
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
  static const std::string first(*texts, *lengths);
  const char* text = first.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                      cl_int* status) {
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, status);
  clRetainMemObject(buffer);  // The driver's own count never reaches 0, so no address comes twice.
  return buffer;
}

cl_int clRetainMemObject(cl_mem buffer) {
  count(buffer, 1);
  return REAL(clRetainMemObject)(buffer);
}

cl_int clReleaseMemObject(cl_mem buffer) {
  count(buffer, -1);
  return REAL(clReleaseMemObject)(buffer);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  const std::scoped_lock lock(buffers().mutex);
  cl_mem buffer =
      size == sizeof(cl_mem) && value != nullptr ? *static_cast<const cl_mem*>(value) : nullptr;
  if (index == 0) buffers().bound.erase(kernel);
  if (buffers().references.contains(buffer)) buffers().bound[kernel][index] = buffer;
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint waits, const cl_event* list,
                              cl_event* event) {
  if (has_trait("small_groups") && local != nullptr && local[0] > small_group)
    return CL_INVALID_WORK_GROUP_SIZE;
  if (has_trait("no_launches")) return clEnqueueBarrierWithWaitList(queue, waits, list, event);
  const std::scoped_lock lock(buffers().mutex);
  for (const auto& [index, buffer] : buffers().bound[kernel]) {
    if (buffers().references[buffer] == 0) return CL_INVALID_MEM_OBJECT;
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, waits, list,
                                      event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
