// YOLO v2 and v3 (Redmon and Farhadi), and v4 (Bochkovskiy et al., 2020).
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

/// For each anchor: a box, whether it holds an object, and a score for each class.
Map predict(const Map& x, int anchors, int classes) {
  return x.conv(anchors * (4 + 1 + classes), 1, linear);
}

/// Each pair is a 1x1 convolution to half of `channels` and a 3x3 to all of them.
Map pairs(Map x, int count, int channels) {
  for (int i = 0; i < count; ++i) x = x.conv(channels / 2).conv(channels, 3);
  return x;
}

Map darknet53_stage(const Map& input, int units, int channels) {
  Map x = input.conv(channels, {3, 2});
  for (int i = 0; i < units; ++i) x = pairs(x, 1, channels).add(x);
  return x;
}

Map join_finer(const Map& coarse, const Map& fine) {
  return concat({coarse.conv(coarse.shape().channels / 2).upsample(2), fine});
}

/// As in YOLOv3, but with the width of each unit's 1x1 convolution given.
Map pruned_stage(const Map& input, int channels, const std::vector<int>& waists) {
  Map x = input.conv(channels, {3, 2});
  for (const int waist : waists) x = single_3x3(x, {waist, channels}).add(x);
  return x;
}

/// Only `part` of the channels go through the units, and as many go round them.
Map cross_stage(const Map& input, int units, int channels, int part) {
  const Map halved = input.conv(channels, {3, 2});
  Map x = halved.conv(part);
  for (int i = 0; i < units; ++i) x = single_3x3(x, {channels / 2, part}).add(x);
  return concat({x.conv(part), halved.conv(part)}).conv(channels);
}

Map five_convolutions(const Map& x, int channels) {
  return pairs(x, 2, 2 * channels).conv(channels);
}

}  // namespace

Network yolov2_voc() {
  Map x = Map::image(448, 448, Activation::leaky).conv(32, 3).max_pool({2, 2}).conv(64, 3);
  for (const int channels : {128, 256})
    x = pairs(x.max_pool({2, 2}).conv(channels, 3), 1, channels);
  const Map fine = pairs(x.max_pool({2, 2}).conv(512, 3), 2, 512);
  x = pairs(fine.max_pool({2, 2}).conv(1024, 3), 2, 1024).conv(1024, 3).conv(1024, 3);
  x = concat({fine.conv(64).space_to_depth(2), x}).conv(1024, 3);
  return finish({predict(x, 5, 20)});
}

Network yolov3(int height, int width, int classes) {
  Map x = Map::image(height, width, Activation::leaky).conv(32, 3);
  x = darknet53_stage(darknet53_stage(x, 1, 64), 2, 128);
  const Map fine = darknet53_stage(x, 8, 256);
  const Map middle = darknet53_stage(fine, 8, 512);
  const Map coarse = darknet53_stage(middle, 4, 1024);

  std::vector<Map> outputs;
  for (const Map& level : {coarse, middle, fine}) {
    const int channels = level.shape().channels;
    x = pairs(outputs.empty() ? level : join_finer(x, level), 2, channels).conv(channels / 2);
    outputs.push_back(predict(x.conv(channels, 3), 3, classes));
  }
  return finish(outputs);
}

Network tiny_yolov3(int classes) {
  Map x = Map::image(416, 416, Activation::leaky);
  for (const int channels : {16, 32, 64, 128}) x = x.conv(channels, 3).max_pool({2, 2});
  const Map fine = x.conv(256, 3);
  const Map coarse = fine.max_pool({2, 2}).conv(512, 3).max_pool(2).conv(1024, 3).conv(256);
  return finish({predict(coarse.conv(512, 3), 3, classes),
                 predict(join_finer(coarse, fine).conv(256, 3), 3, classes)});
}

// Pruned, and with a fourth level.
Network yolov3_adas() {
  Map x = pruned_stage(Map::image(256, 512, Activation::leaky).conv(14, 3), 26, {14});
  const Map finest = pruned_stage(x, 64, {32, 32});
  const Map fine = pruned_stage(finest, 26, {14, 16, 14, 14, 14, 14, 14, 14});
  const Map middle = pruned_stage(fine, 52, std::vector(8, 26));
  const Map coarse = pruned_stage(middle, 104, std::vector(4, 52));

  std::vector<Map> outputs;
  const auto level = [&](const Map& input, Branch first, Branch second, Branch last) {
    const Map waist = single_3x3(single_3x3(input, first), second).conv(last.reduced);
    outputs.push_back(predict(waist.conv(last.channels, 3), 5, 3));
    return waist;
  };
  x = level(coarse, {52, 104}, {52, 104}, {52, 104});
  x = level(concat({x.conv(26).upsample(2), middle}), {26, 52}, {26, 52}, {256, 512});
  x = level(concat({x.conv(40).upsample(2), fine}), {40, 78}, {40, 78}, {128, 256});
  level(concat({x.conv(32).upsample(2), finest}), {32, 64}, {20, 40}, {26, 52});
  return finish(outputs);
}

// Changed for the DPU: leaky ReLU for Mish, and pools of 6 and 8 for those of 9 and 13.
Network yolov4() {
  Map x = cross_stage(Map::image(416, 416, Activation::leaky).conv(32, 3), 1, 64, 64);
  const Map fine = cross_stage(cross_stage(x, 2, 128, 64), 8, 256, 128);
  const Map middle = cross_stage(fine, 8, 512, 256);
  x = pairs(cross_stage(middle, 4, 1024, 512), 1, 1024).conv(512);
  const Map top =
      pairs(concat({x.max_pool(8), x.max_pool(6), x.max_pool(5), x}), 1, 1024).conv(512);

  const auto descend = [](const Map& coarse, const Map& finer) {
    const int channels = coarse.shape().channels / 2;
    return five_convolutions(join_finer(coarse, finer.conv(channels)), channels);
  };
  const Map between = descend(top, middle);
  x = descend(between, fine);
  std::vector outputs{predict(x.conv(256, 3), 3, 80)};
  for (const Map& coarser : {between, top}) {
    const int channels = coarser.shape().channels;
    x = five_convolutions(concat({x.conv(channels, {3, 2}), coarser}), channels);
    outputs.push_back(predict(x.conv(2 * channels, 3), 3, 80));
  }
  return finish(outputs);
}

}  // namespace kerngauge::models
