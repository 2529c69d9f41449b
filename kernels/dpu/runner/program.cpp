#include "kernels/dpu/runner/program.hpp"

#include <algorithm>
#include <map>

#include "devices/device.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Network;
using models::Op;

/// Gives a map the lowest free place, so that a frame keeps returning to memory that is cached.
class Places {
 public:
  std::size_t take(std::size_t bytes) {
    bytes = round_up(bytes, overreach) + overreach;
    std::size_t offset = 0;
    for (const auto& [start, end] : taken_) {
      if (offset + bytes <= start) break;
      offset = end;
    }
    most_ = std::max(most_, taken_[offset] = offset + bytes);
    return offset;
  }
  void release(std::size_t offset) { taken_.erase(offset); }
  [[nodiscard]] std::size_t most() const { return most_; }

 private:
  std::map<std::size_t, std::size_t> taken_;
  std::size_t most_ = 0;
};

/// For each layer, the one whose memory it is in: a reshape has none of its own.
std::vector<std::size_t> owners_of(const Network& network) {
  std::vector<std::size_t> owners;
  owners.reserve(network.layers.size());
  for (const Layer& layer : network.layers) {
    owners.push_back(layer.op == Op::reshape ? owners[layer.inputs[0]] : owners.size());
  }
  return owners;
}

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

std::span<const std::size_t> operands_of(const Network& network, const Layer& layer) {
  return std::span(layer.inputs).first(is_hard_swish(network, layer) ? 1 : layer.inputs.size());
}

}  // namespace

Program::Program(const Network& network) {
  const std::size_t count = network.layers.size();
  const std::vector<std::size_t> owners = owners_of(network);
  const std::vector<bool> non_negative = non_negative_layers(network);
  std::vector<std::size_t> last_reader(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::size_t input : operands_of(network, network.layers[i]))
      last_reader[owners[input]] = i;
  }
  for (const std::size_t output : network.outputs) last_reader[owners[output]] = count;

  Places places;
  std::vector<std::size_t> offsets(count);
  for (const std::size_t input : network.inputs) {
    const std::size_t size = network.layers[input].shape.size();
    inputs_.push_back({offsets[input] = places.take(size), size});
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Layer& layer = network.layers[i];
    const std::span<const std::size_t> operands = operands_of(network, layer);
    const bool is_read = last_reader[i] > 0;
    if (layer.op != Op::input && layer.op != Op::reshape && is_read) {
      Placed placed{models::has_window(layer.op)
                        ? window_step(network, layer, simd_, non_negative[layer.inputs[0]])
                        : pointwise_step(network, layer, simd_),
                    {},
                    offsets[i] = places.take(layer.shape.size()),
                    layer.name};
      for (const std::size_t input : operands) placed.inputs.push_back(offsets[owners[input]]);
      scratch_bytes_ = std::max(scratch_bytes_, placed.step.scratch_bytes);
      steps_.push_back(std::move(placed));
    }
    for (const std::size_t input : operands) {
      if (last_reader[owners[input]] == i) places.release(offsets[owners[input]]);
    }
  }
  for (const std::size_t output : network.outputs) {
    outputs_.push_back({offsets[owners[output]], network.layers[output].shape.size()});
  }
  map_bytes_ = places.most();
}

void Program::note_efforts(LayerClock& clock) const {
  for (const Placed& placed : steps_) clock.layers[placed.name].effort = placed.step.effort;
}

Execution::Execution(std::shared_ptr<const Program> program) : program_(std::move(program)) {
  const std::size_t bytes = program_->map_bytes_ + program_->scratch_bytes_ + overreach;
  memory_ = hwy::AllocateAligned<Byte>(bytes);
  if (!memory_) throw std::bad_alloc();
  std::fill_n(memory_.get(), bytes, 0);
  for (const Program::Placed& placed : program_->steps_) {
    Operands operands{.output = &memory_[placed.output], .scratch = &memory_[program_->map_bytes_]};
    for (const std::size_t offset : placed.inputs) operands.inputs.push_back(&memory_[offset]);
    operands_.push_back(std::move(operands));
  }
}

void Execution::run(std::span<const std::int8_t* const> inputs,
                    std::span<std::int8_t* const> outputs, LayerClock* clock) {
  const Program& program = *program_;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto [offset, size] = program.inputs_[i];
    program.simd_.flip(reinterpret_cast<const Byte*>(inputs[i]), size, &memory_[offset]);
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
    const auto [offset, size] = program.outputs_[i];
    program.simd_.flip(&memory_[offset], size, reinterpret_cast<Byte*>(outputs[i]));
  }
}

}  // namespace kerngauge::dpu
