// The kernels for one type. cuda.cu includes this once for each, in a namespace of its own.
#include "kernels/softmax/gpu_numbers.cl"
// Each needs those before it.
#include "kernels/softmax/gpu_meetings.cl"
// The three strategies.
#include "kernels/softmax/gpu_held.cl"
#include "kernels/softmax/gpu_packed.cl"
#include "kernels/softmax/gpu_staged.cl"

struct Kernels {
  using Input = Logit;
  using Output = Probability;
  template <int count>
  static auto packed() {
    return packed_rows<count, 0>;
  }
  template <int count>
  static auto staged() {
    return staged_rows<count, 0>;
  }
  template <int count, Meeting meeting>
  static auto held() {
    return held_rows<count, static_cast<int>(meeting)>;
  }
};
#undef LENGTH
