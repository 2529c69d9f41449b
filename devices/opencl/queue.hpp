// An in-order OpenCL command queue, timed by profiling events.
#pragma once

#include <CL/opencl.hpp>
#include <iterator>
#include <string_view>

#include "devices/variant.hpp"

namespace kerngauge::opencl {

/// The bindings' own message is only the name of the call that failed.
std::string describe(const cl::Error& error);

bool has_f64(const cl::Device& device);
bool has_f16(const cl::Device& device);
bool is_nvidia(const cl::Device& device);

/// What all queues on a device share within a process.
struct Context {
  Context(const cl::Device& chosen, std::size_t place)
      : index(place), device(chosen), handle(chosen) {}

  std::size_t index;
  cl::Device device;
  cl::Context handle;
  std::map<std::pair<std::string, std::string>, cl::Program> programs;  ///< By source and options.
};

/// OpenCL lets a buffer go while a kernel is bound to it. So during a variant's set-up, this keeps
/// it for as long as the queue lives. At other times it does nothing.
void keep_alive(const cl::Memory& memory);

/// Sets a kernel's arguments, from the first.
inline cl::Kernel bind(const cl::Program& program, const char* name, const auto&... arguments) {
  cl::Kernel kernel(program, name);
  [[maybe_unused]] cl_uint index = 0;
  [[maybe_unused]] const auto set = [&]<class T>(const T& argument) {
    if constexpr (std::is_base_of_v<cl::Memory, T>) keep_alive(argument);
    kernel.setArg(index++, argument);
  };
  (set(arguments), ...);
  return kernel;
}

class Queue final : public kerngauge::Queue {
 public:
  static constexpr const char* backend = "opencl";

  explicit Queue(Context& context);

  template <class T>
  cl::Buffer allocate(std::size_t count) {
    return allocate_bytes(count * sizeof(T));
  }
  /// Host memory that the driver has pinned, and keeps mapped while the pointer lives.
  std::shared_ptr<void> allocate_pinned(std::size_t bytes);

  /// The host's side is any contiguous range.
  void copy(const auto& from, const cl::Buffer& to) {
    handle_.enqueueWriteBuffer(to, CL_FALSE, 0, std::span(from).size_bytes(), std::data(from));
    throttle();
  }
  template <class Element>
  void copy(const cl::Buffer& from, std::span<Element> to) {
    handle_.enqueueReadBuffer(from, CL_FALSE, 0, to.size_bytes(), to.data());
    throttle();
  }

  /// Compiles OpenCL C 1.2, once in each process. A failure throws with the compiler's log.
  cl::Program build(std::string_view source, const std::string& options);
  /// The largest work-group, up to `wanted` and a power of two, that the device allows.
  [[nodiscard]] std::size_t group_size(const cl::Kernel& kernel, std::size_t wanted) const;
  [[nodiscard]] std::size_t largest_group() const;
  /// A kernel's own limit may be lower than the device's, and shows only once it is compiled.
  [[nodiscard]] bool can_launch(const cl::Kernel& kernel, std::size_t group) const;
  void launch(const cl::Kernel& kernel, const cl::NDRange& global,
              const cl::NDRange& local = cl::NullRange);

  [[nodiscard]] const cl::Device& device() const { return context_.device; }
  [[nodiscard]] std::size_t index() const { return context_.index; }
  [[nodiscard]] bool is_processor() const;
  /// Its compiler takes PTX in `asm` statements.
  [[nodiscard]] bool is_nvidia() const { return opencl::is_nvidia(device()); }
  /// There, options that define NVIDIA as the compute capability times ten, and that leave
  /// registers for so many threads on a multiprocessor. Elsewhere none.
  [[nodiscard]] std::string nvidia_options(int threads) const;
  [[nodiscard]] std::size_t compute_units() const;
  /// A size in bytes that leaves the caches behind and that the device can allocate twice.
  [[nodiscard]] std::size_t beyond_caches() const;
  [[nodiscard]] const cl::CommandQueue& handle() const { return handle_; }

  /// Goes on with a library's queue, which must be on this device and have profiling on.
  void adopt(cl::CommandQueue other);

  void run(const Action& action) override;
  double time(const Action& action) override;
  void finish() override { handle_.finish(); }
  void flush_caches() override;

 private:
  cl::Buffer allocate_bytes(std::size_t bytes);
  void throttle();

  Context& context_;
  cl::CommandQueue handle_;
  bool is_set_up_ = false;
  std::vector<cl::Memory> kept_;
  unsigned enqueued_ = 0;
  cl::Buffer eviction_buffer_;
  cl::Kernel evict_;
};

}  // namespace kerngauge::opencl
