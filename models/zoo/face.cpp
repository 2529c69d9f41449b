// Finding, rating and recognising faces, and finding number plates in the same way.
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

/// Each pixel of DenseBox's last map (Huang et al., 2015) answers for a tile of this side.
constexpr int tile = 8;

Map densebox_features(int height, int width) {
  Map x = Map::image(height, width).conv(8, {5, 2}).conv(32, {5, 2}).conv(32, {3, 2});
  x = x.conv(64, 5).conv(64, {3, 2}).conv(64, 3).conv(64, 3).conv(64, 3);
  return x.conv(64, {3, 2}).conv(128, 5).conv(128);
}

Map tiles_of(const Map& features, int numbers) {
  return features.conv(numbers * tile * tile, 1, linear);
}

/// RetinaFace looks through one, two and three 3x3 convolutions.
Map context(const Map& x) {
  const Map once = x.conv(16, 3);
  return concat({x.conv(32, 3), once.conv(16, 3), once.conv(16, 3).conv(16, 3)});
}

/// SphereFace (Liu et al., 2017) has these residual units in its four stages.
Network face_embedding(std::initializer_list<int> stages, const auto& unit) {
  Map x = Map::image(112, 96);
  int channels = 64;
  for (const int units : stages) {
    x = x.conv(channels, {3, 2});
    for (int i = 0; i < units; ++i) x = unit(x, channels);
    channels *= 2;
  }
  return finish({x.dense(512, linear)});
}

}  // namespace

Network densebox(int height, int width) {
  const Map x = densebox_features(height, width);
  return finish({tiles_of(x, 4).depth_to_space(tile), tiles_of(x, 2).depth_to_space(tile)});
}

// A plate has four corners. Its compiled file leaves the tiles in the channels.
Network densebox_for_plates() {
  const Map x = densebox_features(320, 320);
  return finish({tiles_of(x, 8), tiles_of(x, 2)});
}

// On MobileNet at a quarter of its width (Deng et al., 2019). Vitis AI pads 360 rows to 384.
Network retinaface() {
  constexpr int anchors = 2, scores = 2, box = 4, landmarks = 10;
  const std::vector<Map> stages = mobilenet_v1_stages(Map::image(384, 640), 0.25);
  std::vector levels{stages[2].conv(64)};
  for (const Map& finer : {stages[1], stages[0]}) {
    const Map lateral = finer.conv(64);
    levels.push_back(levels.back().upsample(2).add(lateral).conv(64, 3));
  }
  std::vector<Map> outputs;
  for (const Map& level : levels) {
    const Map x = context(level);
    for (const int numbers : {scores, box, landmarks})
      outputs.push_back(x.conv(anchors * numbers, 1, linear));
  }
  return finish(outputs);
}

// It gives five points and a score.
Network face_quality() {
  Map x = Map::image(80, 60);
  for (const int channels : {32, 64, 64})
    x = x.conv(channels, unpadded).max_pool({3, 2, Padding::ceil});
  x = x.conv(128, unpadded);
  return finish({x.dense(128).dense(10, linear), x.dense(128).dense(1, linear)});
}

Network face_resnet20() {
  return face_embedding({1, 2, 4, 1}, [](const Map& x, int channels) {
    return x.conv(channels, 3).conv(channels, 3, linear).add(x, Activation::relu);
  });
}

// With ReLU for its PReLU, as in AMD's network of 20 layers.
Network sphereface64() {
  return face_embedding({3, 7, 16, 3}, [](const Map& x, int channels) {
    return x.conv(channels, 3).conv(channels, 3).add(x);
  });
}

}  // namespace kerngauge::models
