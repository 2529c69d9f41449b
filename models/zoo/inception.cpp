// The Inception networks (Szegedy et al., 2014 to 2016; Ioffe and Szegedy, 2015).
#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

const Window halving{3, 2, Padding::valid};
const Window row_of_3{{1, 3}, 1}, column_of_3{{3, 1}, 1};
const Window row_of_7{{1, 7}, 1}, column_of_7{{7, 1}, 1};

/// From the first convolution's output to the last map at stride 4, in v1 and v2.
Map early_stem(const Map& x, const Window& pool) { return x.max_pool(pool).conv(64).conv(192, 3); }

/// TF-slim departs from the paper: its wide branch is 3x3, not 5x5, and one pool is 2x2.
std::vector<Map> v1_stages(const Map& image, bool slim) {
  const auto mixed = [slim](const Map& x, int direct, Branch narrow, Branch wide, int pooled) {
    return inception_v1_module(x, direct, narrow, wide, pooled, slim ? 3 : 5);
  };
  const Window pool{3, 2, slim ? Padding::same : Padding::ceil};
  const Map stride_4 = early_stem(image.conv(64, {7, 2}), pool);
  Map x = mixed(stride_4.max_pool(pool), 64, {96, 128}, {16, 32}, 32);
  const Map stride_8 = mixed(x, 128, {128, 192}, {32, 96}, 64);
  x = mixed(stride_8.max_pool(pool), 192, {96, 208}, {16, 48}, 64);
  x = mixed(x, 160, {112, 224}, {24, 64}, 64);
  x = mixed(x, 128, {128, 256}, {24, 64}, 64);
  x = mixed(x, 112, {144, 288}, {32, 64}, 64);
  const Map stride_16 = mixed(x, 256, {160, 320}, {32, 128}, 128);
  x = mixed(stride_16.max_pool(slim ? Window{2, 2} : pool), 256, {160, 320}, {32, 128}, 128);
  return {stride_4, stride_8, stride_16, mixed(x, 384, {192, 384}, {48, 128}, 128)};
}

Map double_3x3(const Map& x, Branch branch, const Window& last = 3) {
  return single_3x3(x, branch).conv(branch.channels, last);
}

Map v2_module(const Map& x, int direct, Branch once, Branch twice, int pooled,
              Op pool = Op::average_pool) {
  return concat({x.conv(direct), single_3x3(x, once), double_3x3(x, twice),
                 (pool == Op::max_pool ? x.max_pool(3) : x.average_pool(3)).conv(pooled)});
}

Map v2_reduction(const Map& x, Branch once, Branch twice) {
  return concat({single_3x3(x, once, {3, 2}), double_3x3(x, twice, {3, 2}), x.max_pool({3, 2})});
}

Features v2_features(const Map& first_convolution) {
  Map x = early_stem(first_convolution, {3, 2}).max_pool({3, 2});
  x = v2_module(x, 64, {64, 64}, {64, 96}, 32);
  x = v2_module(x, 64, {64, 96}, {64, 96}, 64);
  x = v2_reduction(x, {128, 160}, {64, 96});
  x = v2_module(x, 224, {64, 96}, {96, 128}, 128);
  const Map mixed_4c = v2_module(x, 192, {96, 128}, {96, 128}, 128);
  x = v2_module(mixed_4c, 160, {128, 160}, {128, 160}, 96);
  x = v2_module(x, 96, {128, 192}, {160, 192}, 96);
  x = v2_reduction(x, {128, 192}, {192, 256});
  x = v2_module(x, 352, {192, 320}, {160, 224}, 128);
  return {mixed_4c, v2_module(x, 352, {192, 320}, {192, 224}, 128, Op::max_pool)};
}

// From v3 on, the modules are named for the side of their maps: 35, 17 or 8.

Map stem_to_147() { return Map::image(299, 299).conv(32, halving).conv(32, unpadded).conv(64, 3); }

Map v3_stem() {
  return stem_to_147().max_pool(halving).conv(80).conv(192, unpadded).max_pool(halving);
}

Map v3_module_35(const Map& x, int direct, int pooled) {
  return concat({x.conv(direct), x.conv(48).conv(64, 5), double_3x3(x, {64, 96}),
                 x.average_pool(3).conv(pooled)});
}

Map reduction_to_17(const Map& x, Branch branch, int halved) {
  return concat(
      {x.conv(384, halving), single_3x3(x, branch).conv(halved, halving), x.max_pool(halving)});
}

Map factored_7x7(const Map& x, int reduced, int between, int channels) {
  return x.conv(reduced).conv(between, row_of_7).conv(channels, column_of_7);
}

Map factored_7x7_twice(const Map& x, int reduced, int between, int channels) {
  return x.conv(reduced)
      .conv(reduced, column_of_7)
      .conv(between, row_of_7)
      .conv(between, column_of_7)
      .conv(channels, row_of_7);
}

