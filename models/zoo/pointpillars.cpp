// PointPillars (Lang et al., 2019) finds objects in a lidar's points. Between its two networks, a
// program of its own scatters the pillars over a map of the ground.
#include "models/zoo/builders.hpp"

namespace kerngauge::models {

Network pillar_encoder() {
  constexpr int pillars = 12000, points = 100;
  const Map x = Map::image(pillars, points, Activation::relu, 4).conv(64);
  return finish({x.max_pool({{1, points}, 1, Padding::valid})});
}

Network pillar_detector() {
  const auto stage = [](const Map& input, int channels, int further) {
    Map x = input.conv(channels, {3, 2});
    for (int i = 0; i < further; ++i) x = x.conv(channels, 3);
    return x;
  };
  const Map fine = stage(Map::image(496, 432, Activation::relu, 64), 32, 3);
  const Map middle = stage(fine, 32, 5);
  const Map coarse = stage(middle, 64, 5);
  const Map x =
      concat({fine.conv(64), middle.transposed_conv(64, 2, 2), coarse.transposed_conv(64, 4, 4)});
  constexpr int anchors = 6, box = 7, classes = 3, directions = 2;
  return finish({x.conv(anchors * box, 1, linear), x.conv(anchors * classes, 1, linear),
                 x.conv(anchors * directions, 1, linear)});
}

}  // namespace kerngauge::models
