#include "kernels/conv/layers.hpp"

#include "models/zoo/zoo.hpp"

namespace kerngauge::conv {
namespace {

using models::Op;

/// It is the network's first layer with this window and this height of output.
struct Pick {
  const char *name, *network;
  Op op;
  int taps_down, taps_across, stride, dilation, height;
};

constexpr std::array picks{
    Pick{"resnet_stem", "resnet50", Op::conv, 7, 7, 2, 1, 112},
    Pick{"resnet_3x3", "resnet50", Op::conv, 3, 3, 1, 1, 56},
    Pick{"resnet_1x1", "resnet50", Op::conv, 1, 1, 1, 1, 28},
    Pick{"resnet_late", "resnet50", Op::conv, 3, 3, 1, 1, 7},
    Pick{"vgg_3x3", "vgg_16_tf", Op::conv, 3, 3, 1, 1, 28},
    Pick{"inception_1x7", "inception_v3", Op::conv, 1, 7, 1, 1, 17},
    Pick{"inception_5x5", "inception_v3", Op::conv, 5, 5, 1, 1, 35},
    Pick{"yolo_strided", "yolov3_voc", Op::conv, 3, 3, 2, 1, 26},
    Pick{"refinedet_dilated", "refinedet_VOC_tf", Op::conv, 3, 3, 1, 3, 10},
    Pick{"mobilenet_dw", "mobilenet_v1_1_0_224_tf", Op::depthwise, 3, 3, 1, 1, 56},
    Pick{"mobilenet_dw_strided", "mobilenet_v2", Op::depthwise, 3, 3, 2, 1, 28},
    Pick{"efficientnet_dw", "efficientNet-edgetpu-S_tf", Op::depthwise, 5, 5, 1, 1, 14}};

bool is_picked(const Pick& pick, const models::Layer& layer) {
  return layer.op == pick.op && layer.y.kernel == pick.taps_down &&
         layer.x.kernel == pick.taps_across && layer.y.stride == pick.stride &&
         layer.y.dilation == pick.dilation && layer.shape.height == pick.height;
}

/// The zoo may pad one end more than the other, which few of cuDNN's engines take. Both ends get
/// the larger padding, as in PyTorch, and the output keeps its size.
Slide slide_of(const models::Slide& slide, int inputs, int outputs) {
  const int after = ((outputs - 1) * slide.stride) + slide.span() - inputs - slide.pad_before;
  const auto size = [](int number) { return static_cast<std::size_t>(number); };
  return {size(inputs), size(slide.kernel), size(slide.stride), size(slide.dilation),
          size(std::max(slide.pad_before, after))};
}

}  // namespace

std::vector<const char*> layer_names() {
  std::vector<const char*> names(picks.size());
  std::ranges::transform(picks, names.begin(), &Pick::name);
  return names;
}

Layer layer_named(const std::string& name) {
  for (const Pick& pick : picks) {
    const models::ZooEntry* const entry = models::find_in_zoo(pick.network);
    if (pick.name != name || entry == nullptr) continue;
    const models::Network network = entry->build();
    for (const models::Layer& layer : network.layers) {
      if (!is_picked(pick, layer)) continue;
      const models::Shape input = network.input_of(layer).shape;
      return {slide_of(layer.y, input.height, layer.shape.height),
              slide_of(layer.x, input.width, layer.shape.width),
              static_cast<std::size_t>(input.channels),
              static_cast<std::size_t>(layer.shape.channels), layer.op == Op::depthwise};
    }
  }
  throw std::logic_error("the zoo has no layer " + name);
}

}  // namespace kerngauge::conv
