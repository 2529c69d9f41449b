#include "kernels/dpu/plugin/tensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <xir/tensor/tensor.hpp>

#include "support/errors.hpp"

namespace kerngauge::dpu {
namespace {

bool is_float(const xir::Tensor& tensor) {
  return tensor.get_data_type().type == xir::DataType::FLOAT;
}

std::size_t count_of(const xir::Tensor& tensor) {
  return static_cast<std::size_t>(tensor.get_element_num());
}

std::size_t frames_of(const xir::Tensor& tensor) {
  return static_cast<std::size_t>(tensor.get_shape().at(0));
}

float scale_of(const xir::Tensor& tensor) {
  return std::ldexp(1.0F, tensor.get_attr<int>("fix_point"));
}

void take_frame(vart::TensorBuffer& theirs, std::size_t frame, std::span<std::int8_t> values,
                const xir::Tensor& own) {
  if (!is_float(*theirs.get_tensor())) {
    theirs.copy_to_host(frame, values.data(), values.size(), 0);
    return;
  }
  std::vector<float> floats(values.size());
  theirs.copy_to_host(frame, floats.data(), floats.size() * sizeof(float), 0);
  // VART truncates here too.
  std::ranges::transform(floats, values.begin(), [scale = scale_of(own)](float value) {
    return static_cast<std::int8_t>(std::fmin(std::fmax(value * scale, -128.0F), 127.0F));
  });
}

void give_frame(vart::TensorBuffer& theirs, std::size_t frame, std::span<std::int8_t> values,
                const xir::Tensor& own) {
  if (!is_float(*theirs.get_tensor())) {
    theirs.copy_from_host(frame, values.data(), values.size(), 0);
    return;
  }
  std::vector<float> floats(values.size());
  std::ranges::transform(values, floats.begin(), [scale = scale_of(own)](std::int8_t value) {
    return static_cast<float>(value) / scale;
  });
  theirs.copy_from_host(frame, floats.data(), floats.size() * sizeof(float), 0);
}

std::vector<std::unique_ptr<FrameBuffer>> buffers_for(
    const std::vector<const xir::Tensor*>& tensors) {
  std::vector<std::unique_ptr<FrameBuffer>> buffers;
  buffers.reserve(tensors.size());
  for (const xir::Tensor* tensor : tensors)
    buffers.push_back(std::make_unique<FrameBuffer>(tensor));
  return buffers;
}

}  // namespace

FrameBuffer::FrameBuffer(const xir::Tensor* tensor, std::shared_ptr<void> memory,
                         std::size_t frames)
    : CpuFlatTensorBuffer(memory.get(), tensor),
      memory_(std::move(memory)),
      frames_(frames),
      frame_size_(count_of(*tensor) / frames_) {}

FrameBuffer::FrameBuffer(const xir::Tensor* tensor)
    : FrameBuffer(tensor, std::make_unique<std::int8_t[]>(count_of(*tensor)), 1) {}

void FrameBuffer::copy_from_host(std::size_t frame, const void* from, std::size_t size,
                                 std::size_t offset) {
  std::memcpy(within(frame, size, offset), from, size);
}

void FrameBuffer::copy_to_host(std::size_t frame, void* to, std::size_t size, std::size_t offset) {
  std::memcpy(to, within(frame, size, offset), size);
}

std::span<std::int8_t> FrameBuffer::frame(std::size_t index) const {
  return {within(index, frame_size_, 0), frame_size_};
}

std::int8_t* FrameBuffer::within(std::size_t frame, std::size_t size, std::size_t offset) const {
  if (frame >= frames_ || offset + size > frame_size_)
    throw UsageError("a copy does not fit the tensor " + tensor_->get_name());
  return static_cast<std::int8_t*>(data_) + (frame * frame_size_) + offset;
}

Tensors::Tensors(std::vector<std::unique_ptr<FrameBuffer>> buffers) : buffers_(std::move(buffers)) {
  for (const std::unique_ptr<FrameBuffer>& buffer : buffers_) {
    tensors_.push_back(buffer->get_tensor());
    pointers_.push_back(buffer.get());
    values_.push_back(buffer->frame(0).data());
  }
}

Tensors::Tensors(const std::vector<const xir::Tensor*>& tensors) : Tensors(buffers_for(tensors)) {}

std::size_t Tensors::frames(const Buffers& given) const {
  if (given.empty() || given == pointers_) return buffers_.empty() ? 1 : buffers_[0]->frames();
  std::size_t least = SIZE_MAX;
  for (const vart::TensorBuffer* buffer : given)
    least = std::min(least, frames_of(*buffer->get_tensor()));
  return least;
}

const FrameBuffer& Tensors::own_for(const xir::Tensor& theirs) const {
  // As with the DPU's runner, a part of a name will do.
  const std::string name = theirs.get_name();
  auto found = std::ranges::find(tensors_, name, &xir::Tensor::get_name);
  if (found == tensors_.end()) {
    found = std::ranges::find_if(tensors_, [&](const xir::Tensor* ours) {
      return ours->get_name().find(name) != std::string::npos;
    });
  }
  if (found == tensors_.end()) throw UsageError("the subgraph has no tensor " + name);
  const FrameBuffer& own = *buffers_[static_cast<std::size_t>(found - tensors_.begin())];
  if (theirs.get_data_type().bit_width != (is_float(theirs) ? 32 : 8) ||
      count_of(theirs) != frames_of(theirs) * own.frame(0).size()) {
    throw UsageError("the buffer for " + name + " has another size, or is not int8 or float");
  }
  return own;
}

std::vector<Tensors::Match> Tensors::matches(const Buffers& given) const {
  if (given == pointers_) return {};
  std::vector<Match> found;
  for (vart::TensorBuffer* buffer : given) {
    const FrameBuffer& own = own_for(*buffer->get_tensor());
    if (buffer != &own) found.push_back({buffer, &own});
  }
  return found;
}

void Tensors::take(const Buffers& given, std::size_t frame, std::size_t own_frame) const {
  for (const auto& [theirs, own] : matches(given))
    take_frame(*theirs, frame, own->frame(own_frame), *own->get_tensor());
}

void Tensors::give(const Buffers& given, std::size_t frame, std::size_t own_frame) const {
  for (const auto& [theirs, own] : matches(given))
    give_frame(*theirs, frame, own->frame(own_frame), *own->get_tensor());
}

}  // namespace kerngauge::dpu
