// `gemm` and `conv`: their references and checks, and then the libraries.
#include <bit>
#include <cmath>

#include "devices/random.hpp"
#include "kernels/conv/layers.hpp"
#include "kernels/gemm/gemm.hpp"
#include "kernels/peak/peak.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

using products::Factor;
using products::Factors;
using products::Format;
using products::Product;
using products::Repeating;
using products::Type;
using Bytes = std::vector<std::byte>;
using Floats = std::vector<float>;

constexpr std::array product_types{Type::f32, Type::tf32, Type::f16, Type::bf16, Type::i8};

void copy_bytes(const std::byte* from, std::byte* to, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

Factors factors_of(const Product& product) {
  return seeded_factors(product.type, product.data, product.weights);
}

/// All of it, as a library gets it.
Floats whole(const Factor& factor) {
  Bytes array(factor.shape.bytes(), std::byte{poison});
  factor.write_to(array.data(), copy_bytes);
  Floats values;
  for (std::size_t at = 0; at < array.size(); at += size_of(factor.shape.format))
    values.push_back(decode(factor.shape.format, &array[at]));
  return values;
}

Floats corner_of(const Repeating& shape, const Floats& result) {
  Bytes array(shape.bytes());
  encode(shape.format, result, array.data());
  Floats corner(shape.corner());
  condense(shape, array.data(), corner, copy_bytes);
  return corner;
}

template <class Problem>
int wrong_outputs(const Problem& problem, const Factors& factors, const Floats& result) {
  const Floats corner = corner_of(problem.result, result);
  int wrong = 0;
  for (std::size_t i = 0; i < corner.size(); ++i)
    wrong += corner[i] != reference(problem, factors, i).value ? 1 : 0;
  return wrong;
}

Floats plain_gemm(const gemm::Gemm& gemm, const Floats& a, const Floats& b) {
  const std::size_t m = gemm.m(), n = gemm.n(), k = gemm.k();
  Floats c(gemm.batch() * m * n);
  for (std::size_t at = 0; at < c.size(); ++at) {
    const std::size_t row = at / n, column = (at / (m * n) * n) + (at % n);
    for (std::size_t i = 0; i < k; ++i) c[at] += a[(row * k) + i] * b[(column * k) + i];
  }
  return c;
}

/// It pads a copy of each image, where the reference leaves taps out.
Floats plain_conv(const conv::Conv& conv, const Floats& data, const Floats& weights) {
  const auto& [y, x, channels, filters, depthwise] = conv.layer;
  const std::size_t height = y.inputs + (2 * y.padding), width = x.inputs + (2 * x.padding),
                    depth = depthwise ? 1 : channels, terms = weights.size() / filters;
  Floats padded(conv.batch() * height * width * channels);
  const auto pixel = [&](std::size_t image, std::size_t down, std::size_t across) {
    return &padded[((((image * height) + down) * width) + across) * channels];
  };
  for (std::size_t row = 0; row < conv.batch() * y.inputs; ++row) {
    std::copy_n(&data[row * x.inputs * channels], x.inputs * channels,
                pixel(row / y.inputs, (row % y.inputs) + y.padding, x.padding));
  }
  Floats result(conv.batch() * y.outputs() * x.outputs() * filters);
  for (std::size_t at = 0; at < result.size(); ++at) {
    const std::size_t filter = at % filters, across = at / filters % x.outputs(),
                      row = at / filters / x.outputs();
    for (std::size_t term = 0; term < terms; ++term) {
      const std::size_t tap = term / depth;
      const float* const under =
          pixel(row / y.outputs(), (row % y.outputs() * y.stride) + (tap / x.taps * y.dilation),
                (across * x.stride) + (tap % x.taps * x.dilation));
      result[at] += under[depthwise ? filter : term % depth] * weights[(filter * terms) + term];
    }
  }
  return result;
}

TEST(Products, TheReferenceOfGemmIsThePlainLoopInEveryType) {
  for (const Type type : product_types) {
    for (const gemm::Gemm& gemm :
         {gemm::Gemm(type, 63, 70, 19, 4), {type, 1, 1, 131072, 1}, {type, 130, 2, 1, 7}}) {
      const Factors factors = factors_of(gemm);
      const Floats c = plain_gemm(gemm, whole(factors.data), whole(factors.weights));
      EXPECT_EQ(wrong_outputs(gemm, factors, c), 0) << name_of(type) << ", K = " << gemm.k();
    }
  }
}

TEST(Products, TheReferenceOfConvIsThePlainLoopInEveryType) {
  const conv::Slide strided{.inputs = 9, .taps = 3, .stride = 2, .padding = 1},
      dilated{.inputs = 7, .taps = 2, .dilation = 3, .padding = 2};
  for (const Type type : product_types) {
    for (const conv::Layer& layer :
         {conv::Layer{strided, dilated, 5, 15}, {dilated, strided, 29, 29, true}}) {
      const conv::Conv conv(type, layer, 4);
      const Factors factors = factors_of(conv);
      const Floats result = plain_conv(conv, whole(factors.data), whole(factors.weights));
      EXPECT_EQ(wrong_outputs(conv, factors, result), 0) << name_of(type) << layer.depthwise;
    }
  }
}

TEST(Products, NoOrderOfAddingCanRoundASum) {
  for (const std::size_t terms :
       {std::size_t{1}, std::size_t{3906}, std::size_t{131072}, products::most_terms}) {
    const Factors factors = factors_of(gemm::Gemm(Type::f32, 1, 1, terms, 1));
    const std::int16_t *const one = factors.data.units.data(), *const other =
                                                                   factors.weights.units.data();
    std::int64_t sizes = 0, least = 1;
    for (std::size_t i = 0; i < terms; ++i) {
      const int size = std::abs(one[i] * other[i]);
      sizes += size;
      least = size == 0 ? 0 : least;
    }
    EXPECT_LE(sizes, 1 << 24) << terms;
    EXPECT_EQ(least, 1) << terms;
  }
}

TEST(Products, RoundingToTf32IsWrongInF32AndRightInTf32) {
  for (const Type type : {Type::f32, Type::tf32}) {
    for (const std::uint32_t added : {0U, 0x1000U}) {  // Towards zero, and to the nearest.
      const gemm::Gemm gemm(type, 3, 5, 8192, 1);
      const Factors factors = factors_of(gemm);
      std::array operands{whole(factors.data), whole(factors.weights)};
      for (Floats& operand : operands) {
        for (float& value : operand)
          value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + added) & ~0x1FFFU);
      }
      EXPECT_EQ(wrong_outputs(gemm, factors, plain_gemm(gemm, operands[0], operands[1])),
                type == Type::f32 ? 15 : 0);
    }
  }
}

