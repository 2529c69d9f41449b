#include "kernels/registers/registers.hpp"

#include <fmt/format.h>

#include <array>

#include "devices/random.hpp"
#include "kernels/gpu/dialect.cl.hpp"
#include "kernels/registers/powers.cl.hpp"

namespace kerngauge::registers {

Registers::Input seeded_matrices() {
  Registers::Input entries(std::size_t{order} * order * period);
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = static_cast<Word>(random_between(0, 0x1p32, 0, i));
  return entries;
}

std::vector<Word> digests(const Registers::Input& entries) {
  std::vector<Word> all(period);
  for (std::size_t matrix = 0; matrix < period; ++matrix) {
    std::array<Word, order> vector{1};
    for (Word product = 0; product < products; ++product) {
      std::array<Word, order> next{product};
      for (std::size_t entry = 0; entry < std::size_t{order} * order; ++entry)
        next[entry / order] += entries[(entry * period) + matrix] * vector[entry % order];
      vector = next;
    }
    for (const Word element : vector) all[matrix] = (3 * all[matrix]) + element;
  }
  return all;
}

std::string source(int unrolled, Word salt) {
  return fmt::format(
             "#define ORDER {}\n#define PRODUCTS {}\n#define PERIOD {}\n#define SALT {}u\n"
             "#define UNROLL_PRODUCTS _Pragma(\"unroll {}\")\n",
             order, products, period, salt, unrolled) +
         gpu::dialect_source + powers_source;
}

}  // namespace kerngauge::registers
