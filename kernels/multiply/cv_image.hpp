// The problem's arrays as OpenCV's matrices.
#pragma once

#include <limits>
#include <opencv2/core.hpp>

#include "kernels/multiply/multiply.hpp"

namespace kerngauge::multiply {

/// It shares the pixels, and OpenCV has no matrix of constants.
template <class T>
cv::Mat as_mat(const Multiply<T>& problem, const T* pixels) {
  if (problem.outputs() * sizeof(T) > std::numeric_limits<int>::max()) {
    throw Unavailable("OpenCV's kernels count bytes in 31 bits");
  }
  return {static_cast<int>(problem.height), static_cast<int>(problem.width), cv::DataType<T>::type,
          const_cast<T*>(pixels)};
}

}  // namespace kerngauge::multiply