TEST(Products, OneWrongElementIsFoundAnywhere) {
  const gemm::Gemm gemm(Type::i8, 70, 75, 2, 4);
  const Factors factors = factors_of(gemm);
  const Floats right = plain_gemm(gemm, whole(factors.data), whole(factors.weights));
  const auto is_found = [&](std::size_t at) {
    Floats result = right;
    ++result[at];
    try {
      return wrong_outputs(gemm, factors, result) > 0;
    } catch (const WrongAnswer&) {
      return true;
    }
  };
  EXPECT_TRUE(is_found(0));
  EXPECT_TRUE(is_found(right.size() - 1));
  for (std::size_t i = 0; i < 100; ++i) EXPECT_TRUE(is_found(random_bits(19, i) % right.size()));
}

TEST(Products, AnElementThatDoesNotRepeatIsNamed) {
  const Repeating shape{Format::f32, {5, 3}, {500, 61}, {500, 67}};  // It takes two pieces.
  Floats result(shape.bytes() / sizeof(float));
  result.back() = -0.0F;
  EXPECT_NO_THROW(corner_of(shape, result));
  result.back() = NAN;
  EXPECT_THAT([&] { corner_of(shape, result); },
              testing::ThrowsMessage<WrongAnswer>(
                  HasSubstr("(matrix 4, row 499, column 499) is nan, but (matrix 1, row 11, column "
                            "30) has the same factors and is 0")));
}

TEST(Products, TheLayersComeFromTheZooWithTheirSizes) {
  const auto shape_of = [](const char* name) {
    const conv::Layer layer = conv::layer_named(name);
    return fmt::format("{}x{} -> {}x{}{}", layer.y.inputs, layer.channels, layer.x.outputs(),
                       layer.filters, layer.depthwise ? " depthwise" : "");
  };
  EXPECT_EQ(shape_of("resnet_stem"), "224x3 -> 112x64");
  EXPECT_EQ(shape_of("inception_1x7"), "17x128 -> 17x128");
  EXPECT_EQ(shape_of("refinedet_dilated"), "10x512 -> 10x1024");
  EXPECT_EQ(shape_of("mobilenet_dw_strided"), "56x144 -> 28x144 depthwise");
  for (const char* name : conv::layer_names()) EXPECT_NO_THROW(shape_of(name)) << name;
}

TEST(Products, WorkLeavesOutThePadding) {
  const Cost batched = cost(gemm::Gemm(Type::bf16, 1000, 2000, 3000, 5));
  EXPECT_EQ(batched.operations, 6e10);
  EXPECT_EQ(batched.bytes, 1.1e8);
  // Of the 21 taps along each side of a map of 7, two are in the padding.
  EXPECT_EQ(cost(conv::Conv(Type::f32, conv::layer_named("resnet_late"), 1)).operations,
            2 * 19 * 19 * 512 * 512);
}

Device gpu(const char* capability) {
  return {.name = "cuda:0", .is_gpu = true, .facts = {{"compute_capability", capability}}};
}

