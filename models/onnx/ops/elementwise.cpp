// Ops whose every output value depends on one value of each input.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/onnx/ops/ops.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

OpFunction unary(float (*function)(float)) {
  return [=](const Call& call) { return mapped(call[0], function); };
}

/// For an op with the attribute `alpha`, and perhaps a second one.
OpFunction shaped(float (*function)(float value, float alpha, float second), float usual_alpha,
                  const char* second_name = "", float usual_second = 0) {
  return [=](const Call& call) {
    const float alpha = call.node.real("alpha", usual_alpha);
    const float second = call.node.real(second_name, usual_second);
    return mapped(call[0], [&](float value) { return function(value, alpha, second); });
  };
}

Tensor cast(const Tensor& tensor, Type type) {
  Tensor result = tensor;
  if (type == Type::boolean) {
    result = mapped(tensor, [](float value) { return value != 0 ? 1.0F : 0.0F; });
  } else if (type != Type::real) {
    result = mapped(tensor, [](float value) { return std::trunc(value); });
  }
  result.type = type;
  return result;
}

/// Applies the function from left to right to all the inputs.
OpFunction folded(Pairwise function) {
  return [=](const Call& call) {
    Tensor result = call[0];
    for (std::size_t i = 1; i < call.node.inputs.size(); ++i)
      result = zipped(result, call[i], function);
    return result;
  };
}

template <class Compare>
Tensor compared(const Call& call) {
  return cast(zipped(call[0], call[1], [](float a, float b) { return Compare{}(a, b) ? 1.0F : 0; }),
              Type::boolean);
}

Tensor sum_of_inputs(const Call& call) {
  return folded([](float a, float b) { return a + b; })(call);
}

float softplus(float x) { return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))); }

Tensor gelu(const Call& call) {
  if (call.node.word("approximate", "none") != "tanh") {
    return mapped(call[0],
                  [](float x) { return x / 2 * (1 + std::erf(x / std::numbers::sqrt2_v<float>)); });
  }
  const float factor = std::sqrt(2 / std::numbers::pi_v<float>);
  return mapped(call[0], [=](float x) {
    return x / 2 * (1 + std::tanh(factor * (x + (0.044715F * x * x * x))));
  });
}

Tensor clamped(const Tensor& tensor, Range range) {
  return mapped(tensor, [=](float x) { return std::min(std::max(x, range.low), range.high); });
}

Tensor remainder_of(const Call& call) {
  if (call.node.whole("fmod", 0) != 0)
    return zipped(call[0], call[1], [](float a, float b) { return std::fmod(a, b); });
  return zipped(call[0], call[1], [](float a, float b) { return a - (b * std::floor(a / b)); });
}

Tensor chosen(const Call& call) {
  const Dims dims = broadcast_dims(call[0].dims, broadcast_dims(call[1].dims, call[2].dims));
  return computed(dims, call[1].type, call.known(), [&](float* out) {
    const Tensor condition = expanded(call[0], dims), yes = expanded(call[1], dims),
                 no = expanded(call[2], dims);
    for (std::size_t i = 0; i < condition.values->size(); ++i)
      out[i] = (*((*condition.values)[i] != 0 ? yes : no).values)[i];
  });
}

/// The scale or the zero point, which has one value or one for each place along an axis.
Tensor quantiser_parameter(const Call& call, std::size_t index) {
  const Tensor given = call.input_or(index, 0);
  if (given.size() == 1) return reshaped(given, {});
  return reshaped(given, along_axis(call[0], call[0].axis(call.node.whole("axis", 1))));
}

Tensor quantised(const Call& call) {
  const Type type = call.node.has_input(2) ? call[2].type : Type::uint8;
  const Tensor steps = mapped(call[0] / quantiser_parameter(call, 1),
                              [](float value) { return std::nearbyint(value); });
  return cast(clamped(steps + quantiser_parameter(call, 2), integer_range(type)), type);
}

Tensor dequantised(const Call& call) {
  return cast((call[0] - quantiser_parameter(call, 2)) * quantiser_parameter(call, 1), Type::real);
}

}  // namespace

Range integer_range(Type type) {
  switch (type) {
    case Type::int8:
      return {-128, 127};
    case Type::uint8:
      return {0, 255};
    case Type::int16:
      return {-32768, 32767};
    case Type::uint16:
      return {0, 65535};
    default:
      throw UsageError("quantises to a type that is not an integer of 8 or 16 bits");
  }
}

Range bounds_of(const Call& clip) {
  return {clip.input_or(1, clip.node.real("min", -INFINITY)).scalar(),
          clip.input_or(2, clip.node.real("max", INFINITY)).scalar()};
}

