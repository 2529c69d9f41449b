// The kernels of `tuned` on the processor, for windows whose sums are narrow.
#pragma once

#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {

/// The whole rows from `top` to `bottom` in the slices from `front` to `back`, the ends left out.
struct Part {
  int top, bottom, front, back;
};

/// Parts suit the box's kernel best if they start on a multiple of this.
inline constexpr int part_step = 4;

template <class T>
void fused_box(const Filter& filter, const T* input, const Part& part, T* output);

template <class T>
void fused_ellipsoid(const Filter& filter, const HalfDepths& depths, const T* input,
                     const Part& part, T* output);

}  // namespace kerngauge::mean3d
