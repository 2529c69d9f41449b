// y = 3 x. A problem holds only its sizes.
#pragma once

#include <cstddef>
#include <vector>

struct Scale {
  using Input = std::vector<float>;
  using Output = float;
  std::size_t length;
  [[nodiscard]] std::size_t outputs() const { return length; }
};
