#include "support/arrays/npy.hpp"

#include "tests/fuzz/fuzz.hpp"

void kerngauge::fuzz(std::string_view bytes) {
  const arrays::NpyFile file(as_file(bytes));
  if (file.elements() > 1U << 20U) return;  // An archive may claim any size.
  std::vector<std::byte> values(file.elements() * sizeof(float));
  file.read(arrays::NumberType::of<float>(), values);
}
