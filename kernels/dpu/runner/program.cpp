#include "kernels/dpu/runner/program.hpp"

#include <algorithm>

#include "devices/device.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Network;
using models::Op;

/// Whether each window meets the map, and so has more than padding.
bool always_meets(const models::Slide& slide, int inputs, int outputs) {
  return slide.dilation == 1 && slide.pad_before < slide.kernel &&
         ((outputs - 1) * slide.stride) - slide.pad_before < inputs;
}

/// For each layer, whether it is sure to have no negative value.
std::vector<bool> non_negative_layers(const Network& network) {
  std::vector<bool> known;
  for (const Layer& layer : network.layers) {
    const bool of_inputs =
        std::ranges::all_of(layer.inputs, [&](std::size_t input) { return known[input]; });
    const bool clamps = layer.activation == models::Activation::relu ||
                        layer.activation == models::Activation::relu6;
    switch (layer.op) {
      case Op::conv:
      case Op::transposed_conv:
      case Op::depthwise:
        known.push_back(clamps);
        break;
      case Op::add:
        known.push_back(clamps || of_inputs);
        break;
      case Op::max_pool: {
        const models::Shape& input = network.input_of(layer).shape;
        known.push_back(of_inputs && always_meets(layer.y, input.height, layer.shape.height) &&
                        always_meets(layer.x, input.width, layer.shape.width));
        break;
      }
      case Op::average_pool:
      case Op::multiply:
      case Op::concat:
      case Op::reshape:
      case Op::space_to_depth:
      case Op::depth_to_space:
      case Op::upsample:
        known.push_back(of_inputs);
        break;
      default:
        known.push_back(false);
    }
  }
  return known;
}

}  // namespace

Program::Program(const Network& network) {
  const std::vector<std::size_t> uses = count_uses(network);
  const std::vector<bool> non_negative = non_negative_layers(network);
  MapPlacer placer;
  std::vector<std::size_t> maps;  // Of each layer. A reshape has none of its own.
  for (const Layer& layer : network.layers) {
    const std::size_t index = maps.size();
    maps.push_back(layer.op == Op::reshape
                       ? maps[layer.inputs[0]]
                       : placer.add_map(round_up(layer.shape.size(), overreach) + overreach));
    if (layer.op == Op::input || layer.op == Op::reshape || uses[index] == 0) continue;
    Placed placed{models::has_window(layer.op)
                      ? window_step(network, layer, simd_, non_negative[layer.inputs[0]])
                      : pointwise_step(network, layer, simd_),
                  {},
                  maps[index],
                  layer.name};
    for (const std::size_t input : operands_of(network, layer))
      placed.inputs.push_back(maps[input]);
    std::vector<std::size_t> used = placed.inputs;
    used.push_back(placed.output);
    placer.add_step(used);
    scratch_bytes_ = std::max(scratch_bytes_, placed.step.scratch_bytes);
    steps_.push_back(std::move(placed));
  }
  for (const std::size_t input : network.inputs) {
    placer.keep_from_start(maps[input]);
    inputs_.push_back({maps[input], network.layers[input].shape.size()});
  }
  for (const std::size_t output : network.outputs) {
    placer.keep_to_end(maps[output]);
    outputs_.push_back({maps[output], network.layers[output].shape.size()});
  }
  places_ = placer.place();
}

void Program::note_efforts(LayerClock& clock) const {
  for (const Placed& placed : steps_) clock.layers[placed.name].effort = placed.step.effort;
}

Execution::Execution(std::shared_ptr<const Program> program) : program_(std::move(program)) {
  const std::size_t bytes = program_->places_.bytes + program_->scratch_bytes_ + overreach;
  memory_ = hwy::AllocateAligned<Byte>(bytes);
  if (!memory_) throw std::bad_alloc();
  std::fill_n(memory_.get(), bytes, 0);
  for (const Program::Placed& placed : program_->steps_) {
    Operands operands{.output = start_of(placed.output),
                      .scratch = &memory_[program_->places_.bytes]};
    for (const std::size_t map : placed.inputs) operands.inputs.push_back(start_of(map));
    operands_.push_back(std::move(operands));
  }
}

void Execution::run(std::span<const std::int8_t* const> inputs,
                    std::span<std::int8_t* const> outputs, LayerClock* clock) {
  const Program& program = *program_;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto [map, size] = program.inputs_[i];
    program.simd_.flip(reinterpret_cast<const Byte*>(inputs[i]), size, start_of(map));
  }
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const auto run_step = [&] { program.steps_[i].step.run(operands_[i]); };
    if (clock != nullptr && clock->running) {
      clock->layers[program.steps_[i].name].seconds = wall_seconds(run_step);
    } else {
      run_step();
    }
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto [map, size] = program.outputs_[i];
    program.simd_.flip(start_of(map), size, reinterpret_cast<Byte*>(outputs[i]));
  }
}

}  // namespace kerngauge::dpu
