// `api` on CUDA.
#include "kernels/runtime/cuda_calls.hpp"

namespace kerngauge::runtime {
namespace {

template <class P>
Steps api(Job<P> job, cuda::Queue& queue) {
  CudaCalls calls = cuda_launching();
  for (const auto area : {cuda_memory, cuda_copies, cuda_start_up}) calls.merge(area());
  return calls.at(job.problem.what)(queue, job.problem.bytes).steps(job.output);
}

const bool added = add_variant("api", api<Runtime>, api<CudaRuntime>);

}  // namespace

void store_pattern(cuda::Queue& queue, void* memory, std::size_t bytes) {
  std::vector<std::byte> pattern(bytes);
  fill_with_pattern(pattern);
  queue.copy_bytes(pattern.data(), memory, bytes);
  queue.finish();
}

std::size_t take_pattern(cuda::Queue& queue, void* memory, std::size_t bytes) {
  std::vector<std::byte> found(bytes);
  queue.copy_bytes(memory, found.data(), bytes);
  queue.finish();
  const std::size_t right = take_pattern(found);
  queue.copy_bytes(found.data(), memory, bytes);
  queue.finish();
  return right;
}

}  // namespace kerngauge::runtime
