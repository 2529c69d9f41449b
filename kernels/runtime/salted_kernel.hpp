// The large kernel that `runtime` compiles and loads is that of the workload `registers`. Each
// compilation has another salt in its code, so its output shows that it is no older one.
#pragma once

#include "kernels/registers/registers.hpp"

namespace kerngauge::runtime {

class SaltedKernel {
 public:
  /// About a thousand instructions. A compiler for processors takes many seconds for that, and gets
  /// less.
  static std::string source(registers::Word salt, bool is_for_processor = false) {
    return registers::source(is_for_processor ? 1 : 4, salt);
  }

  [[nodiscard]] const registers::Registers::Input& input() const { return input_; }

  /// 1 if these are the outputs of `registers::period` threads with that salt, or else 0.
  [[nodiscard]] unsigned is_right(std::span<const registers::Word> outputs,
                                  registers::Word salt) const {
    std::vector<registers::Word> expected = registers::digests(input_);
    for (registers::Word index = 0; index < registers::period; ++index)
      expected[index] += index ^ salt;
    return std::ranges::equal(outputs, expected) ? 1 : 0;
  }

 private:
  registers::Registers::Input input_ = registers::seeded_matrices();
};

}  // namespace kerngauge::runtime
