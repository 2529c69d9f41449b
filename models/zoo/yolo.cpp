// YOLO (Redmon and Farhadi), from Darknet's yolov2-voc.cfg, yolov3.cfg and yolov3-tiny.cfg.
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

}  // namespace kerngauge::models
