// `held` on CUDA. It is compiled ahead, so that it shows what nvcc and its options do.
#include "devices/cuda/queue.hpp"
#include "kernels/registers/registers.hpp"

namespace kerngauge::registers {
namespace {

#include "kernels/gpu/dialect.cl"
#define ORDER static_cast<int>(order)
#define PRODUCTS products
#define PERIOD period
#define SALT 0U
#define UNROLL_PRODUCTS _Pragma("unroll 1")
#include "kernels/registers/powers.cl"

Steps held(Job<Registers> job, cuda::Queue& queue) {
  constexpr unsigned threads = 128;
  const std::size_t count = job.problem.matrices;
  const auto entries = queue.allocate<Word>(job.input.size()),
             digests = queue.allocate<Word>(count);
  return {.upload = [=, &queue] { queue.copy(job.input, entries); },
          .launch =
              [=, &queue] {
                queue.launch(powers, static_cast<unsigned>(divide_up(count, threads)), threads,
                             entries.get(), digests.get(), static_cast<Word>(count));
              },
          .download = [=, &queue] { queue.copy(digests, job.output); }};
}

const bool added = add_variant("held", held);

}  // namespace
}  // namespace kerngauge::registers
