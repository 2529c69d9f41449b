#include "tests/dpu/random_networks.hpp"

#include <numeric>
#include <utility>

#include "models/arithmetic.hpp"
#include "models/builder.hpp"
#include "models/reference.hpp"

namespace kerngauge::test {

using models::Activation;
using models::Layer;
using models::Map;
using models::Network;
using models::Op;
using models::Padding;

Network random_network(Dice& dice) {
  const auto channels = [&] {
    return dice.one_of({1, 2, 3, 4, 7, 15, 16, 17, 24, 32, 33, 48, 64, 65, 100, 130});
  };
  const auto activation = [&] { return static_cast<Activation>(dice.between(0, 3)); };
  const auto window = [&](int most_dilation) {
    return models::Window{{dice.between(1, 4), dice.between(1, 4)},
                          dice.between(1, 3),
                          static_cast<Padding>(dice.between(0, 2)),
                          dice.between(1, most_dilation)};
  };
  const models::Shape shape{dice.between(7, 12), dice.between(7, 12), channels()};
  Map input = Map::image(shape.height, shape.width, activation(), shape.channels);
  // What follows a ReLU takes other instructions.
  if (dice.between(0, 2) > 0) input = input.conv(shape.channels);
  if (dice.between(0, 2) == 0) input = input.max_pool({3, 1});
  const Map same = input.conv(shape.channels, 3);
  const int stride = dice.between(1, 3);
  const int multiplier = dice.one_of({1, 1, 3});
  Network network =
      finish({input.conv(channels(), window(2)), input.conv(channels()), input.dense(channels()),
              input.depthwise(window(2), {}, multiplier), input.max_pool(window(1)),
              input.average_pool(window(1)), input.global_average(),
              input.transposed_conv(channels(), stride + (2 * multiplier / 3), stride),
              input.add(same, activation()), concat({same, input, same}),
              input.upsample(2).space_to_depth(2), input.depthwise({3, dice.between(1, 2)}),
              input.depthwise({dice.one_of({1, 5, 7}), dice.between(1, 2)}),
              input.upsample(1 << dice.between(0, 3))});
  network.layers.back().interpolation = static_cast<models::Interpolation>(dice.between(0, 2));
  models::seed_weights(network);
  for (Layer& layer : network.layers) {
    // Also the scales that no quantiser would choose, which take other paths.
    if (dice.between(0, 2) > 0) continue;
    if (layer.op != Op::space_to_depth) layer.fix_point += dice.between(-9, 9);
    layer.bias.fix_point += dice.between(-14, 12);
    if (dice.between(0, 1) > 0) layer.slope = 0.3F;
    if (layer.op == Op::add && dice.between(0, 1) > 0) layer.op = Op::multiply;
    if (layer.op == Op::conv && shape.channels % 2 == 0 && layer.shape.channels % 2 == 0) {
      layer.groups = 2;
      layer.weights.values.resize(network.weight_count(layer));
    }
  }
  return network;
}

Network random_chain(Dice& dice) {
  const auto channels = [&] { return dice.one_of({5, 16, 24, 32, 48, 64, 80, 144, 272}); };
  const Map image = Map::image(2 * dice.between(3, 8), 2 * dice.between(3, 8),
                               static_cast<Activation>(dice.between(0, 3)), dice.one_of({1, 3, 4}));
  const int width = channels();
  const Map stem = image.conv(width, {dice.one_of({1, 3, 5, 7}), dice.between(1, 2)});
  const Map block = stem.conv(channels())
                        .conv(width, {3, 1, Padding::same, dice.between(1, 2)}, models::linear)
                        .add(stem, Activation::relu);
  const Map narrow = block.conv(channels());
  const Map inner = concat({block, narrow.depthwise({3, 1, Padding::same, dice.between(1, 3)})});
  const Map outer =
      concat({inner, inner.conv(channels(), 3), inner.max_pool({3, 1, Padding::same})});
  const Map gated = narrow.add(narrow.average_pool({1, 1}));
  const int side = dice.between(2, 4), stride = dice.between(1, 3);
  Network network = finish(
      {outer.conv(channels()), gated.transposed_conv(channels(), std::max(side, stride), stride),
       block.conv(side * side * 3).depth_to_space(side), block.depthwise({3, 2}).dense(channels()),
       image.depthwise({3, 2}, {}, 8)});
  models::seed_weights(network);
  for (Layer& layer : network.layers) {
    if (layer.op == Op::average_pool && dice.between(0, 1) > 0) {  // The add must then repeat it.
      layer.y.kernel = std::exchange(layer.shape.height, 1);
      layer.x.kernel = std::exchange(layer.shape.width, 1);
    }
    if (layer.op == Op::add && dice.between(0, 3) == 0) layer.op = Op::multiply;
    if (layer.op == Op::add) layer.fix_point += dice.between(-1, 1);
    if (!models::mixes_channels(layer.op) || dice.between(0, 2) > 0) continue;
    layer.groups =
        std::gcd(8, std::gcd(layer.shape.channels, network.input_of(layer).shape.channels));
    layer.weights.values.resize(network.weight_count(layer));
  }
  return network;
}

Network random_narrow_layers(Dice& dice) {
  const int width = dice.one_of({1, 2, 4, 8, 16, 24, 32});
  const int groups = dice.between(2, 208 / std::max(width, 4));
  const auto channels = [&] { return dice.one_of({7, 16, 19, 32, 48, 80}); };
  const auto window = [&] {
    return models::Window{{dice.between(1, 3), dice.between(1, 5)},
                          dice.one_of({1, 1, 2, 3}),
                          Padding::same,
                          dice.one_of({1, 2, 3, 9})};
  };
  const Map image = Map::image(dice.between(1, 21), dice.between(1, 21),
                               static_cast<Activation>(dice.between(0, 3)), channels());
  const Map wide = image.conv(width * groups);
  const int stride = dice.between(1, 3);
  Network network =
      finish({wide.conv(width * groups, 3, models::linear).add(wide, Activation::relu),
              wide.conv(groups * dice.one_of({width, width, 3, 16}), window()),
              wide.conv(width * groups, {dice.one_of({1, 3, 5}), dice.one_of({1, 1, 2})}),
              wide.transposed_conv(groups * dice.between(1, 4), 3, 2),
              image.transposed_conv(dice.one_of({32, 64, 128}), dice.one_of({3, 5}), 2),
              image.conv(channels(), {3, 1, Padding::same, dice.between(2, 5)}),
              image.conv(channels(), window()),
              image.conv(image.shape().channels, {3, 1, Padding::same, 2}).add(image),
              image.transposed_conv(channels(), stride + dice.between(0, 2), stride)});
  for (Layer& layer : network.layers) {
    if (models::mixes_channels(layer.op) && layer.inputs[0] == 1) layer.groups = groups;
  }
  models::seed_weights(network);
  return network;
}

Network odd_layers() {
  const Map image = Map::image(5, 6, Activation::none, 20);
  Network network = finish({image.conv(20, {3, 1, Padding::same, 200})});
  models::seed_weights(network);
  const models::Shape shape = network.layers[1].shape;
  const auto append = [&](Op op, std::vector<std::size_t> inputs, models::Shape own,
                          int fix_point = 4) {
    network.layers.push_back({.name = "odd" + std::to_string(10 + network.layers.size()),
                              .op = op,
                              .inputs = std::move(inputs),
                              .shape = own,
                              .fix_point = fix_point});
    return network.layers.size() - 1;
  };
  const std::size_t constant = append(Op::constant, {}, {5, 1, 1});
  network.layers.back().weights = {{3, -7, 50, -128, 127}, 4};
  const std::size_t gate = append(Op::hard_sigmoid, {1}, shape);
  models::set_hard_sigmoid(network.layers.back(), 4);
  const std::size_t swish = append(Op::multiply, {1, gate}, shape);
  const std::size_t scaled = append(Op::multiply, {1, constant}, shape, 2);
  const std::size_t sum = append(Op::add, {swish, scaled, gate}, shape, 3);
  const std::size_t rows = append(Op::concat, {sum, 0}, {10, 6, 20}, 3);
  network.layers.back().axis = 0;
  const std::size_t columns = append(Op::concat, {rows, rows}, {10, 12, 20}, 3);
  network.layers.back().axis = 1;
  const std::size_t reshaped = append(Op::reshape, {columns}, {10, 5, 48}, 3);
  network.outputs = {append(Op::add, {reshaped, reshaped}, {10, 5, 48}, 2),
                     append(Op::reshape, {swish}, {1, 1, 600})};
  return network;
}

}  // namespace kerngauge::test
