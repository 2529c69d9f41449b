// Each thread holds a matrix in registers, and multiplies a vector by it again and again. That
// takes nearly all the registers that a GPU's thread can have, so a worse compiler makes it spill.
#pragma once

#include <cstdint>

#include "devices/variant.hpp"

namespace kerngauge::registers {

using Word = std::uint32_t;

/// A matrix's rows, and the products in which its thread uses it.
inline constexpr Word order = 14, products = 256;
/// The matrices repeat after so many threads, so that the reference is quick.
inline constexpr Word period = 251;

struct Registers {
  /// Entry by entry, each for all the different matrices.
  using Input = std::vector<Word>;
  using Output = Word;

  std::size_t matrices = 0;

  [[nodiscard]] std::size_t outputs() const { return matrices; }
};

Registers::Input seeded_matrices();

/// What the kernel stores for the first `period` threads, before it adds their indices.
std::vector<Word> digests(const Registers::Input& entries);

/// The kernel `powers`, for NVRTC or OpenCL, with so many products written out. The salt is a
/// constant in its code, by which it changes each index.
std::string source(int unrolled = 1, Word salt = 0);

}  // namespace kerngauge::registers
