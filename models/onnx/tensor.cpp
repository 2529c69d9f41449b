#include "models/onnx/tensor.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

Dims strides_of(const Dims& dims) {
  Dims strides(dims.size());
  std::exclusive_scan(dims.rbegin(), dims.rend(), strides.rbegin(), std::int64_t{1},
                      std::multiplies{});
  return strides;
}

float* copy_strided(const float* from, std::span<const std::int64_t> dims,
                    const std::int64_t* strides, float* to) {
  for (std::int64_t i = 0; i < dims[0]; ++i) {
    if (dims.size() == 1) {
      *to++ = from[i * *strides];
    } else {
      to = copy_strided(from + (i * *strides), dims.subspan(1), strides + 1, to);
    }
  }
  return to;
}

/// The values that lie those strides apart.
Tensor strided(const Tensor& tensor, const Dims& dims, const Dims& strides) {
  // Neighbouring axes that step evenly are one, which makes the inner loop long.
  Dims lengths{1}, steps{0};
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (dims[i] == 1) continue;
    if (lengths.back() == 1 || steps.back() == dims[i] * strides[i]) {
      lengths.back() *= dims[i];
      steps.back() = strides[i];
    } else {
      lengths.push_back(dims[i]);
      steps.push_back(strides[i]);
    }
  }
  if (steps == Dims{1} && lengths[0] == tensor.size()) return reshaped(tensor, dims);
  return computed(dims, tensor.type, tensor.known(), [&](float* out) {
    copy_strided(tensor.values->data(), lengths, steps.data(), out);
  });
}

Tensor zipped_with(const Tensor& one, const Tensor& other, auto function) {
  const Dims dims = broadcast_dims(one.dims, other.dims);
  return computed(dims, one.type, one.known() && other.known(), [&](float* out) {
    const Tensor left = expanded(one, dims), right = expanded(other, dims);
    std::ranges::transform(*left.values, *right.values, out, function);
  });
}

}  // namespace

std::int64_t Tensor::size() const { return count_of(dims); }

std::size_t Tensor::axis(std::int64_t given) const {
  if (given < -rank() || given >= rank())
    throw UsageError(fmt::format("names the axis {} of a tensor of {}", given, dims_text(dims)));
  return static_cast<std::size_t>(given < 0 ? given + rank() : given);
}

const Floats& Tensor::floats() const {
  if (!known()) throw UsageError("needs a constant where it has a value that depends on the input");
  return *values;
}

Dims Tensor::wholes() const {
  // Exporters write the largest int64 for "to the end". This leaves room to add to it.
  constexpr float far = 0x1p40F;
  Dims numbers;
  for (const float value : floats())
    numbers.push_back(static_cast<std::int64_t>(std::fmin(std::fmax(value, -far), far)));
  return numbers;
}

float Tensor::scalar() const {
  if (size() != 1) throw UsageError("needs one number where it has " + dims_text(dims));
  return floats().front();
}

std::int64_t count_of(const Dims& dims) {
  double room = 1;  // With the axes of length 0 left out, so that no stride overflows.
  for (const std::int64_t length : dims) {
    if (length < 0) throw UsageError("has the shape " + dims_text(dims));
    room *= static_cast<double>(std::max<std::int64_t>(length, 1));
  }
  if (room > most_values || dims.size() > highest_rank) {
    throw UsageError(fmt::format("has a tensor of {}, and the limits are {} values and {} axes",
                                 dims_text(dims), most_values, highest_rank));
  }
  return std::ranges::count(dims, 0) > 0 ? 0 : static_cast<std::int64_t>(room);
}

std::string dims_text(const Dims& dims) {
  constexpr std::size_t most_shown = 2 * highest_rank;
  if (dims.size() > most_shown) return fmt::format("{} axes", dims.size());
  return dims.empty() ? "no axes" : fmt::format("{}", fmt::join(dims, "x"));
}

Dims counting(std::int64_t count, std::int64_t first, std::int64_t step) {
  Dims numbers(static_cast<std::size_t>(count_of({count})));
  for (std::int64_t& number : numbers) number = std::exchange(first, first + step);
  return numbers;
}

Tensor tensor_of(Dims dims, Floats values, Type type) {
  if (count_of(dims) != std::ssize(values)) {
    throw UsageError(
        fmt::format("has {} values for a shape of {}", values.size(), dims_text(dims)));
  }
  return {std::move(dims), type, std::make_shared<Floats>(std::move(values))};
}

Tensor scalar_of(float value) { return tensor_of({}, {value}); }

Tensor list_of(const Dims& numbers) {
  return tensor_of({std::ssize(numbers)}, {numbers.begin(), numbers.end()}, Type::whole);
}

Tensor computed(Dims dims, Type type, bool known, const std::function<void(float*)>& fill) {
  const auto count = static_cast<std::size_t>(count_of(dims));
  if (!known) return {std::move(dims), type};
  Floats values(count);
  if (count > 0) fill(values.data());
  return tensor_of(std::move(dims), std::move(values), type);
}

