#include "kernels/dpu/runner/step.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <cstring>

#include "models/arithmetic.hpp"

namespace kerngauge::dpu {

Finish for_stored_bytes(Finish finish) {
  Rounding& rounding = finish.rounding;
  rounding.low += stored_zero;
  rounding.high += stored_zero;
  if (rounding.kind != Rounding::Kind::shift) return finish;
  for (std::int32_t& start : finish.starts) start += stored_zero << rounding.shift;
  return finish;
}

void in_parallel(std::size_t count, std::size_t grain,
                 const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t stretches = count / std::max<std::size_t>(grain, 1);
  if (stretches < 2 || tbb::this_task_arena::max_concurrency() == 1) {
    body(0, count);
    return;
  }
  using Range = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(Range(0, stretches), [&](const Range& range) {
    body(range.begin() * count / stretches, range.end() * count / stretches);
  });
}

Rescaling::Rescaling(int from, int to)
    : Rescaling([=](std::int8_t value) { return models::rescale(value, from, to); }) {}

Rescaling::Rescaling(const std::function<std::int8_t(std::int8_t)>& function) {
  for (std::size_t byte = 0; byte < table_.size(); ++byte) {
    table_[byte] =
        static_cast<Byte>(function(static_cast<std::int8_t>(byte - stored_zero)) + stored_zero);
    changes_ = changes_ || table_[byte] != byte;
  }
}

void Rescaling::copy(const Byte* from, std::size_t count, Byte* to) const {
  if (changes_) {
    simd_->look_up(table_.data(), from, count, to);
  } else if (from != to) {
    std::memcpy(to, from, count);
  }
}

}  // namespace kerngauge::dpu
