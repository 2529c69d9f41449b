// MobileNets (Howard et al., 2017; Sandler et al., 2018) and their relatives for the Edge TPU.
#include <cmath>

#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

/// To the nearest multiple of 8, or the next if that would lose more than a tenth.
int scaled(int channels, double width) {
  const double exact = channels * width;
  const int nearest = 8 * static_cast<int>(std::lround(exact / 8));
  return nearest < 0.9 * exact ? nearest + 8 : nearest;
}

/// Blocks that expand their input, filter it and project it. The first one takes the stride.
struct MobileNetStage {
  int blocks, channels, stride, expansion;
  int kernel = 3;
};

/// Ends a block, with a shortcut from its input where the shapes allow one.
Map project(const Map& filtered, const Map& input, int channels, int stride = 1) {
  const Map output = filtered.conv(channels, {1, stride}, linear);
  return output.shape() == input.shape() ? output.add(input) : output;
}

Map expand(const Map& x, int expansion, const Window& window = {}) {
  return x.conv(x.shape().channels * expansion, window);
}

Map inverted_residuals(Map x, MobileNetStage stage, double width) {
  for (int block = 0; block < stage.blocks; ++block) {
    const Window window{stage.kernel, block == 0 ? stage.stride : 1};
    x = project(expand(x, stage.expansion).depthwise(window), x, scaled(stage.channels, width));
  }
  return x;
}

/// The last maps at strides 4, 8 and 16.
std::vector<Map> v2_early_stages(const Map& image, double width) {
  const Map x =
      image.conv(scaled(32, width), {3, 2}).depthwise(3).conv(scaled(16, width), 1, linear);
  const Map stride_4 = inverted_residuals(x, {2, 24, 2, 6}, width);
  const Map stride_8 = inverted_residuals(stride_4, {3, 32, 2, 6}, width);
  const Map halved = inverted_residuals(stride_8, {4, 64, 2, 6}, width);
  return {stride_4, stride_8, inverted_residuals(halved, {3, 96, 1, 6}, width)};
}

/// A detector takes its first map from inside the last block that strides.
Features v2_late_features(const Map& stride_16, double width) {
  const Map expanded = expand(stride_16, 6);
  Map x = project(expanded.depthwise({3, 2}), stride_16, scaled(160, width));
  x = inverted_residuals(x, {2, 160, 1, 6}, width);
  x = inverted_residuals(x, {1, 320, 1, 6}, width);
  return {expanded, x.conv(scaled(1280, width))};
}

}  // namespace

std::vector<Map> mobilenet_v1_stages(const Map& image, double width) {
  const auto stage = [width](Map x, int blocks, int channels, int stride) {
    for (int block = 0; block < blocks; ++block) {
      x = x.depthwise({3, block == 0 ? stride : 1}).conv(scaled(channels, width));
    }
    return x;
  };
  const Map x = stage(image.conv(scaled(32, width), {3, 2}), 1, 64, 1);
  const Map stride_8 = stage(stage(x, 2, 128, 2), 2, 256, 2);
  const Map stride_16 = stage(stride_8, 6, 512, 2);
  return {stride_8, stride_16, stage(stride_16, 2, 1024, 2)};
}

Features mobilenet_v1_features(const Map& image, double width) {
  const std::vector<Map> stages = mobilenet_v1_stages(image, width);
  return {stages[1], stages[2]};
}

Network mobilenet_v1(double width, int side, int classes) {
  return classify(mobilenet_v1_features(Map::image(side, side, Activation::relu6), width).stride_32,
                  classes);
}

Features mobilenet_v2_features(const Map& image, double width) {
  return v2_late_features(v2_early_stages(image, width).back(), width);
}

std::vector<Map> mobilenet_v2_stages(const Map& image) {
  std::vector<Map> stages = v2_early_stages(image, 1);
  stages.push_back(v2_late_features(stages.back(), 1).stride_32);
  return stages;
}

std::vector<Map> caffe_mobilenet_v2_expansions(const Map& image) {
  Map x = image.conv(32, {3, 2});
  for (const MobileNetStage stage :
       {MobileNetStage{1, 16, 1, 1}, {2, 24, 2, 6}, {3, 32, 2, 6}, {4, 64, 1, 6}}) {
    x = inverted_residuals(x, stage, 1);
  }
  const Map expanded = expand(x, 6);
  x = project(expanded.depthwise({3, 2}), x, 96);
  const auto [stride_16, stride_32] = v2_late_features(inverted_residuals(x, {2, 96, 1, 6}, 1), 1);
  return {expanded, stride_16, stride_32};
}

Network mobilenet_v2(double width, Activation activation, int classes) {
  return classify(mobilenet_v2_features(Map::image(224, 224, activation), width).stride_32,
                  classes);
}

// TF-slim's V3_EDGETPU. A stage's first block expands by 8, and the rest by 4.
Network mobilenet_edgetpu(double width) {
  Map x = Map::image(224, 224).conv(scaled(32, width), {3, 2}).conv(scaled(16, width), 1, linear);
  // In the early stages, one 3x3 convolution both expands and filters.
  for (const int channels : {32, 48}) {
    x = project(expand(x, 8, {3, 2}), x, scaled(channels, width));
    for (int i = 0; i < 3; ++i) x = project(expand(x, 4, 3), x, scaled(channels, width));
  }
  x = inverted_residuals(x, {1, 96, 2, 8}, width);
  x = inverted_residuals(x, {3, 96, 1, 4}, width);
  x = expand(x, 8).depthwise(3).conv(scaled(96, width), 1, linear);  // It has no shortcut.
  for (const MobileNetStage stage :
       {MobileNetStage{3, 96, 1, 4}, {1, 160, 2, 8, 5}, {3, 160, 1, 4, 5}, {1, 192, 1, 8}}) {
    x = inverted_residuals(x, stage, width);
  }
  return classify(x.conv(1280), imagenet_and_background);
}

// From efficientnet_edgetpu_builder.py in tensorflow/tpu.
Network efficientnet_edgetpu(double width, double depth, int side) {
  const auto deepened = [depth](MobileNetStage stage) {
    stage.blocks = static_cast<int>(std::ceil(stage.blocks * depth));
    return stage;
  };
  Map x = Map::image(side, side).conv(scaled(32, width), {3, 2});
  // The first stage has no shortcuts, and expands from 24 channels whatever the stem gives it.
  const int narrow = scaled(24, width);
  for (int block = 0; block < deepened({1, 24, 1, 4}).blocks; ++block) {
    x = x.conv(4 * narrow, 3).conv(narrow, 1, linear);
  }
  // Unlike in MobileNetEdgeTPU, the stride of a block with no depthwise is in its projection.
  for (const MobileNetStage stage : {deepened({2, 32, 2, 8}), deepened({4, 48, 2, 8})}) {
    for (int block = 0; block < stage.blocks; ++block) {
      x = project(expand(x, stage.expansion, 3), x, scaled(stage.channels, width),
                  block == 0 ? stage.stride : 1);
    }
  }
  for (const MobileNetStage stage :
       {MobileNetStage{5, 96, 2, 8, 5}, {4, 144, 1, 8, 5}, {2, 192, 2, 8, 5}}) {
    x = inverted_residuals(x, deepened(stage), width);
  }
  return classify(x.conv(scaled(1280, width)), imagenet_and_background);
}

}  // namespace kerngauge::models
