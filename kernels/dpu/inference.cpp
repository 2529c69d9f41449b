#include "kernels/dpu/inference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/dpu/gpu/tiles.hpp"
#include "models/arithmetic.hpp"
#include "models/reference.hpp"
#include "support/text.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Model;
using models::Network;
using models::Stage;
using models::Values;

std::vector<Values> stage_reference(const Stage& stage, const std::vector<Values>& inputs) {
  if (stage.host) {
    std::vector<const std::int8_t*> places;
    places.reserve(inputs.size());
    for (const Values& input : inputs) places.push_back(input.data());
    return stage.host->run(places);
  }
  const std::vector<Values> layers = models::run_reference(stage.network, inputs);
  std::vector<Values> outputs;
  outputs.reserve(stage.network.outputs.size());
  for (const std::size_t output : stage.network.outputs) outputs.push_back(layers[output]);
  return outputs;
}

Values reference_outputs(const Inference& problem, const Model& model, const Picture& picture) {
  Values outputs(problem.frame_outputs());
  for (std::size_t index = 0; index < model.stages.size(); ++index) {
    const Stage& stage = model.stages[index];
    std::vector<Values> inputs;
    for (const std::optional<models::Feed>& feed : stage.feeds) {
      const Layer& input = stage.network.layers[stage.network.inputs[inputs.size()]];
      Values& values = inputs.emplace_back(input.shape.size());
      std::size_t next =
          feed ? output_offset(model, feed->stage, feed->output) : picture_offset(model, input);
      const int shift = feed ? feed->shift : 0;
      for (std::int8_t& value : values) {
        value = feed ? models::rescale(outputs[next++], 0, shift)
                     : preprocess(picture[next++], model.from_onnx);
      }
    }
    std::int8_t* out = &outputs[output_offset(model, index, 0)];
    for (const Values& values : stage_reference(stage, inputs))
      out = std::ranges::copy(values, out).out;
  }
  return outputs;
}

/// The most bytes that a frame's maps take at once, with their channels padded as on a GPU.
double live_map_bytes(const Network& network) {
  const std::size_t count = network.layers.size();
  std::vector<std::size_t> last_use(count);
  for (std::size_t i = 0; i < count; ++i) {
    last_use[i] = i;
    for (const std::size_t input : network.layers[i].inputs) last_use[input] = i;
  }
  for (const std::size_t output : network.outputs) last_use[output] = count - 1;
  std::vector<std::size_t> live(count);
  std::size_t most = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const models::Shape& shape = network.layers[i].shape;
    const std::size_t bytes = shape.pixels() * gpu::size_of(gpu::padded(shape.channels));
    for (std::size_t step = i; step <= last_use[i]; ++step) live[step] += bytes;
    most = std::max(most, live[i]);
  }
  return static_cast<double>(most);
}

}  // namespace

std::size_t Inference::frame_outputs() const {
  return output_offset(*model, 0, model->stages.front().network.outputs.size());
}

std::vector<Repeat> repeated_frames(const Inference& problem) {
  const std::size_t in_frame = problem.frame_outputs();
  std::vector<Repeat> repeats;
  for (std::size_t frame = 2; frame < problem.batch; ++frame)
    repeats.push_back({frame * in_frame, picture_in(frame) * in_frame, in_frame});
  return repeats;
}

std::size_t output_offset(const Model& model, std::size_t stage, std::size_t output) {
  std::size_t offset = 0;
  for (std::size_t later = stage; later < model.stages.size(); ++later) {
    const Network& network = model.stages[later].network;
    for (std::size_t i = 0; i < (later == stage ? output : network.outputs.size()); ++i) {
      offset += network.layers[network.outputs[i]].shape.size();
    }
  }
  return offset;
}

const Layer& first_output(const Model& model) {
  const Network& last = model.stages.back().network;
  return last.layers[last.outputs.front()];
}

