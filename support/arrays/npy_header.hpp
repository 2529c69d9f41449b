// NumPy's .npy format, version 1.0.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace kerngauge {

/// The bytes that go before a C-ordered array in this machine's byte order. `type` is "f4", say.
std::string npy_header(std::string_view type, std::span<const std::size_t> shape);

}  // namespace kerngauge
