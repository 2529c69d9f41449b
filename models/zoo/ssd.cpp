// Single-shot detectors. The first five follow the configurations of the same names in TensorFlow's
// Object Detection API.
#include <array>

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

using Widths = std::vector<int>;

Map convolutions_3x3(Map x, const Widths& widths) {
  for (const int channels : widths) x = x.conv(channels, 3);
  return x;
}

/// What pruning left of SSD300 on VGG-16 (Liu et al., 2016).
struct PrunedSsd {
  std::array<Widths, 5> stages;
  int fc6, dilation, fc7;
  std::array<Branch, 4> extras;
  int first_anchors, classes;
};

Network pruned_ssd(Map x, const PrunedSsd& widths) {
  const Window pool{2, 2};
  std::vector<Map> outputs;
  for (std::size_t stage = 0; stage < widths.stages.size(); ++stage) {
    x = convolutions_3x3(stage == 0 ? x : x.max_pool(pool), widths.stages.at(stage));
    if (stage == 3) predict_boxes(outputs, x, widths.first_anchors, widths.classes, head_3x3);
  }
  x = x.max_pool(3).conv(widths.fc6, {3, 1, Padding::same, widths.dilation}).conv(widths.fc7);
  predict_boxes(outputs, x, 6, widths.classes, head_3x3);
  for (std::size_t extra = 0; extra < widths.extras.size(); ++extra) {
    const bool halves = extra < 2;
    x = single_3x3(x, widths.extras.at(extra), halves ? Window{3, 2} : unpadded);
    predict_boxes(outputs, x, halves ? 6 : 4, widths.classes, head_3x3);
  }
  return finish(outputs);
}

/// RefineDet's two steps: each source refines the anchors, and a pyramid on them finds the objects.
/// The sources go from coarse to fine. Pruning leaves the pyramid's sums at 256 channels.
Network refine_and_detect(const Map& top, std::initializer_list<Map> finer, int width, int anchors,
                          int classes) {
  constexpr int object_or_not = 2;
  std::vector<Map> outputs;
  Map x = convolutions_3x3(top, {width, width, width});
  predict_boxes(outputs, top, anchors, object_or_not, head_3x3);
  predict_boxes(outputs, x, anchors, classes, head_3x3);
  for (const Map& source : finer) {
    const Map lateral = source.conv(width, 3).conv(256, 3, linear);
    x = x.transposed_conv(256, 2, 2, linear).add(lateral, Activation::relu).conv(width, 3);
    predict_boxes(outputs, source, anchors, object_or_not, head_3x3);
    predict_boxes(outputs, x, anchors, classes, head_3x3);
  }
  return finish(outputs);
}

/// Of the backbone's 17 convolutions, in their order.
using RefineDetWidths = std::array<int, 17>;

/// Wide margins grow the map to 48x64 at stride 8, so that it halves evenly from there on.
Network pedestrian_refinedet(const RefineDetWidths& w, int pyramid) {
  const Window growing{3, 1, Margins{2, 2}}, by_two{2, 2};
  Map x = Map::image(360, 480).conv(w[0], growing).conv(w[1], growing).max_pool(by_two);
  x = x.conv(w[2], 3).conv(w[3], growing).max_pool(by_two);
  x = x.conv(w[4], growing).conv(w[5], growing).conv(w[6], {2, 2, Margins{0, 1}});
  const Map conv4 = convolutions_3x3(x, {w[7], w[8], w[9]});
  const Map conv5 = convolutions_3x3(conv4.conv(w[10], by_two), {w[11], w[12]});
  const Map fc7 = conv5.conv(w[13], by_two).conv(w[14]);
  return refine_and_detect(single_3x3(fc7, {w[15], w[16]}, {3, 2}), {fc7, conv5, conv4}, pyramid, 3,
                           2);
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
  const std::vector<Map> stages = vgg_stages(Map::image(320, 320), 16);
  const Map fc7 = stages[4].max_pool({2, 2}).conv(1024, {3, 1, Padding::same, 3}).conv(1024);
  return refine_and_detect(halve(fc7, 512), {fc7, stages[4], stages[3]}, 256, 4, voc_classes);
}