Cost cost(const Inference& problem) {
  const auto frames = static_cast<double>(problem.batch);
  const double pictures = frames * static_cast<double>(picture_size(*problem.model));
  double weights = 0;
  double maps = 0;
  for (const Stage& stage : problem.model->stages) {
    for (const Layer& layer : stage.network.layers) {
      weights += static_cast<double>(stage.network.weight_count(layer));
      maps = std::max(maps, static_cast<double>(layer.shape.size()));
    }
  }
  constexpr double maps_at_once = 8;  // With a convolution's padded and widened copy of its input.
  return {.items = frames,
          .unit = "frames",
          .operations = frames * problem.model->operations(),
          .bytes = pictures + weights + static_cast<double>(problem.outputs()),
          .ceiling = "i8",
          .input_bytes = pictures,
          .scratch_bytes = frames * maps_at_once * maps};
}

Cost cost_on_gpu(const Inference& problem) {
  constexpr double with_gaps_and_copies = 2;
  const Model& model = *problem.model;
  const auto frames = static_cast<double>(problem.batch);
  double scratch = 0;
  std::size_t uploaded = 0, downloaded = 0;
  for (std::size_t index = 0; index < model.stages.size(); ++index) {
    const Stage& stage = model.stages[index];
    if (stage.host) continue;
    const Network& network = stage.network;
    scratch += with_gaps_and_copies * frames * live_map_bytes(network);
    for (const Layer& layer : network.layers)
      scratch += static_cast<double>(network.weight_count(layer));
    for (std::size_t i = 0; i < network.inputs.size(); ++i) {
      if (!stage.feeds[i]) uploaded += network.layers[network.inputs[i]].shape.size();
    }
    if (model.feeds_another(index)) continue;
    for (const std::size_t output : network.outputs)
      downloaded += network.layers[output].shape.size();
  }
  Cost whole = cost(problem);
  whole.scratch_bytes = scratch;
  whole.uploaded_bytes = frames * static_cast<double>(uploaded);
  whole.downloaded_bytes = frames * static_cast<double>(downloaded);
  return whole;
}

std::vector<Expected> reference(const Inference& problem, const Inference::Input& input,
                                std::span<const std::size_t> indices) {
  if (!input->model->host_obstacle.empty()) throw Unavailable(input->model->host_obstacle);
  std::call_once(input->has_reference, [&] {
    for (const Picture& picture : std::span(input->pictures).first(problem.batch > 1 ? 2 : 1))
      input->references.push_back(reference_outputs(problem, *input->model, picture));
  });
  std::vector<Expected> expected;
  expected.reserve(indices.size());
  const std::size_t in_frame = problem.frame_outputs();
  for (const std::size_t index : indices)
    expected.emplace_back(input->references[picture_in(index / in_frame)][index % in_frame]);
  return expected;
}

std::string obstacle(const Inference& problem, const Device& device) {
  const Model& model = *problem.model;
  const auto cores = device.facts.find("fingerprints");
  if (cores == device.facts.end()) {
    if (model.host_obstacle.empty()) return "";
    return fmt::format("the {} cannot run this model: {}", device.is_gpu ? "GPU" : "host",
                       model.host_obstacle);
  }
  if (model.from_onnx) return "a DPU needs the .xmodel that Vitis AI compiles from an ONNX file";
  const char* const check = std::getenv("XLNX_ENABLE_FINGERPRINT_CHECK");
  for (const Stage& stage : model.stages) {
    if (stage.dpu.empty()) return "the model holds no code for any DPU";
    if (check != nullptr && std::string_view(check) == "0") continue;
    for (const std::string& text : split(cores->second, ' ')) {
      // As in VART, 0 means unknown: a design from the Vivado flow reports none.
      const std::uint64_t fingerprint = std::stoull(text, nullptr, 0);
      if (fingerprint == 0 || stage.fingerprint == 0 || fingerprint == stage.fingerprint) continue;
      return fmt::format("the model is compiled for the fingerprint {:#x} ({}), but {} has {}",
                         stage.fingerprint, stage.dpu, device.name, text);
    }
  }
  return "";
}

}  // namespace kerngauge::dpu
