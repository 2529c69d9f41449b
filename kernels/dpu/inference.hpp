// One frame of a neural network: preprocessing, its subgraphs, and postprocessing.
#pragma once

#include "devices/expected.hpp"
#include "devices/variant.hpp"
#include "kernels/dpu/pictures.hpp"

namespace kerngauge::dpu {

/// Its outputs are those of all the stages, the last stage's first.
struct Inference {
  using Input = std::shared_ptr<Frames>;
  using Output = std::int8_t;
  std::shared_ptr<const models::Model> model;

  [[nodiscard]] std::size_t outputs() const;
};
/// These are two problems, since a name means a network of the zoo on the one and an installed
/// file on the other.
struct OnHost : Inference {};
struct OnBoard : Inference {};

/// Where an output of a stage starts among the problem's outputs.
std::size_t output_offset(const models::Model& model, std::size_t stage, std::size_t output);
const models::Layer& first_output(const models::Model& model);

Cost cost(const Inference& problem);

/// Throws Unavailable if the host cannot compute the model.
std::vector<Expected> reference(const Inference& problem, const Inference::Input& input,
                                std::span<const std::size_t> indices);

/// Why the device cannot run the model, or nothing.
std::string obstacle(const Inference& problem, const Device& device);

}  // namespace kerngauge::dpu
