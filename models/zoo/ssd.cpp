// Single-shot detectors. All but the last two follow the configurations of the same names in
// TensorFlow's Object Detection API.
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

/// Each count includes the background. The API keeps the gaps in COCO's numbering.
constexpr int coco_ids = 91, coco_classes = 81, voc_classes = 21;
constexpr int box_coordinates = 4;

/// Adds two outputs, the anchors' boxes and their scores. `head(x, channels)` makes one.
void predict_boxes(std::vector<Map>& outputs, const Map& x, int anchors, int classes,
                   const auto& head) {
  outputs.push_back(head(x, anchors * box_coordinates));
  outputs.push_back(head(x, anchors * classes));
}

Map head_1x1(const Map& x, int channels) { return x.conv(channels, 1, linear); }
Map head_3x3(const Map& x, int channels) { return x.conv(channels, 3, linear); }
Map separable_head(const Map& x, int channels) { return head_1x1(x.depthwise(3), channels); }

Map halve(const Map& x, int channels) { return x.conv(channels / 2).conv(channels, {3, 2}); }
Map separable_halve(const Map& x, int channels) {
  return x.conv(channels / 2).depthwise({3, 2}).conv(channels);
}

Map image_300() { return Map::image(300, 300, Activation::relu6); }

/// Predicts from the backbone's two maps, and from four more that `shrink` makes.
Network ssd(const Features& backbone, const auto& shrink, const auto& head) {
  std::vector<Map> outputs;
  predict_boxes(outputs, backbone.stride_16, 3, coco_ids, head);
  Map x = backbone.stride_32;
  predict_boxes(outputs, x, 6, coco_ids, head);
  for (const int channels : {512, 256, 256, 128}) {
    x = shrink(x, channels);
    predict_boxes(outputs, x, 6, coco_ids, head);
  }
  return finish(outputs);
}

}  // namespace

Network ssd_mobilenet_v1() { return ssd(mobilenet_v1_features(image_300()), halve, head_1x1); }

Network ssd_mobilenet_v2() {
  return ssd(mobilenet_v2_features(image_300()), separable_halve, head_3x3);
}

Network ssdlite_mobilenet_v2() {
  return ssd(mobilenet_v2_features(image_300()), separable_halve, separable_head);
}

Network ssd_inception_v2() { return ssd(slim_inception_v2_features(image_300()), halve, head_3x3); }

// RetinaNet. Its levels share their heads' weights, but not the batch normalisations folded in.
Network ssd_resnet50_fpn() {
  const std::vector<Map> stages = slim_resnet50_stages(Map::image(640, 640, Activation::relu6));
  const Map top = stages[3].conv(256, 1, linear);
  std::vector<Map> levels{top};
  Map x = top;
  for (const Map& finer : {stages[2], stages[1]}) {
    const Map lateral = finer.conv(256, 1, linear);
    x = x.upsample(2).add(lateral);
    levels.insert(levels.begin(), x.conv(256, 3));
  }
  for (int i = 0; i < 2; ++i) levels.push_back(levels.back().conv(256, {3, 2}));

  const auto tower = [](Map map, int channels) {
    for (int i = 0; i < 4; ++i) map = map.conv(256, 3);
    return head_3x3(map, channels);
  };
  std::vector<Map> outputs;
  for (const Map& level : levels) predict_boxes(outputs, level, 6, coco_ids, tower);
  return finish(outputs);
}

// MLPerf Inference's ssd_r34.py, whose heads stride by 3.
Network ssd_resnet34() {
  const auto head = [](const Map& map, int channels) { return map.conv(channels, {3, 3}, linear); };
  std::vector<Map> outputs;
  Map x = resnet34_at_stride_8(Map::image(1200, 1200));
  predict_boxes(outputs, x, 4, coco_classes, head);
  for (const int channels : {512, 512, 256}) {
    x = halve(x, channels);
    predict_boxes(outputs, x, 6, coco_classes, head);
  }
  for (const int stride : {2, 1}) {
    x = x.conv(128).conv(256, {3, stride, Padding::valid});
    predict_boxes(outputs, x, 4, coco_classes, head);
  }
  return finish(outputs);
}

// RefineDet320 on VGG-16 (Zhang et al., 2018), less its L2 normalisations, which no DPU runs.
// Vitis AI's decoder has a fourth anchor. Its table lists 8% more operations than this graph has.
Network refinedet_voc() {
  constexpr int anchors = 4, object_or_not = 2;
  const std::vector<Map> stages = vgg_stages(Map::image(320, 320), 16);
  const Map fc7 = stages[4].max_pool({2, 2}).conv(1024, {3, 1, Padding::same, 3}).conv(1024);
  const Map top = halve(fc7, 512);

  std::vector<Map> outputs;
  Map x = top.conv(256, 3).conv(256, 3).conv(256, 3);
  predict_boxes(outputs, top, anchors, object_or_not, head_3x3);
  predict_boxes(outputs, x, anchors, voc_classes, head_3x3);
  for (const Map& source : {fc7, stages[4], stages[3]}) {
    const Map lateral = source.conv(256, 3).conv(256, 3, linear);
    x = x.transposed_conv(256, 2, 2, linear).add(lateral, Activation::relu).conv(256, 3);
    predict_boxes(outputs, source, anchors, object_or_not, head_3x3);
    predict_boxes(outputs, x, anchors, voc_classes, head_3x3);
  }
  return finish(outputs);
}

}  // namespace kerngauge::models
