// Convolutions, pools and products of matrices.
#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "models/onnx/ops/window.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

/// Row-major. The rows of `right` lie `right_step` apart, and those of `out` lie `out_step` apart.
void multiply_matrices(const float* left, const float* right, float* out, Eigen::Index rows,
                       Eigen::Index inner, Eigen::Index columns, Eigen::Index right_step,
                       Eigen::Index out_step) {
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Step = Eigen::OuterStride<>;
  using Given = Eigen::Map<const Matrix, 0, Step>;
  Eigen::Map<Matrix, 0, Step>(out, rows, columns, Step(out_step)).noalias() =
      Given(left, rows, inner, Step(inner)) * Given(right, inner, columns, Step(right_step));
}

Tensor matrix_product(const Tensor& one, const Tensor& other) {
  Dims left = one.dims, right = other.dims;
  if (one.rank() == 1) left.insert(left.begin(), 1);
  if (other.rank() == 1) right.push_back(1);
  if (left.empty() || right.empty() || left.back() != right.end()[-2]) {
    throw UsageError(
        fmt::format("cannot multiply {} by {}", dims_text(one.dims), dims_text(other.dims)));
  }
  const std::int64_t rows = left.end()[-2], inner = left.back(), columns = right.back();
  const Dims stack =
      broadcast_dims({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  Dims dims = stack, stacked = stack;
  if (one.rank() > 1) dims.push_back(rows);
  if (other.rank() > 1) dims.push_back(columns);
  stacked.insert(stacked.end(), {1, 1});
  return computed(dims, one.type, one.known() && other.known(), [&](float* out) {
    const Tensor a = expanded(reshaped(one, left), stacked);
    const Tensor b = expanded(reshaped(other, right), stacked);
    for (std::int64_t i = 0, count = count_of(stack); i < count; ++i) {
      multiply_matrices(a.values->data() + (i * rows * inner),
                        b.values->data() + (i * inner * columns), out + (i * rows * columns), rows,
                        inner, columns, columns, columns);
    }
  });
}

Tensor general_product(const Call& call) {
  if (call[0].rank() != 2 || call[1].rank() != 2) throw UsageError("needs two matrices");
  const auto turned = [](const Tensor& matrix, bool turn) {
    return turn ? transposed(matrix, {1, 0}) : matrix;
  };
  const bool turn_a = call.node.whole("transA", 0) != 0, turn_b = call.node.whole("transB", 0) != 0;
  // Turning the large matrix of weights would take longer than the product.
  const Tensor product = turn_b ? turned(matrix_product(call[1], turned(call[0], !turn_a)), true)
                                : matrix_product(turned(call[0], turn_a), call[1]);
  const Tensor offset = call.input_or(2, 0) * scalar_of(call.node.real("beta", 1));
  if (broadcast_dims(product.dims, offset.dims) != product.dims)
    throw UsageError("has a bias of " + dims_text(offset.dims));
  return (product * scalar_of(call.node.real("alpha", 1))) + offset;
}

Dims filtered_dims(const Tensor& input, std::int64_t channels, const Window& window) {
  Dims dims{input.dims[0], channels, window[0].output, window[1].output};
  if (input.rank() == 3) dims.erase(dims.begin() + 2);
  return dims;
}

/// Reads the windows of some rows of the output.
class Patches {
 public:
  explicit Patches(const Window& window)
      : y_(window[0]), x_(window[1]), rows_(y_.sources()), columns_(x_.sources()) {}

  /// For each tap of each map, what it meets for each pixel of those rows.
  const Floats& gather(const float* maps, std::int64_t count, std::int64_t first_row,
                       std::int64_t rows, float padding) {
    values_.resize(
        static_cast<std::size_t>(count_of({count, y_.kernel, x_.kernel, rows, x_.output})));
    auto out = values_.begin();
    for (std::int64_t tap = 0; tap < count * y_.kernel * x_.kernel; ++tap) {
      const float* const map = maps + (tap / x_.kernel / y_.kernel * y_.input * x_.input);
      const std::int64_t* const down = rows_.data() + (tap / x_.kernel % y_.kernel * y_.output);
      const std::int64_t* const across = columns_.data() + (tap % x_.kernel * x_.output);
      for (std::int64_t y = first_row; y < first_row + rows; ++y) {
        for (std::int64_t x = 0; x < x_.output; ++x)
          *out++ =
              std::min(down[y], across[x]) < 0 ? padding : map[(down[y] * x_.input) + across[x]];
      }
    }
    return values_;
  }

 private:
  WindowAxis y_, x_;
  Dims rows_, columns_;
  Floats values_;
};

Tensor convolved(const Call& call) {
  const Tensor& input = call[0];
  const Window window = window_of(call);
  const WindowAxis &y = window[0], &x = window[1];
  const std::int64_t groups = call.node.whole("group", 1), channels = input.dims[1];
  const Dims& given = call[1].dims;
  if (groups < 1 || channels % groups != 0 || given[0] % groups != 0 ||
      (x.transposed ? given[0] : given[1] * groups) != channels) {
    throw UsageError(fmt::format("has weights of {} in {} groups for an input of {}",
                                 dims_text(given), groups, dims_text(input.dims)));
  }
  const std::int64_t outputs = x.transposed ? given[1] : given[0] / groups;
  const Dims dims = filtered_dims(input, groups * outputs, window);
  const Tensor sums = computed(dims, input.type, call.known(), [&](float* out) {
    constexpr std::int64_t values_at_once = 1 << 19;
    const Tensor filters = filters_of(call);
    const std::int64_t inputs = channels / groups, terms = inputs * y.kernel * x.kernel;
    const std::int64_t pixels = y.output * x.output, step = 1 + (values_at_once / terms / x.output);
    Patches patches(window);
    for (std::int64_t part = 0; part < dims[0] * groups; ++part) {
      for (std::int64_t row = 0; row < y.output; row += step) {
        const std::int64_t rows = std::min(step, y.output - row);
        const float* const maps = input.values->data() + (part * inputs * y.input * x.input);
        multiply_matrices(filters.values->data() + (part % groups * outputs * terms),
                          patches.gather(maps, inputs, row, rows, 0).data(),
                          out + (part * outputs * pixels) + (row * x.output), outputs, terms,
                          rows * x.output, rows * x.output, pixels);
      }
    }
  });
  return call.node.has_input(2) ? sums + reshaped(call[2], along_axis(sums, 1)) : sums;
}

Tensor pooled(const Tensor& input, const Window& window, float start, auto function) {
  const Dims dims = filtered_dims(input, input.dims[1], window);
  return computed(dims, input.type, input.known(), [&](float* out) {
    const WindowAxis &y = window[0], &x = window[1];
    Patches patches(window);
    for (std::int64_t row = 0; row < dims[0] * dims[1] * y.output; ++row, out += x.output) {
      const float* const map = input.values->data() + (row / y.output * y.input * x.input);
      const Floats& taps = patches.gather(map, 1, row % y.output, 1, start);
      std::fill_n(out, x.output, start);
      for (auto tap = taps.begin(); tap != taps.end(); tap += x.output)
        std::transform(out, out + x.output, tap, out, function);
    }
  });
}

/// For each output along an axis, how many of its taps count towards the mean.
Tensor taps_counted(WindowAxis axis, bool with_padding) {
  if (with_padding) axis.input += std::exchange(axis.pad_before, 0) + axis.pad_after;
  const Tensor places = reshaped(list_of(axis.sources()), {axis.kernel, axis.output});
  return sum_over(mapped(places, [](float place) { return place < 0 ? 0.0F : 1.0F; }), {0});
}

Tensor average_pooled(const Call& call) {
  const Window window = window_of(call);
  const bool with_padding = call.node.whole("count_include_pad", 0) != 0;
  return pooled(call[0], window, 0, std::plus{}) /
         (transposed(taps_counted(window[0], with_padding), {1, 0}) *
          taps_counted(window[1], with_padding));
}

Tensor max_pooled(const Call& call) {
  return pooled(call[0], window_of(call), -INFINITY,
                [](float a, float b) { return std::max(a, b); });
}

}  // namespace

const OpTable& filter_ops() {
  static const OpTable table{
      {"AveragePool", average_pooled},
      {"Conv", convolved},
      {"ConvTranspose", convolved},
      {"Gemm", general_product},
      {"MatMul", [](const Call& call) { return matrix_product(call[0], call[1]); }},
      {"MaxPool", max_pooled}};
  return table;
}

}  // namespace kerngauge::models::onnx
