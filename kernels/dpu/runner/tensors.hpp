// The tensors on one side of a runner, in host memory.
#pragma once

#include <cstdint>
#include <span>
#include <vart/tensor_buffer.hpp>
#include <xir/tensor/tensor.hpp>

namespace kerngauge::dpu {

/// It has the runner's own buffers, and copies between them and any that a caller brings.
class Tensors {
 public:
  explicit Tensors(std::vector<const xir::Tensor*> tensors);

  [[nodiscard]] const std::vector<const xir::Tensor*>& tensors() const { return tensors_; }
  [[nodiscard]] const std::vector<vart::TensorBuffer*>& buffers() const { return pointers_; }
  [[nodiscard]] std::span<std::int8_t* const> values() const { return values_; }

  /// The frames that the caller's buffers hold, which is their first size.
  [[nodiscard]] int frames(const std::vector<vart::TensorBuffer*>& given) const;
  /// Buffers are matched by their tensors' names, and may be int8 or float. A buffer that does not
  /// fit is a UsageError.
  void take(const std::vector<vart::TensorBuffer*>& given, int frame) const;
  void give(const std::vector<vart::TensorBuffer*>& given, int frame) const;

 private:
  [[nodiscard]] std::size_t index_of(const xir::Tensor& theirs) const;

  std::vector<const xir::Tensor*> tensors_;
  std::vector<std::unique_ptr<vart::TensorBuffer>> buffers_;
  std::vector<vart::TensorBuffer*> pointers_;
  std::vector<std::int8_t*> values_;
};

}  // namespace kerngauge::dpu
