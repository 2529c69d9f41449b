// The kernels of `tuned` on the processor, for windows whose sums are narrow.
#pragma once

#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {

/// The whole rows from `top` to `bottom` in the slices from `front` to `back`, the ends left out.
struct Part {
  int top, bottom, front, back;
};

/// The rows and the slices that the box's kernel makes at a time.
inline constexpr int box_block = 4;

template <class T>
void fused_box(const Filter& filter, const T* input, const Part& part, T* output);

template <class T>
void fused_ellipsoid(const Filter& filter, const HalfDepths& depths, const T* input,
                     const Part& part, T* output);

}  // namespace kerngauge::mean3d
