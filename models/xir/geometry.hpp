// The sizes of XIR's tensors and windows. One that makes no sense is a UsageError.
#pragma once

#include <xir/graph/graph.hpp>

#include "models/network.hpp"

namespace kerngauge::models {

[[noreturn]] void refuse_op(const std::string& name, const std::string& fault);

Shape shape_of(const xir::Tensor& tensor);

/// Along the height, then the width.
std::pair<Slide, Slide> slides_of(const xir::Op& op);

}  // namespace kerngauge::models
