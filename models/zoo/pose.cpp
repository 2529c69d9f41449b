// Finding the joints of one person.
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

/// The batch normalisation follows a sum, so it stays a layer of its own.
Map hourglass_unit(const Map& x, int channels = 256) {
  const Map shortcut = x.shape().channels == channels ? x : x.conv(channels, 1, linear);
  return single_3x3(x.depthwise(), {channels / 2, channels / 2})
      .conv(channels, 1, linear)
      .add(shortcut);
}

}  // namespace

// A pruned GoogLeNet, which gives the coordinates of 14 joints.
Network sp_net() {
  const Window pool{3, 2, Padding::ceil};
  Map x = Map::image(224, 128).conv(40, {7, 2}).max_pool(pool).conv(40).conv(174, 3).max_pool(pool);
  x = inception_v1_module(x, 26, {40, 64}, {2, 4}, 4);
  x = inception_v1_module(x, 52, {52, 116}, {14, 30}, 8).max_pool(pool);
  x = inception_v1_module(x, 78, {40, 42}, {6, 10}, 8);
  x = inception_v1_module(x, 48, {34, 68}, {8, 20}, 8);
  x = inception_v1_module(x, 52, {40, 78}, {8, 14}, 8);
  x = inception_v1_module(x, 34, {72, 144}, {14, 20}, 8);
  x = inception_v1_module(x, 104, {80, 224}, {14, 64}, 14).max_pool(pool);
  x = inception_v1_module(x, 78, {96, 192}, {20, 40}, 14);
  x = inception_v1_module(x, 78, {136, 78}, {20, 14}, 14);
  return finish({x.global_average().dense(2 * 14, linear)});
}

// One stack (Newell et al., 2016), which gives a map for each of 16 joints.
Network hourglass() {
  Map x = hourglass_unit(Map::image(256, 256).conv(64, {7, 2}), 128).max_pool({2, 2});
  x = hourglass_unit(hourglass_unit(x));
  std::vector<Map> skips;
  for (int level = 0; level < 4; ++level) {
    skips.push_back(hourglass_unit(x));
    x = hourglass_unit(x.max_pool({2, 2}));
  }
  x = hourglass_unit(x);
  for (; !skips.empty(); skips.pop_back()) x = hourglass_unit(x).upsample(2).add(skips.back());
  return finish({hourglass_unit(x).conv(256).conv(16, 1, linear)});
}

}  // namespace kerngauge::models
