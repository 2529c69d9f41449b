// Re-identification: a ResNet gives a vector by which a person or a face is known again.
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

/// The batch normalisation follows a pool, so it stays a layer of its own.
Network embed(const Map& features) {
  return finish({features.global_average().depthwise({}, linear)});
}

}  // namespace

Network caffe_person_resnet18() {
  return finish({resnet18_stages(resnet_stem(Map::image(160, 80))).back().global_average()});
}

Network person_resnet18() {
  return embed(resnet18_stages(resnet_stem(Map::image(176, 80))).back());
}

Network person_resnet50() { return embed(resnet50_v1_5_features(Map::image(256, 128))); }

Network face_reid_large() {
  return embed(resnet18_stages(resnet_stem(Map::image(96, 96)), {64, 128, 256}).back());
}

Network face_reid_small() {
  const Map pooled = Map::image(80, 80).conv(24, {7, 2}).max_pool({3, 2});
  return embed(resnet18_stages(pooled, {32, 64, 128}).back());
}

}  // namespace kerngauge::models
