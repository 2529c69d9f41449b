#include "support/arrays/npy.hpp"

#include "tests/fuzz/fuzz.hpp"

void kerngauge::fuzz(std::string_view bytes) {
  const arrays::NpyFile file(as_file(bytes), {"u8", "i8", "u16", "f16", "f32", "f64"});
  std::vector<std::byte> values(file.elements() * std::stoul(file.dtype().substr(1)) / 8);
  file.read(values);
}
