#include "kernels/dpu/inference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "devices/random.hpp"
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

std::size_t picture_size(const Model& model) {
  std::size_t size = 0;
  for (const Layer* input : model_inputs(model)) size += input->shape.size();
  return size;
}

Values reference_outputs(const Inference& problem, const Model& model, const Picture& picture) {
  Values outputs(problem.outputs());
  const std::uint8_t* pixel = picture.data();
  for (std::size_t index = 0; index < model.stages.size(); ++index) {
    const auto& [network, feeds, subgraph, dpu, fingerprint] = model.stages[index];
    std::vector<Values> inputs;
    for (const std::optional<models::Feed>& feed : feeds) {
      Values values(network.layers[network.inputs[inputs.size()]].shape.size());
      const std::int8_t* fed =
          feed ? &outputs[output_offset(model, feed->stage, feed->output)] : nullptr;
      const int shift = feed ? feed->shift : 0;
      for (std::int8_t& value : values) {
        value = feed ? models::rescale(*fed++, 0, shift) : preprocess(*pixel++);
      }
      inputs.push_back(std::move(values));
    }
    const std::vector<Values> layers = models::run_reference(network, inputs);
    for (std::size_t i = 0; i < network.outputs.size(); ++i) {
      std::ranges::copy(layers[network.outputs[i]], &outputs[output_offset(model, index, i)]);
    }
  }
  return outputs;
}

}  // namespace

std::size_t Inference::outputs() const {
  return output_offset(*model, 0, model->stages.front().network.outputs.size());
}

std::vector<const Layer*> model_inputs(const Model& model) {
  std::vector<const Layer*> inputs;
  for (const Stage& stage : model.stages) {
    for (std::size_t i = 0; i < stage.feeds.size(); ++i) {
      if (!stage.feeds[i]) inputs.push_back(&stage.network.layers[stage.network.inputs[i]]);
    }
  }
  return inputs;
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
  const auto picture = static_cast<double>(picture_size(*problem.model));
  double weights = 0;
  double maps = 0;
  for (const Stage& stage : problem.model->stages) {
    for (const Layer& layer : stage.network.layers) {
      weights += static_cast<double>(stage.network.weight_count(layer));
      maps = std::max(maps, static_cast<double>(layer.shape.size()));
    }
  }
  constexpr double maps_at_once = 8;  // With a convolution's padded and widened copy of its input.
  return {.items = 1,
          .unit = "frames",
          .operations = problem.model->operations(),
          .bytes = picture + weights + static_cast<double>(problem.outputs()),
          .ceiling = "i8",
          .input_bytes = picture,
          .scratch_bytes = maps_at_once * maps};
}

Picture seeded_picture(const Model& model) {
  Picture picture(picture_size(model));
  for (std::size_t i = 0; i < picture.size(); ++i)
    picture[i] = static_cast<std::uint8_t>(random_bits(1, i));
  return picture;
}

Inference::Input frames_of(const Inference& problem, std::vector<Picture> pictures) {
  const bool compiled = problem.model->stages.front().subgraph != nullptr;
  return std::make_shared<Frames>(
      compiled ? problem.model : std::make_shared<Model>(models::compile_for_host(*problem.model)),
      std::move(pictures));
}

std::vector<Expected> reference(const Inference& problem, const Inference::Input& input,
                                std::span<const std::size_t> indices) {
  if (!input->model->host_obstacle.empty()) throw Unavailable(input->model->host_obstacle);
  std::call_once(input->has_reference, [&] {
    input->reference = reference_outputs(problem, *input->model, input->pictures.front());
  });
  std::vector<Expected> expected;
  expected.reserve(indices.size());
  for (const std::size_t index : indices) expected.emplace_back(input->reference[index]);
  return expected;
}

std::string obstacle(const Inference& problem, const Device& device) {
  const Model& model = *problem.model;
  const auto cores = device.facts.find("fingerprints");
  if (cores == device.facts.end()) {
    return model.host_obstacle.empty() ? ""
                                       : "the host cannot run this model: " + model.host_obstacle;
  }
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
