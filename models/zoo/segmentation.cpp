// Segmenters, which give each pixel a score for each class.
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

constexpr int cityscapes_classes = 19;

Map doubled(const Map& x, int channels, Map::Then then = linear) {
  return x.transposed_conv(channels, 2, 2, then);
}

/// The decoder is only as wide as there are classes. The stages are at strides 4 to 32.
Network semantic_fpn(const std::vector<Map>& stages) {
  constexpr int width = cityscapes_classes;
  Map x = stages[3].conv(width, 3, Activation::relu);
  for (const Map& finer : {stages[2], stages[1], stages[0]}) {
    const Map shortcut = finer.conv(width, 1, linear);
    const Map lateral = finer.conv(width, 3, Activation::relu)
                            .conv(width, 3, linear)
                            .add(shortcut, Activation::relu);
    x = doubled(x, width).add(lateral);
    x = x.conv(width, 3, linear).add(x, Activation::relu);
  }
  return finish({doubled(doubled(x, width), width)});
}

Window dilated(Kernel kernel, int dilation) { return {kernel, 1, Padding::same, dilation}; }

/// A pool keeps the input's channels, and a convolution makes the rest.
Map halve_and_widen(const Map& x, int channels, int pool) {
  return concat({x.conv(channels - x.shape().channels, {3, 2}), x.max_pool({pool, 2})});
}

Map enet_unit(const Map& x, const Window& window = 3) {
  const int channels = x.shape().channels;
  return x.conv(channels / 4).conv(channels / 4, window).conv(channels).add(x);
}

Map enet_down(const Map& x, int channels) {
  const int waist = x.shape().channels / 4;
  const Map shortcut = x.conv(channels).max_pool({3, 2});
  return x.conv(waist, {3, 2}).conv(waist, 3).conv(channels).add(shortcut);
}

Map enet_up(const Map& x, int channels) {
  const int waist = x.shape().channels / 4;
  const Map shortcut = x.conv(channels).upsample(2);
  return doubled(x.conv(waist), waist, Activation::relu).conv(channels).add(shortcut);
}

/// Two 3x3 convolutions, each as a column and a row.
Map erfnet_unit(const Map& input, int dilation = 1) {
  const int channels = input.shape().channels;
  Map x = input;
  for (const int gaps : {1, dilation}) {
    x = x.conv(channels, dilated({3, 1}, gaps)).conv(channels, dilated({1, 3}, gaps));
  }
  return x.add(input);
}

/// U-Net (Ronneberger et al., 2015). Its top level has `width` channels, and `rising` come up to
/// it.
Network unet(int side, int width, int rising, int classes) {
  constexpr int depth = 4;
  const auto twice = [](const Map& x, int channels) {
    return x.conv(channels, 3).conv(channels, 3);
  };
  Map x = twice(Map::image(side, side), width);
  std::vector<Map> skips;
  for (int level = 1; level <= depth; ++level) {
    skips.push_back(x);
    x = twice(x.max_pool({2, 2}), width << level);
  }
  for (int level = depth - 1; level >= 0; --level, skips.pop_back()) {
    x = twice(concat({skips.back(), doubled(x, rising << level)}), width << level);
  }
  return finish({x.conv(classes, 1, linear)});
}

}  // namespace

// Its scores are at half of the image's size.
Network googlenet_fpn() {
  constexpr int width = 32;
  const std::vector<Map> stages = googlenet_stages(Map::image(256, 512));
  const auto join = [](const Map& coarse, const Map& fine) {
    const Map lateral = fine.conv(width, 1, linear);
    return coarse.transposed_conv(width, 4, 2, linear).add(lateral);
  };
  Map x = stages[3].conv(width, 1, linear);
  for (const Map& finer : {stages[2], stages[1]}) x = join(x, finer).conv(width, 3, linear);
  return finish({join(x, stages[0]).transposed_conv(cityscapes_classes, 4, 2, linear)});
}

Network semantic_fpn_resnet18() {
  return semantic_fpn(resnet18_stages(resnet_stem(Map::image(256, 512))));
}

Network semantic_fpn_mobilenet_v2() {
  return semantic_fpn(mobilenet_v2_stages(Map::image(512, 1024, Activation::relu6)));
}

// ENet (Paszke et al., 2016) as changed for the DPU: no unpooling, and whole 5x5 windows.
Network enet() {
  Map x = enet_down(halve_and_widen(Map::image(512, 1024), 16, 3), 64);
  for (int i = 0; i < 4; ++i) x = enet_unit(x);
  x = enet_down(x, 128);
  for (const int dilation : {2, 8, 2, 8}) {
    x = enet_unit(enet_unit(x), dilated(3, dilation));
    x = enet_unit(enet_unit(x, 5), dilated(3, 2 * dilation));
  }
  x = enet_unit(enet_unit(enet_up(x, 64)));
  return finish({doubled(enet_unit(enet_up(x, 16)), cityscapes_classes)});
}

// ERFNet (Romera et al., 2017), with a class for the pixels that have no label.
Network erfnet() {
  Map x = halve_and_widen(halve_and_widen(Map::image(512, 1024), 16, 2), 64, 2);
  for (int i = 0; i < 5; ++i) x = erfnet_unit(x);
  x = halve_and_widen(x, 128, 2);
  for (const int dilation : {2, 4, 8, 16, 2, 4, 8, 16}) x = erfnet_unit(x, dilation);
  for (const int channels : {64, 16})
    x = erfnet_unit(erfnet_unit(x.transposed_conv(channels, 3, 2)));
  return finish({x.transposed_conv(cityscapes_classes + 1, 3, 2)});
}

Network unet_chaos() { return unet(512, 16, 16, 2); }

Network unet_nuclei() { return unet(128, 32, 16, 1); }

}  // namespace kerngauge::models
