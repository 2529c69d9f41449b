// Residual networks (He et al., 2015 and 2016). The variants differ in where they stride.
#include <array>

#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

struct ResNetStage {
  int width, units;
};

/// ResNet-34 has the stages of ResNet-50, and ResNet-101 and -152 lengthen them.
std::array<ResNetStage, 4> stages(int depth) {
  if (depth == 152) return {{{64, 3}, {128, 8}, {256, 36}, {512, 3}}};
  return {{{64, 3}, {128, 4}, {256, depth == 101 ? 23 : 6}, {512, 3}}};
}

Map subsample(const Map& x, int stride) { return stride == 1 ? x : x.max_pool({1, stride}); }

/// The stage's first unit takes the stride, and a convolution on its shortcut if `project`.
Map basic_stage(Map x, ResNetStage stage, int stride, bool project) {
  for (int unit = 0; unit < stage.units; ++unit) {
    const Map shortcut = unit == 0 && project ? x.conv(stage.width, {1, stride}, linear) : x;
    x = x.conv(stage.width, {3, unit == 0 ? stride : 1})
            .conv(stage.width, 3, linear)
            .add(shortcut, Activation::relu);
  }
  return x;
}

/// Of a bottleneck's first two convolutions.
struct Strides {
  int of_1x1 = 1, of_3x3 = 1;
};

Map residual(const Map& x, int width, Strides strides) {
  return x.conv(width, {1, strides.of_1x1})
      .conv(width, {3, strides.of_3x3})
      .conv(4 * width, 1, linear);
}

Map bottleneck(const Map& x, int width, Strides strides = {}) {
  const int stride = strides.of_1x1 * strides.of_3x3;
  const Map shortcut = x.shape().channels == 4 * width ? subsample(x, stride)
                                                       : x.conv(4 * width, {1, stride}, linear);
  return residual(x, width, strides).add(shortcut, Activation::relu);
}

/// The batch normalisation follows a sum, so it stays a layer of its own.
Map preactivated_bottleneck(const Map& x, int width, int stride) {
  const Map activated = x.depthwise();
  const Map shortcut = x.shape().channels == 4 * width
                           ? subsample(x, stride)
                           : activated.conv(4 * width, {1, stride}, linear);
  return residual(activated, width, {.of_3x3 = stride}).add(shortcut);
}

/// Every stage but the first halves the map in its first unit.
Map resnet50_halving_by(Strides halves, const Map& image) {
  Map x = resnet_stem(image);
  for (const auto [width, units] : stages(50)) {
    for (int unit = 0; unit < units; ++unit) {
      x = bottleneck(x, width, unit == 0 && width > 64 ? halves : Strides{});
    }
  }
  return x;
}

/// In TF-slim, every stage but the last halves the map in its last unit.
int slim_stride(ResNetStage stage, int unit) {
  return unit == stage.units - 1 && stage.width < 512 ? 2 : 1;
}

}  // namespace

Map resnet_stem(const Map& image, Map::Then then) {
  return image.conv(64, {7, 2}, then).max_pool({3, 2});
}

// The published 3.65 GOP implies a convolution on the first stage's shortcut too: 3.63 without.
Network resnet18() {
  Map x = resnet_stem(Map::image(224, 224));
  for (const int width : {64, 128, 256, 512}) {
    x = basic_stage(x, {width, 2}, width > 64 ? 2 : 1, true);
  }
  return classify(x, imagenet);
}

Network resnet50() {
  return classify(resnet50_halving_by({.of_1x1 = 2}, Map::image(224, 224)), imagenet);
}

Map resnet50_v1_5_features(const Map& image) { return resnet50_halving_by({.of_3x3 = 2}, image); }

Network resnet50_v1_5(int classes) {
  return classify(resnet50_v1_5_features(Map::image(224, 224)), classes);
}

Network slim_resnet_v1(int depth) {
  Map x = resnet_stem(Map::image(224, 224));
  for (const ResNetStage stage : stages(depth)) {
    for (int unit = 0; unit < stage.units; ++unit) {
      x = bottleneck(x, stage.width, {.of_3x3 = slim_stride(stage, unit)});
    }
  }
  return classify(x, imagenet);
}

Network slim_resnet_v2(int depth) {
  Map x = resnet_stem(Map::image(299, 299), linear);
  for (const ResNetStage stage : stages(depth)) {
    for (int unit = 0; unit < stage.units; ++unit) {
      x = preactivated_bottleneck(x, stage.width, slim_stride(stage, unit));
    }
  }
  return classify(x.depthwise(), imagenet_and_background);
}

Map resnet34_at_stride_8(const Map& image) {
  const auto sizes = stages(34);
  Map x = basic_stage(resnet_stem(image), sizes[0], 1, false);
  x = basic_stage(x, sizes[1], 2, true);
  return basic_stage(x, sizes[2], 1, true);
}

// Slim's `store_non_strided_activations`: the stride leaves the last unit and follows the stage.
std::vector<Map> slim_resnet50_stages(const Map& image) {
  std::vector<Map> ends;
  for (const auto [width, units] : stages(50)) {
    Map x = ends.empty() ? resnet_stem(image) : subsample(ends.back(), 2);
    for (int unit = 0; unit < units; ++unit) x = bottleneck(x, width);
    ends.push_back(x);
  }
  return ends;
}

std::vector<Map> resnet18_stages(const Map& pooled, std::initializer_list<int> widths) {
  std::vector<Map> ends;
  for (const int width : widths) {
    const Map x = ends.empty() ? pooled : ends.back();
    ends.push_back(basic_stage(x, {width, 2}, ends.empty() ? 1 : 2, width != x.shape().channels));
  }
  return ends;
}

}  // namespace kerngauge::models
