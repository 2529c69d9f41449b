// The tensors on one side of a runner, in host memory.
#pragma once

#include <cstdint>
#include <span>
#include <vart/experimental/runner_helper.hpp>

namespace kerngauge::dpu {

/// VART's own flat buffer spends microseconds on a copy, in looking up its shape.
class FrameBuffer : public vart::CpuFlatTensorBuffer {
 public:
  /// The memory has room for the whole tensor, which has so many frames.
  FrameBuffer(const xir::Tensor* tensor, std::shared_ptr<void> memory, std::size_t frames);
  explicit FrameBuffer(const xir::Tensor* tensor);

  void copy_from_host(std::size_t frame, const void* from, std::size_t size,
                      std::size_t offset) override;
  void copy_to_host(std::size_t frame, void* to, std::size_t size, std::size_t offset) override;

  [[nodiscard]] std::span<std::int8_t> frame(std::size_t index) const;
  [[nodiscard]] std::size_t frames() const { return frames_; }

 private:
  [[nodiscard]] std::int8_t* within(std::size_t frame, std::size_t size, std::size_t offset) const;

  std::shared_ptr<void> memory_;
  std::size_t frames_, frame_size_;
};

/// It has the runner's own buffers, and copies between them and any that a caller brings.
class Tensors {
 public:
  using Buffers = std::vector<vart::TensorBuffer*>;

  explicit Tensors(std::vector<std::unique_ptr<FrameBuffer>> buffers);
  explicit Tensors(const std::vector<const xir::Tensor*>& tensors);

  [[nodiscard]] const std::vector<const xir::Tensor*>& tensors() const { return tensors_; }
  [[nodiscard]] const Buffers& buffers() const { return pointers_; }
  /// Of the first frame.
  [[nodiscard]] std::span<std::int8_t* const> values() const { return values_; }

  /// The frames that the caller's buffers hold, which is their first size.
  [[nodiscard]] std::size_t frames(const Buffers& given) const;
  /// Between a frame of the caller's and a frame of the runner's own. Buffers are matched by their
  /// tensors' names, and may be int8 or float. A buffer that does not fit is a UsageError.
  void take(const Buffers& given, std::size_t frame, std::size_t own_frame = 0) const;
  void give(const Buffers& given, std::size_t frame, std::size_t own_frame = 0) const;

 private:
  struct Match {
    vart::TensorBuffer* theirs;
    const FrameBuffer* own;
  };

  [[nodiscard]] const FrameBuffer& own_for(const xir::Tensor& theirs) const;
  /// Those of the caller's buffers that are not the runner's own.
  [[nodiscard]] std::vector<Match> matches(const Buffers& given) const;

  std::vector<std::unique_ptr<FrameBuffer>> buffers_;
  std::vector<const xir::Tensor*> tensors_;
  Buffers pointers_;
  std::vector<std::int8_t*> values_;
};

}  // namespace kerngauge::dpu
