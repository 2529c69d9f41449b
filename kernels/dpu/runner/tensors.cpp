#include "kernels/dpu/runner/tensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <vart/experimental/runner_helper.hpp>

#include "support/errors.hpp"

namespace kerngauge::dpu {
namespace {

/// VART's own flat buffer spends microseconds on a copy, in looking up its shape.
class Buffer final : public vart::CpuFlatTensorBuffer {
 public:
  explicit Buffer(const xir::Tensor* tensor)
      : CpuFlatTensorBuffer(nullptr, tensor),
        values(static_cast<std::size_t>(tensor->get_data_size())) {
    data_ = values.data();
  }

  void copy_from_host(std::size_t frame, const void* from, std::size_t size,
                      std::size_t offset) override {
    std::memcpy(within(frame, size, offset), from, size);
  }
  void copy_to_host(std::size_t frame, void* to, std::size_t size, std::size_t offset) override {
    std::memcpy(to, within(frame, size, offset), size);
  }

  std::vector<std::int8_t> values;

 private:
  std::int8_t* within(std::size_t frame, std::size_t size, std::size_t offset) {
    if (frame > 0 || offset + size > values.size()) {
      throw UsageError("a copy does not fit the tensor " + tensor_->get_name());
    }
    return values.data() + offset;
  }
};

bool is_float(const xir::Tensor& tensor) {
  return tensor.get_data_type().type == xir::DataType::FLOAT;
}

std::size_t count_of(const xir::Tensor& tensor) {
  return static_cast<std::size_t>(tensor.get_element_num());
}

float scale_of(const xir::Tensor& tensor) {
  return std::ldexp(1.0F, tensor.get_attr<int>("fix_point"));
}

}  // namespace

Tensors::Tensors(std::vector<const xir::Tensor*> tensors) : tensors_(std::move(tensors)) {
  for (const xir::Tensor* tensor : tensors_) {
    auto buffer = std::make_unique<Buffer>(tensor);
    values_.push_back(buffer->values.data());
    pointers_.push_back(buffer.get());
    buffers_.push_back(std::move(buffer));
  }
}

int Tensors::frames(const std::vector<vart::TensorBuffer*>& given) const {
  if (given.empty() || given == pointers_) return 1;
  int least = std::numeric_limits<int>::max();
  for (const vart::TensorBuffer* buffer : given)
    least = std::min(least, buffer->get_tensor()->get_shape().at(0));
  return least;
}

std::size_t Tensors::index_of(const xir::Tensor& theirs) const {
  // As with the DPU's runner, a part of a name will do.
  const std::string name = theirs.get_name();
  auto found = std::ranges::find(tensors_, name, &xir::Tensor::get_name);
  if (found == tensors_.end()) {
    found = std::ranges::find_if(tensors_, [&](const xir::Tensor* ours) {
      return ours->get_name().find(name) != std::string::npos;
    });
  }
  if (found == tensors_.end()) throw UsageError("the subgraph has no tensor " + name);
  const std::size_t frames = static_cast<std::size_t>(theirs.get_shape().at(0));
  if (theirs.get_data_type().bit_width != (is_float(theirs) ? 32 : 8) ||
      count_of(theirs) != frames * count_of(**found)) {
    throw UsageError("the buffer for " + name + " has another size, or is not int8 or float");
  }
  return static_cast<std::size_t>(found - tensors_.begin());
}

void Tensors::take(const std::vector<vart::TensorBuffer*>& given, int frame) const {
  if (given == pointers_) return;
  for (vart::TensorBuffer* buffer : given) {
    const std::size_t i = index_of(*buffer->get_tensor());
    const std::size_t count = count_of(*tensors_[i]);
    if (buffer == pointers_[i]) continue;
    if (!is_float(*buffer->get_tensor())) {
      buffer->copy_to_host(static_cast<std::size_t>(frame), values_[i], count, 0);
      continue;
    }
    std::vector<float> floats(count);
    buffer->copy_to_host(static_cast<std::size_t>(frame), floats.data(), count * sizeof(float), 0);
    // VART truncates here too.
    std::ranges::transform(floats, values_[i], [scale = scale_of(*tensors_[i])](float value) {
      return static_cast<std::int8_t>(std::fmin(std::fmax(value * scale, -128.0F), 127.0F));
    });
  }
}

void Tensors::give(const std::vector<vart::TensorBuffer*>& given, int frame) const {
  if (given == pointers_) return;
  for (vart::TensorBuffer* buffer : given) {
    const std::size_t i = index_of(*buffer->get_tensor());
    const std::size_t count = count_of(*tensors_[i]);
    if (buffer == pointers_[i]) continue;
    if (!is_float(*buffer->get_tensor())) {
      buffer->copy_from_host(static_cast<std::size_t>(frame), values_[i], count, 0);
      continue;
    }
    std::vector<float> floats(count);
    std::transform(values_[i], values_[i] + count, floats.begin(),
                   [scale = scale_of(*tensors_[i])](std::int8_t value) {
                     return static_cast<float>(value) / scale;
                   });
    buffer->copy_from_host(static_cast<std::size_t>(frame), floats.data(), count * sizeof(float),
                           0);
  }
}

}  // namespace kerngauge::dpu
