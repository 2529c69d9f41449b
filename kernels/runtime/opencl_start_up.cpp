// What a program does once: contexts, queues and programs, and compiling.
#include "kernels/runtime/opencl_calls.hpp"
#include "kernels/runtime/salted_kernel.hpp"

namespace kerngauge::runtime {
namespace {

using registers::Word;

/// 1 if the queue can fill a buffer.
unsigned works(const cl::CommandQueue& queue) {
  cl_uint found = 0;
  const cl::Buffer buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_COPY_HOST_PTR, sizeof found,
                          &found);
  queue.enqueueFillBuffer(buffer, cl_uint{1}, 0, sizeof found);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof found, &found);
  return found;
}

Call context(opencl::Queue& queue, std::size_t /*bytes*/) {
  const auto last = place_for<cl::Context>();
  return {[=, device = queue.device()] {
            *last = cl::Context();
            *last = cl::Context(device);
          },
          {.effect = [=, device = queue.device()] {
            return works({std::exchange(*last, {}), device});
          }}};
}

Call stream(opencl::Queue& queue, std::size_t /*bytes*/) {
  const auto last = place_for<cl::CommandQueue>();
  return {[=, context = context_of(queue), device = queue.device()] {
            *last = cl::CommandQueue();
            *last = cl::CommandQueue(context, device);
          },
          {.effect = [=] { return works(std::exchange(*last, {})); }}};
}

/// Some drivers compile only at a kernel's first launch, so a program is built and run as one step.
class Builder {
 public:
  explicit Builder(opencl::Queue& queue)
      : queue_(queue),
        entries_(queue.allocate<Word>(problem_.input().size())),
        digests_(queue.allocate<Word>(registers::period)) {
    queue.copy(problem_.input(), entries_);
    queue.finish();
  }

  cl::Program from_source(Word salt) {
    salt_ = salt;
    const cl::Program program(context_of(queue_),
                              SaltedKernel::source(salt_, queue_.is_processor()));
    build_and_run(program);
    return program;
  }

  void build_and_run(const cl::Program& program) const {
    program.build("-cl-std=CL1.2 -w");
    queue_.launch(opencl::bind(program, "powers", entries_, digests_, registers::period),
                  registers::period, 1);
    queue_.finish();
  }

  [[nodiscard]] unsigned is_right() const {
    std::vector<Word> outputs(registers::period);
    queue_.copy(digests_, std::span(outputs));
    queue_.handle().enqueueFillBuffer(digests_, Word{0}, 0, std::span(outputs).size_bytes());
    queue_.finish();
    return problem_.is_right(outputs, salt_);
  }

 private:
  opencl::Queue& queue_;
  SaltedKernel problem_;
  cl::Buffer entries_, digests_;
  Word salt_ = 0;
};

Call compile(opencl::Queue& queue, std::size_t /*bytes*/) {
  const auto builder = std::make_shared<Builder>(queue);
  return {[=] { builder->from_source(next_salt()); },
          {.effect = [=] { return builder->is_right(); }}};
}

Call module(opencl::Queue& queue, std::size_t /*bytes*/) {
  const auto builder = std::make_shared<Builder>(queue);
  const auto binaries = builder->from_source(0).getInfo<CL_PROGRAM_BINARIES>();
  if (builder->is_right() == 0) throw WrongAnswer("the program to be loaded is itself wrong");
  return {[=, &queue] { builder->build_and_run({context_of(queue), {queue.device()}, binaries}); },
          {.effect = [=] { return builder->is_right(); }}};
}

}  // namespace

OpenclCalls opencl_start_up() {
  return {{"context", context}, {"stream", stream}, {"module", module}, {"compile", compile}};
}

}  // namespace kerngauge::runtime
