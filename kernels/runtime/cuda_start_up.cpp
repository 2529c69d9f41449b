// What a program does once: contexts, streams and modules, and compiling.
#include <boost/algorithm/string/replace.hpp>

#include "devices/cuda/compiler.hpp"
#include "devices/cuda/driver.hpp"
#include "kernels/runtime/cuda_calls.hpp"
#include "kernels/runtime/salted_kernel.hpp"

namespace kerngauge::runtime {
namespace {

using cuda::call_driver;
using registers::Word;

void destroy_context(CUcontext context) { cuda::try_driver("cuCtxDestroy_v2", context); }

/// The versioned names are those that every driver has.
Call context(cuda::Queue& queue, std::size_t /*bytes*/) {
  const auto last = place_for<Owner<CUcontext, destroy_context>>();
  const auto create = [=, device = static_cast<CUdevice>(queue.index())] {
    *last = nullptr;
    CUcontext made = nullptr;
    call_driver("cuCtxCreate_v2", &made, 0U, device);
    last->reset(made);
    call_driver("cuCtxPopCurrent_v2", &made);
  };
  const auto works = [=] {
    const auto owner = std::move(*last);
    CUcontext made = owner.get();
    CUdeviceptr memory = 0;
    Word found = 0;
    call_driver("cuCtxPushCurrent_v2", made);
    call_driver("cuMemAlloc_v2", &memory, sizeof found);
    call_driver("cuMemsetD32_v2", memory, 1U, std::size_t{1});
    call_driver("cuMemcpyDtoH_v2", &found, memory, sizeof found);
    call_driver("cuCtxPopCurrent_v2", &made);
    return found;
  };
  return {create, {.effect = works}};
}

Call stream(cuda::Queue& queue, std::size_t /*bytes*/) {
  const auto last = place_for<Stream>();
  const auto works = [=, memory = queue.allocate<std::uint8_t>(1), &queue]() -> unsigned {
    const Stream made = std::move(*last);
    std::uint8_t found = 0;
    queue.clear(memory);
    queue.finish();
    if (!made) return 0;
    cuda::check(cudaMemsetAsync(memory.get(), 1, 1, made.get()), "setting memory");
    wait_for(made.get());
    queue.copy(memory, std::span(&found, 1));
    queue.finish();
    return found;
  };
  return {[=] {
            *last = nullptr;
            *last = new_stream();
          },
          {.effect = works}};
}

/// What the latest call made.
struct Made {
  explicit Made(cuda::Queue& own) : queue(own) {
    if (cuda::nvrtc_version().empty())
      throw Unavailable("it needs NVRTC; install the CUDA toolkit's libnvrtc");
  }

  void compile(Word with_salt) {
    salt = with_salt;
    code = cuda::compile(queue, SaltedKernel::source(salt));
  }
  void load(const cuda::Code& from) {
    kernel.reset();
    kernel.emplace(queue, from, "powers");
  }

  /// Runs the kernel, and unloads it.
  unsigned is_right() {
    const std::optional<cuda::CompiledKernel> loaded = std::exchange(kernel, std::nullopt);
    if (!loaded) return 0;
    const SaltedKernel problem;
    const auto entries = queue.allocate<Word>(problem.input().size()),
               digests = queue.allocate<Word>(registers::period);
    std::vector<Word> outputs(digests.size());
    queue.copy(problem.input(), entries);
    loaded->launch(registers::period, 1, entries.get(), digests.get(), registers::period);
    queue.copy(digests, std::span(outputs));
    queue.finish();
    return problem.is_right(outputs, salt);
  }

  cuda::Queue& queue;
  Word salt = 0;
  cuda::Code code;
  std::optional<cuda::CompiledKernel> kernel;
};

Call module(cuda::Queue& queue, std::size_t /*bytes*/) {
  const auto made = std::make_shared<Made>(queue);
  made->compile(0);
  return {[=] { made->load(made->code); }, {.effect = [=] { return made->is_right(); }}};
}

Call compile(cuda::Queue& queue, std::size_t /*bytes*/) {
  const auto made = std::make_shared<Made>(queue);
  return {[=] { made->compile(next_salt()); }, {.effect = [=] {
            made->load(std::exchange(made->code, {}));
            return made->is_right();
          }}};
}

Call compile_ptx(cuda::Queue& queue, std::size_t /*bytes*/) {
  const auto made = std::make_shared<Made>(queue);
  made->compile(next_salt());
  made->code.machine.clear();
  return {[=] { made->load(made->code); },
          {.effect = [=] { return made->is_right(); },
           .pause =
               [=] {
                 const Word before = std::exchange(made->salt, next_salt());
                 boost::replace_all(made->code.ptx, std::to_string(before),
                                    std::to_string(made->salt));
               },
           .burst = 1}};
}

}  // namespace

CudaCalls cuda_start_up() {
  return {{"context", context},
          {"stream", stream},
          {"module", module},
          {"compile", compile},
          {"compile_ptx", compile_ptx}};
}

}  // namespace kerngauge::runtime