Map reduction_to_8(const Map& x, int short_branch, Branch long_branch) {
  const auto [reduced, channels] = long_branch;
  return concat({single_3x3(x, {192, short_branch}, halving),
                 factored_7x7(x, reduced, reduced, channels).conv(channels, halving),
                 x.max_pool(halving)});
}

/// Each of the two `forks` feeds a 1x3 and a 3x1 convolution, side by side.
Map module_8(const Map& x, int direct, const std::vector<Map>& forks, int forked, int pooled) {
  std::vector<Map> branches{x.conv(direct)};
  for (const Map& fork : forks) {
    branches.push_back(fork.conv(forked, row_of_3));
    branches.push_back(fork.conv(forked, column_of_3));
  }
  branches.push_back(x.average_pool(3).conv(pooled));
  return concat(branches);
}

/// The constant that scales the residual folds into its convolution.
Map add_branches(const Map& x, const std::vector<Map>& branches,
                 Activation then = Activation::relu) {
  return concat(branches).conv(x.shape().channels, 1, linear).add(x, then);
}

}  // namespace

Map inception_v1_module(const Map& x, int direct, Branch narrow, Branch wide, int pooled,
                        int wide_kernel) {
  return concat({x.conv(direct), single_3x3(x, narrow),
                 x.conv(wide.reduced).conv(wide.channels, wide_kernel),
                 x.max_pool(3).conv(pooled)});
}

std::vector<Map> googlenet_stages(const Map& image) { return v1_stages(image, false); }

Network googlenet() { return classify(v1_stages(Map::image(224, 224), false).back(), imagenet); }

Network slim_inception_v1() {
  return classify(v1_stages(Map::image(224, 224), true).back(), imagenet_and_background);
}

Network bn_inception() {
  return classify(v2_features(Map::image(224, 224).conv(64, {7, 2})).stride_32, imagenet);
}

// The first convolution is separable, with eight filters for each colour.
Features slim_inception_v2_features(const Map& image) {
  return v2_features(image.depthwise({7, 2}, linear, 8).conv(64));
}

Network slim_inception_v2() {
  return classify(slim_inception_v2_features(Map::image(224, 224)).stride_32,
                  imagenet_and_background);
}

Network inception_v3(int classes) {
  Map x = v3_stem();
  for (const int pooled : {32, 64, 64}) x = v3_module_35(x, 64, pooled);
  x = reduction_to_17(x, {64, 96}, 96);
  for (const int width : {128, 160, 160, 192}) {
    x = concat({x.conv(192), factored_7x7(x, width, width, 192),
                factored_7x7_twice(x, width, width, 192), x.average_pool(3).conv(192)});
  }
  x = reduction_to_8(x, 320, {192, 192});
  for (int i = 0; i < 2; ++i) {
    x = module_8(x, 320, {x.conv(384), single_3x3(x, {448, 384})}, 384, 192);
  }
  return classify(x, classes);
}

Network inception_v4(int classes) {
  Map x = stem_to_147();
  x = concat({x.max_pool(halving), x.conv(96, halving)});
  x = concat({single_3x3(x, {64, 96}, unpadded), factored_7x7(x, 64, 64, 64).conv(96, unpadded)});
  x = concat({x.conv(192, halving), x.max_pool(halving)});
  for (int i = 0; i < 4; ++i) {
    x = concat(
        {x.conv(96), single_3x3(x, {64, 96}), double_3x3(x, {64, 96}), x.average_pool(3).conv(96)});
  }
  x = reduction_to_17(x, {192, 224}, 256);
  for (int i = 0; i < 7; ++i) {
    x = concat({x.conv(384), factored_7x7(x, 192, 224, 256), factored_7x7_twice(x, 192, 224, 256),
                x.average_pool(3).conv(128)});
  }
  x = reduction_to_8(x, 192, {256, 320});
  for (int i = 0; i < 3; ++i) {
    x = module_8(x, 256, {x.conv(384), x.conv(384).conv(448, column_of_3).conv(512, row_of_3)}, 256,
                 256);
  }
  return classify(x, classes);
}

// As in TF-slim, which has v3's stem and twice the paper's modules.
Network inception_resnet_v2() {
  Map x = v3_module_35(v3_stem(), 96, 64);
  for (int i = 0; i < 10; ++i) {
    x = add_branches(x, {x.conv(32), single_3x3(x, {32, 32}), single_3x3(x, {32, 48}).conv(64, 3)});
  }
  x = reduction_to_17(x, {256, 256}, 384);
  for (int i = 0; i < 20; ++i) x = add_branches(x, {x.conv(192), factored_7x7(x, 128, 160, 192)});
  x = concat({single_3x3(x, {256, 384}, halving), single_3x3(x, {256, 288}, halving),
              single_3x3(x, {256, 288}).conv(320, halving), x.max_pool(halving)});
  for (int i = 0; i < 10; ++i) {
    x = add_branches(x, {x.conv(192), x.conv(192).conv(224, row_of_3).conv(256, column_of_3)},
                     i < 9 ? Activation::relu : linear);
  }
  return classify(x.conv(1536), imagenet_and_background);
}

}  // namespace kerngauge::models