const OpTable& elementwise_ops() {
  using std::max, std::min;
  static const OpTable table{
      {"Abs", unary([](float x) { return std::abs(x); })},
      {"Ceil", unary([](float x) { return std::ceil(x); })},
      {"Cos", unary([](float x) { return std::cos(x); })},
      {"Erf", unary([](float x) { return std::erf(x); })},
      {"Exp", unary([](float x) { return std::exp(x); })},
      {"Floor", unary([](float x) { return std::floor(x); })},
      {"HardSwish", unary([](float x) { return x * std::clamp((x / 6) + 0.5F, 0.0F, 1.0F); })},
      {"Log", unary([](float x) { return std::log(x); })},
      {"Mish", unary([](float x) { return x * std::tanh(softplus(x)); })},
      {"Neg", unary([](float x) { return -x; })},
      {"Not", unary([](float x) { return x == 0 ? 1.0F : 0; })},
      {"Reciprocal", unary([](float x) { return 1 / x; })},
      {"Relu", [](const Call& call) { return clamped(call[0], {0, INFINITY}); }},
      {"Round", unary([](float x) { return std::nearbyint(x); })},
      {"Sigmoid", unary([](float x) { return 1 / (1 + std::exp(-x)); })},
      {"Sign", unary([](float x) { return x == 0 ? 0 : std::copysign(1.0F, x); })},
      {"Sin", unary([](float x) { return std::sin(x); })},
      {"Softplus", unary(softplus)},
      {"Softsign", unary([](float x) { return x / (1 + std::abs(x)); })},
      {"Sqrt", unary([](float x) { return std::sqrt(x); })},
      {"Tanh", unary([](float x) { return std::tanh(x); })},

      {"Celu",
       shaped([](float x, float a, float) { return x < 0 ? a * std::expm1(x / a) : x; }, 1)},
      {"Clip", [](const Call& call) { return clamped(call[0], bounds_of(call)); }},
      {"Elu", shaped([](float x, float a, float) { return x < 0 ? a * std::expm1(x) : x; }, 1)},
      {"Gelu", gelu},
      {"HardSigmoid",
       shaped([](float x, float a, float b) { return std::clamp((a * x) + b, 0.0F, 1.0F); }, 0.2F,
              "beta", 0.5F)},
      {"LeakyRelu", shaped([](float x, float a, float) { return x < 0 ? a * x : x; }, 0.01F)},
      {"Selu", shaped([](float x, float a, float g) { return g * (x < 0 ? a * std::expm1(x) : x); },
                      1.67326324F, "gamma", 1.05070098F)},
      {"ThresholdedRelu", shaped([](float x, float a, float) { return x > a ? x : 0; }, 1)},

      {"Add", [](const Call& call) { return call[0] + call[1]; }},
      {"Sub", [](const Call& call) { return call[0] - call[1]; }},
      {"Mul", [](const Call& call) { return call[0] * call[1]; }},
      {"Div", [](const Call& call) { return cast(call[0] / call[1], call[0].type); }},
      {"Mod", remainder_of},
      {"Pow",
       [](const Call& call) {
         const Pairwise power = [](float a, float b) { return std::pow(a, b); };
         return cast(zipped(call[0], call[1], power), call[0].type);
       }},
      {"PRelu", folded([](float x, float slope) { return x < 0 ? slope * x : x; })},
      {"Max", folded([](float a, float b) { return max(a, b); })},
      {"Min", folded([](float a, float b) { return min(a, b); })},
      {"Sum", sum_of_inputs},
      {"Mean",
       [](const Call& call) {
         return sum_of_inputs(call) / scalar_of(static_cast<float>(call.node.inputs.size()));
       }},

      {"And", folded([](float a, float b) { return min(a, b); })},
      {"Or", folded([](float a, float b) { return max(a, b); })},
      {"Xor", compared<std::not_equal_to<>>},
      {"Equal", compared<std::equal_to<>>},
      {"Greater", compared<std::greater<>>},
      {"GreaterOrEqual", compared<std::greater_equal<>>},
      {"Less", compared<std::less<>>},
      {"LessOrEqual", compared<std::less_equal<>>},
      {"Where", chosen},

      {"Identity", [](const Call& call) { return call[0]; }},
      {"Dropout", [](const Call& call) { return call[0]; }},
      {"Cast",
       [](const Call& call) { return cast(call[0], type_numbered(call.node.whole("to", 0))); }},
      {"CastLike", [](const Call& call) { return cast(call[0], call[1].type); }},
      {"QuantizeLinear", quantised},
      {"DequantizeLinear", dequantised}};
  return table;
}

}  // namespace kerngauge::models::onnx