Network refinedet_pedestrians() {
  return pedestrian_refinedet(
      {64, 64, 128, 128, 256, 256, 256, 512, 512, 512, 512, 512, 512, 1024, 1024, 256, 512}, 256);
}

Network refinedet_pedestrians_pruned() {
  return pedestrian_refinedet({12, 20, 26, 56, 78, 40, 42, 84, 62, 62, 22, 32, 42, 12, 12, 4, 6},
                              4);
}

Network ssd_adas() {
  return pruned_ssd(Map::image(360, 480),
                    {.stages = {{{14, 32}, {40, 26}, {104, 26, 52}, {104, 52, 154}, {52, 52, 52}}},
                     .fc6 = 104,
                     .dilation = 6,
                     .fc7 = 308,
                     .extras = {{{26, 52}, {14, 26}, {14, 26}, {14, 26}}},
                     .first_anchors = 4,
                     .classes = 4});
}

Network ssd_pedestrians() {
  return pruned_ssd(Map::image(360, 640),
                    {.stages = {{{8, 14}, {26, 52}, {52, 52, 52}, {104, 52, 52}, {52, 52, 52}}},
                     .fc6 = 104,
                     .dilation = 1,
                     .fc7 = 104,
                     .extras = {{{26, 52}, {14, 26}, {14, 26}, {14, 26}}},
                     .first_anchors = 12,
                     .classes = 2});
}

Network ssd_traffic() {
  return pruned_ssd(Map::image(360, 480),
                    {.stages = {{{14, 30}, {44, 50}, {68, 54, 108}, {248, 190, 110}, {2, 2, 2}}},
                     .fc6 = 2,
                     .dilation = 1,
                     .fc7 = 32,
                     .extras = {{{6, 84}, {8, 8}, {2, 32}, {2, 6}}},
                     .first_anchors = 8,
                     .classes = 4});
}

Network ssd_caffe_mobilenet_v2() {
  constexpr int bdd_classes = 11;
  std::vector<Map> levels = caffe_mobilenet_v2_expansions(Map::image(360, 480));
  for (const int channels : {512, 256}) levels.push_back(halve(levels.back(), channels));
  constexpr std::array anchors{8, 6, 6, 6, 4};
  std::vector<Map> outputs;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    predict_boxes(outputs, levels[i], anchors.at(i), bdd_classes, head_3x3);
  }
  return finish(outputs);
}

// It also segments the image, from the end of its pyramid. A box has two more numbers.
Network multi_task_resnet18() {
  constexpr int box_numbers = 6, object_classes = 4, pixel_classes = 16;
  const auto join = [](const Map& coarse, const Map& fine) {
    return coarse.conv(fine.shape().channels, 1, linear)
        .upsample(2, Interpolation::half_pixel)
        .add(fine);
  };
  const Map stride_2 = Map::image(320, 512).conv(64, {7, 2});
  std::vector<Map> levels = resnet18_stages(stride_2.max_pool({2, 2}));
  for (std::size_t i = levels.size() - 1; i-- > 0;) levels[i] = join(levels[i + 1], levels[i]);
  std::vector outputs{
      head_1x1(join(levels[0], stride_2), pixel_classes).upsample(2, Interpolation::half_pixel)};

  levels.push_back(halve(levels.back(), 512));
  for (int i = 0; i < 2; ++i) levels.push_back(single_3x3(levels.back(), {128, 256}, unpadded));
  for (const Map& level : levels) {
    const int anchors = &level == &levels.back() ? 4 : 6;
    outputs.push_back(head_3x3(level, anchors * box_numbers));
    outputs.push_back(head_3x3(level, anchors * object_classes));
  }
  return finish(outputs);
}

}  // namespace kerngauge::models
