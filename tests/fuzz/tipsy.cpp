#include "kernels/nbody/inputs.hpp"
#include "tests/fuzz/fuzz.hpp"

void kerngauge::fuzz(std::string_view bytes) {
  const std::string file = as_file(bytes);
  if (nbody::inspect_tipsy(file) != nbody::read_tipsy<double>(file).positions.size()) {
    throw std::logic_error("the two readings differ");
  }
}
