#include "support/arrays/npy_header.hpp"

#include <fmt/ranges.h>

#include <bit>

namespace kerngauge {

std::string npy_header(std::string_view type, std::span<const std::size_t> shape) {
  using namespace std::string_literals;
  const std::string magic = "\x93NUMPY\x01\x00"s;
  std::string description = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}",
      std::endian::native == std::endian::little ? '<' : '>', type, fmt::join(shape, ", "));
  // The data starts at a multiple of 64, after a two-byte length and a closing newline.
  description.append(63 - ((magic.size() + 2 + description.size()) % 64), ' ');
  description += '\n';
  return magic + static_cast<char>(description.size() % 256) +
         static_cast<char>(description.size() / 256) + description;
}

}  // namespace kerngauge
