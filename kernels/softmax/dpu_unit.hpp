// The DPU's softmax unit, through VART's controller.
#pragma once

#include "kernels/softmax/int8.hpp"

namespace kerngauge::softmax {

/// It takes nothing if the board has none.
Unit board_unit();

}  // namespace kerngauge::softmax
