// Builds opencl.cl for the device, and sizes `peak` from the device's limits.
#include <fmt/format.h>

#include <algorithm>

#include "devices/opencl/queue.hpp"
#include "kernels/peak/opencl.cl.hpp"
#include "kernels/peak/peak.hpp"

namespace kerngauge::peak {
namespace {

/// A processor's chains must be whole vectors, and a GPU's half precision comes in pairs.
std::size_t words_per_item(What what, const opencl::Queue& queue) {
  if (!queue.is_processor()) return 2;
  const std::size_t floats = queue.device().getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
  return std::clamp<std::size_t>(what == What::f64 ? floats / 2 : floats, 2, 16);
}

cl::Program build(What what, opencl::Queue& queue) {
  const char* types = "-DNUMBER=uint -DTOTAL=uint";
  if (what == What::f16) types = "-DNUMBER=half -DTOTAL=float";
  if (what == What::f32) types = "-DNUMBER=float -DTOTAL=float";
  if (what == What::f64) types = "-DNUMBER=double -DTOTAL=double";
  return queue.build(opencl_source,
                     fmt::format("{} -DWIDTH={} -DPERIOD={} -DCHAINS={} -DSTEPS={}", types,
                                 words_per_item(what, queue), period, chains, steps));
}

Steps filling(const Job<Peak>& job, opencl::Queue& queue, const cl::Buffer& words,
              std::size_t count, Action launch) {
  const auto download = [=, &queue] {
    std::vector<Word> piece;
    summarise(job, count, [&](std::size_t first, std::size_t length) {
      piece.resize(length);
      queue.handle().enqueueReadBuffer(words, CL_TRUE, first * sizeof(Word), length * sizeof(Word),
                                       piece.data());
      return std::span<const Word>(piece);
    });
  };
  return {
      .launch = std::move(launch), .download = download, .cost = cost_of(job.problem.what, count)};
}

Steps arithmetic(const Job<Peak>& job, opencl::Queue& queue) {
  const What what = job.problem.what;
  const std::size_t items = queue.compute_units() * (queue.is_processor() ? 1024 : 12288);
  const std::size_t count = items * words_per_item(what, queue);
  const cl::Buffer words = queue.allocate<Word>(count);
  std::pair<Word, Word> constants{1, 1};
  if (what == What::i32) constants = {lcg_multiplier, lcg_increment};
  if (what == What::i8) constants = {activation_stride, weight_stride};
  const cl::Kernel kernel =
      opencl::bind(build(what, queue), what == What::i8 ? "dot_products" : "multiply_add", words,
                   constants.first, constants.second);
  const std::size_t group = queue.group_size(kernel, queue.is_processor() ? 8 : 256);
  return filling(job, queue, words, count, [=, &queue] { queue.launch(kernel, items, group); });
}

cl::Kernel pattern_kernel(const cl::Buffer& words, opencl::Queue& queue) {
  return opencl::bind(build(What::copy, queue), "store_pattern", words, weight_stride);
}

cl::Buffer patterned(std::size_t count, opencl::Queue& queue) {
  cl::Buffer words = queue.allocate<Word>(count);
  queue.launch(pattern_kernel(words, queue), count);
  return words;
}

Steps copy(const Job<Peak>& job, opencl::Queue& queue) {
  const std::size_t count = queue.beyond_caches() / sizeof(Word);
  const cl::Buffer from = patterned(count, queue);
  const cl::Buffer to = queue.allocate<Word>(count);
  const cl::Kernel kernel = opencl::bind(build(What::copy, queue), "copy", from, to);
  const std::size_t group = queue.group_size(kernel, 256);
  // A kernel does not keep its arguments alive.
  return filling(job, queue, to, count, [=, &queue] { queue.launch(kernel, count / 4, group); });
}

Steps triad(const Job<Peak>& job, opencl::Queue& queue) {
  const Triad size =
      triad_for(job.problem.what, device_of(queue), 1, std::size_t{4} * 256,
                queue.beyond_caches() / sizeof(Word), queue.is_processor() ? 1e8 : 1e9);
  const cl::Buffer one = queue.allocate<Word>(size.words), other = queue.allocate<Word>(size.words),
                   sums = queue.allocate<Word>(size.words);
  const cl::Program program = build(What::copy, queue);
  queue.launch(opencl::bind(program, "store_summands", one, other, weight_stride), size.words);
  const cl::Kernel kernel = opencl::bind(program, "add_arrays", one, other, sums);
  const std::size_t group = queue.group_size(kernel, 256);
  Steps steps = filling(job, queue, sums, size.words, [=, &queue] {
    queue.launch(kernel, {size.words / 4, size.repeats}, {group, 1});
  });
  steps.cost = cost_of(job.problem.what, size.words, size.repeats);
  return steps;
}

Steps transfer(const Job<Peak>& job, opencl::Queue& queue) {
  const std::size_t count = std::min(queue.beyond_caches(), std::size_t{128} << 20U) / sizeof(Word);
  const auto pinned = std::static_pointer_cast<Word>(queue.allocate_pinned(count * sizeof(Word)));
  const auto on_host = [pinned, count] { return std::span(pinned.get(), count); };
  if (job.problem.what == What::upload) {
    fill_with_pattern(on_host());
    const cl::Buffer to = queue.allocate<Word>(count);
    return filling(job, queue, to, count, [=, &queue] { queue.copy(on_host(), to); });
  }
  const FetchWords fetch = [=, &queue](std::size_t first, std::size_t length) {
    queue.finish();
    return on_host().subspan(first, length);
  };
  return {.launch = [=, &queue, from = patterned(count, queue)] { queue.copy(from, on_host()); },
          .download = [=] { summarise(job, count, fetch); },
          .cost = cost_of(What::download, count)};
}

Steps tuned(Job<Peak> job, opencl::Queue& queue) {
  if (job.problem.what <= What::i8) return arithmetic(job, queue);
  if (job.problem.what == What::copy) return copy(job, queue);
  if (is_triad(job.problem.what)) return triad(job, queue);
  if (job.problem.what != What::launch) return transfer(job, queue);
  const cl::Buffer word = queue.allocate<Word>(1);
  return filling(job, queue, word, 1, [&queue, kernel = pattern_kernel(word, queue)] {
    queue.launch(kernel, 1);
    queue.finish();
  });
}

const bool added = add_variant("tuned", tuned);

}  // namespace
}  // namespace kerngauge::peak