TEST(Products, TheCeilingIsOneThatBoundsItOnTheDevice) {
  const auto ceilings = [](const auto& problem) {
    Words names;
    for (const Device& device : {Device{.name = "cpu"}, gpu("9.0"), gpu("10.0")})
      names.push_back(ceiling_for(problem.type, cost(problem), device));
    return names;
  };
  EXPECT_THAT(ceilings(gemm::Gemm(Type::f32, 512, 512, 512, 1)), testing::Each("f32"));
  EXPECT_THAT(ceilings(gemm::Gemm(Type::f32, 1, 1, 131072, 1)), testing::Each("triad"));
  EXPECT_THAT(ceilings(gemm::Gemm(Type::bf16, 4096, 4096, 4096, 1)),
              ElementsAre("", "tensor_bf16", ""));
  EXPECT_THAT(ceilings(conv::Conv(Type::i8, conv::layer_named("resnet_1x1"), 8)),
              ElementsAre("", "triad", "triad"));
}

TEST(Products, OnlySomeGpusHaveTf32AndATensorCeiling) {
  const peak::Peak ceiling{peak::what_named("tensor_i8")};
  for (const char* capability : {"8.0", "9.0", "12.0"})
    EXPECT_EQ(obstacle(ceiling, gpu(capability)), "");
  EXPECT_THAT(obstacle(ceiling, gpu("7.5")), HasSubstr("8.0 or later"));
  EXPECT_THAT(obstacle(ceiling, gpu("10.0")), HasSubstr("tcgen05"));
  const gemm::Gemm gemm(Type::tf32, 1, 1, 1, 1);
  EXPECT_EQ(obstacle(gemm, gpu("10.0")), "");
  EXPECT_THAT(obstacle(gemm, gpu("7.5")), HasSubstr("has no tf32"));
}

class Onednn : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (!has_module("onednn")) GTEST_SKIP() << "this build has no oneDNN";
  }
};

TEST_F(Onednn, MultipliesSquareThinAndBatchedMatrices) {
  // A processor may lack the 16-bit types, so each of the others must pass by itself.
  for (const char* types : {"f32", "i8", "f16,bf16,i8"}) {
    for (const char* environment : {"", "ONEDNN_MAX_CPU_ISA=AVX2"}) {
      expect_verified(fmt::format("^gemm --device cpu --threads 1,3 --set dtype={} --set batch=1,5 "
                                  "--set size=1x1x1,1x1x131072,3x301x65,200x200x200",
                                  types),
                      environment, {"gemm/onednn"});
    }
  }
}

TEST_F(Onednn, ConvolvesEveryLayer) {
  const Outcome outcome = kerngauge(
      "verify ^conv --device cpu --threads 2 --preset full --set dtype=f32,f16,bf16,i8 --set "
      "batch=4");
  ASSERT_EQ(outcome.status, 0) << outcome;
  for (const char* layer : conv::layer_names()) {
    for (const char* type : {"f32", "i8"})
      EXPECT_THAT(outcome.out,
                  ContainsRegex(fmt::format("dtype:{}/layer:{}/[^ ]+ +ok ", type, layer)));
  }
}

TEST_F(Onednn, ItsChoiceAndVersionAreRecordedAndOnlyATrueCeilingIsTaken) {
  const Outcome outcome = kerngauge(
      "run ^gemm --device cpu --threads 1 --set dtype=f32,tf32,i8 --set size=1024x1024x1024 "
      "--rounds 1 --min-time 1e-4 --out " +
      path("run.json"));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("cpu has no tf32"));
  const Json run = read_json("run.json");
  EXPECT_THAT(run["context"]["kerngauge"]["libraries"]["onednn"].text(), ContainsRegex("^[23]\\."));
  const Json floats = iteration_rows(run, "dtype:f32").at(0),
             bytes = iteration_rows(run, "dtype:i8").at(0);
  EXPECT_NE(floats["notes"]["implementation"].text(), "");
  EXPECT_GT(number(floats["ceiling_share"]), 0);
  EXPECT_TRUE(bytes["ceiling_share"].is_null());
}

TEST_F(Onednn, ADumpHoldsTheCorner) {
  const auto dumps = outputs_of<float>(
      "^gemm --device cpu --threads 1 --set dtype=f32 --set size=100x5x9 --set batch=4",
      path("dump"));
  ASSERT_EQ(dumps.size(), 1);
  EXPECT_THAT(dumps.begin()->second.shape, ElementsAre(3, 61, 5));
}

TEST_F(Onednn, BadSizesAreRefused) {
  for (const auto& [selection, cause] :
       {std::pair("^gemm --set size=512", "size must be"),
        {"^gemm --set size=0x1x1", "from 1 to"},
        {"^gemm --set size=1x1x16000001", "a longer sum is not exact"},
        {"^gemm --set size=2000000000x2000000000x1", "more than any memory holds"},
        {"^conv --set batch=2147483648", "the limit is 2147483647"},
        {"^conv --set layer=lenet", "has no value 'lenet'"}}) {
    EXPECT_TRUE(refused(kerngauge(fmt::format("list --device cpu {}", selection)), cause));
  }
}

TEST(Products, CublasAndCudnnAreRight) {
  if (device("cuda:0").is_null()) GTEST_SKIP() << "there is no cuda device";
  if (has_module("cublas")) expect_verified("^gemm --device cuda:0", "", {"gemm/cublas"});
  if (has_module("cudnn")) expect_verified("^conv --device cuda:0", "", {"conv/cudnn"});
}

}  // namespace
}  // namespace kerngauge::test
