// VGG (Simonyan and Zisserman, 2014) and SqueezeNet (Iandola et al., 2016).
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

const Window squeezenet_pool{3, 2, Padding::ceil};

/// A fire module for each of `squeezes`, the channels in its waist.
Map fires(Map x, std::initializer_list<int> squeezes) {
  for (const int channels : squeezes) {
    const Map squeezed = x.conv(channels);
    x = concat({squeezed.conv(4 * channels), squeezed.conv(4 * channels, 3)});
  }
  return x;
}

Network classify_then_pool(const Map& features) {
  return finish({features.conv(imagenet).global_average()});
}

}  // namespace

std::vector<Map> vgg_stages(const Map& image, int depth) {
  const int late_convolutions = depth == 19 ? 4 : 3;
  std::vector<Map> ends;
  for (const int channels : {64, 128, 256, 512, 512}) {
    Map x = ends.empty() ? image : ends.back().max_pool({2, 2});
    for (int i = 0; i < (channels < 256 ? 2 : late_convolutions); ++i) x = x.conv(channels, 3);
    ends.push_back(x);
  }
  return ends;
}

Network vgg(int depth) {
  const Map x = vgg_stages(Map::image(224, 224), depth).back().max_pool({2, 2});
  return finish({x.dense(4096).dense(4096).dense(imagenet, linear)});
}

Network squeezenet_v1_0() {
  Map x = Map::image(224, 224).conv(96, {7, 2, Padding::valid}).max_pool(squeezenet_pool);
  x = fires(x, {16, 16, 32}).max_pool(squeezenet_pool);
  x = fires(x, {32, 48, 48, 64}).max_pool(squeezenet_pool);
  return classify_then_pool(fires(x, {64}));
}

Network squeezenet_v1_1() {
  Map x = Map::image(227, 227).conv(64, {3, 2, Padding::valid}).max_pool(squeezenet_pool);
  x = fires(x, {16, 16}).max_pool(squeezenet_pool);
  x = fires(x, {32, 32}).max_pool(squeezenet_pool);
  return classify_then_pool(fires(x, {48, 48, 64, 64}));
}

}  // namespace kerngauge::models
