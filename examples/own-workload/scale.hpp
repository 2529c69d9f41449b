// The problem: output = 3 x + y. It holds only its sizes, so that kerngauge can check the memory
// that a case needs before anything is allocated.
#pragma once

#include <cstddef>
#include <vector>

struct Scale {
  struct Input {
    std::vector<float> x, y;
  };
  using Output = float;
  std::size_t length;
  [[nodiscard]] std::size_t outputs() const { return length; }
};
