// The variants on the processor.
#include "kernels/softmax/automatic.hpp"
#include "kernels/softmax/cpu_tuned.hpp"
#include "kernels/softmax/plain.hpp"

namespace kerngauge::softmax {
namespace {

struct Plain {
  template <class T>
  static Steps prepare(Job<Softmax<T>> job, cpu::Queue& queue) {
    return {.launch = [job, &queue] {
      share_out(queue, job.problem.rows, job.output.size(),
                [&](std::size_t first, std::size_t end) { plain_rows(job, first, end); });
    }};
  }
};

struct Vectorised {
  template <class T>
  static Steps prepare(Job<Softmax<T>> job, cpu::Queue& queue) {
    return {.launch = [tuned = Tuned<T>(job.problem, job.input.data(), job.output.data()), &queue] {
      tuned.run(queue);
    }};
  }
};

Steps automatic(Job<Softmax<I8>> job, cpu::Queue& queue) {
  const Way way = automatic_way(job.problem.classes, job.problem.fix_point, nullptr);
  return as_chosen(way == Way::simd ? Vectorised::prepare(job, queue) : Plain::prepare(job, queue),
                   way);
}

/// It is listed here too, since a DPU is not looked for unless it is named.
Steps hardware(Job<Softmax<I8>> /*job*/, cpu::Queue& /*queue*/) {
  throw Unavailable("the processor has no softmax unit; on a board, add --device cpu,dpu");
}

const bool added = add_for_every_type<Plain>("c") && add_for_every_type<Vectorised>("tuned") &&
                   add_variant("auto", automatic) && add_variant("hardware", hardware);

}  // namespace
}  // namespace kerngauge::softmax