Tensor reshaped(const Tensor& tensor, Dims dims) {
  if (count_of(dims) != tensor.size()) {
    throw UsageError(fmt::format("cannot make {} of {}", dims_text(dims), dims_text(tensor.dims)));
  }
  return {std::move(dims), tensor.type, tensor.values};
}

Dims permuted(const Dims& dims, const Dims& order) {
  if (!std::ranges::is_permutation(order, counting(std::ssize(dims)))) {
    throw UsageError(
        fmt::format("cannot put {} axes in the order {}", dims.size(), fmt::join(order, ",")));
  }
  Dims result;
  for (const std::int64_t axis : order) result.push_back(dims[static_cast<std::size_t>(axis)]);
  return result;
}

Dims inverse_of(const Dims& order) {
  Dims inverse(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    inverse[static_cast<std::size_t>(order[i])] = static_cast<std::int64_t>(i);
  return inverse;
}

Tensor transposed(const Tensor& tensor, const Dims& order) {
  return strided(tensor, permuted(tensor.dims, order), permuted(strides_of(tensor.dims), order));
}

Tensor taken(const Tensor& tensor, std::size_t axis, const Dims& places, float filler) {
  const std::int64_t length = tensor.dims[axis], run = strides_of(tensor.dims)[axis];
  if (std::ranges::any_of(places, [&](std::int64_t place) { return place >= length; }))
    throw UsageError(fmt::format("reads past the end of an axis of {}", length));
  if (places == counting(length)) return tensor;
  Dims dims = tensor.dims;
  dims[axis] = std::ssize(places);
  return computed(dims, tensor.type, tensor.known(), [&](float* out) {
    const float* const end = out + count_of(dims);
    for (const float* from = tensor.values->data(); out != end; from += length * run) {
      for (const std::int64_t place : places) {
        if (place < 0) {
          out = std::fill_n(out, run, filler);
        } else if (run == 1) {
          *out++ = from[place];
        } else {
          out = std::copy_n(from + (place * run), run, out);
        }
      }
    }
  });
}

Dims broadcast_dims(const Dims& one, const Dims& other) {
  if (one.size() < other.size()) return broadcast_dims(other, one);
  Dims dims = one;
  auto length = dims.rbegin();
  for (auto theirs = other.rbegin(); theirs != other.rend(); ++theirs, ++length) {
    if (*length == 1) *length = *theirs;
    if (*theirs != 1 && *theirs != *length)
      throw UsageError(fmt::format("cannot combine {} with {}", dims_text(one), dims_text(other)));
  }
  return dims;
}

Tensor expanded(const Tensor& tensor, const Dims& dims) {
  const Dims all = broadcast_dims(tensor.dims, dims);
  if (count_of(all) == tensor.size()) return reshaped(tensor, all);
  Dims strides = strides_of(tensor.dims);
  for (std::size_t i = 0; i < strides.size(); ++i) strides[i] *= tensor.dims[i] == 1 ? 0 : 1;
  strides.insert(strides.begin(), all.size() - strides.size(), 0);
  return strided(tensor, all, strides);
}

Tensor zipped(const Tensor& one, const Tensor& other, Pairwise function) {
  return zipped_with(one, other, function);
}
Tensor operator+(const Tensor& one, const Tensor& other) {
  return zipped_with(one, other, std::plus{});
}
Tensor operator-(const Tensor& one, const Tensor& other) {
  return zipped_with(one, other, std::minus{});
}
Tensor operator*(const Tensor& one, const Tensor& other) {
  return zipped_with(one, other, std::multiplies{});
}
Tensor operator/(const Tensor& one, const Tensor& other) {
  return zipped_with(one, other, std::divides{});
}

Tensor reduced(const Tensor& tensor, const Dims& axes, double start,
               double (*function)(double, double)) {
  Dims dims = tensor.dims, order = counting(tensor.rank());
  for (const std::int64_t given : axes) {
    const std::size_t axis = tensor.axis(given);
    dims[axis] = 1;
    const auto place = std::ranges::find(order, static_cast<std::int64_t>(axis));
    std::rotate(place, place + 1, order.end());
  }
  return computed(dims, tensor.type, tensor.known(), [&](float* out) {
    const Tensor rows = transposed(tensor, order);
    const std::int64_t count = count_of(dims), length = tensor.size() / count;
    for (std::int64_t i = 0; i < count; ++i) {
      const float* const row = rows.values->data() + (i * length);
      out[i] = static_cast<float>(std::accumulate(row, row + length, start, function));
    }
  });
}

Tensor sum_over(const Tensor& tensor, const Dims& axes) {
  return reduced(tensor, axes, 0, [](double sum, double value) { return sum + value; });
}

Tensor mean_over(const Tensor& tensor, const Dims& axes) {
  const Tensor sums = sum_over(tensor, axes);
  return sums / scalar_of(static_cast<float>(tensor.size()) / static_cast<float>(sums.size()));
}

Tensor largest_over(const Tensor& tensor, const Dims& axes) {
  return reduced(tensor, axes, -HUGE_VAL, [](double a, double b) { return std::max(a, b); });
}

}  // namespace kerngauge::models::onnx
