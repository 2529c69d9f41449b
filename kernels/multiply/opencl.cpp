// `tuned` and `fused` on OpenCL.
#include <fmt/format.h>

#include "devices/opencl/queue.hpp"
#include "kernels/multiply/multiply.hpp"
#include "kernels/multiply/opencl.cl.hpp"

namespace kerngauge::multiply {
namespace {

template <class P>
Steps ours(Job<P> job, opencl::Queue& queue) {
  using T = typename P::Output;
  const std::size_t packs = divide_up(job.output.size_bytes(), sizeof(cl_uint4));
  const cl::Buffer first = queue.allocate<cl_uint4>(packs),
                   factor = queue.allocate<cl_uint4>(packs);
  const cl::Buffer product = queue.allocate<cl_uint4>(packs);
  const cl::Kernel kernel = opencl::bind(
      queue.build(opencl_source,
                  fmt::format("-DBITS={} -DFUSED={:d} {}", 8 * sizeof(T),
                              std::is_same_v<P, Fused<T>>, queue.is_nvidia() ? "-DNVIDIA" : "")),
      "multiply", first, factor, product, cl_ulong{packs}, cl_uint{job.problem.repeats});
  const std::size_t group = queue.group_size(kernel, 256);
  return counting_repeats(
      {.upload =
           [=, &queue] {
             queue.copy(job.input.first, first);
             queue.copy(job.input.factor, factor);
           },
       .launch = [=, &queue] { queue.launch(kernel, round_up(packs, group), group); },
       .download = [=, &queue] { queue.copy(product, job.output); }},
      job.problem);
}

const bool added =
    add_variant("tuned", ours<Multiply<U8>>, ours<Multiply<U16>>, ours<Multiply<float>>) &&
    add_variant("fused", ours<Fused<U8>>, ours<Fused<U16>>, ours<Fused<float>>);

}  // namespace
}  // namespace kerngauge::multiply
