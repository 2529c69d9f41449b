// Frames of a neural network: preprocessing, its subgraphs, and postprocessing.
#pragma once

#include <bit>

#include "devices/expected.hpp"
#include "devices/variant.hpp"
#include "kernels/dpu/pictures.hpp"

namespace kerngauge::dpu {

/// Its outputs go by frame. A frame's are those of all the stages, the last stage's first.
struct Inference {
  using Input = std::shared_ptr<Frames>;
  using Output = std::int8_t;
  std::shared_ptr<const models::Model> model;
  std::size_t batch = 1;

  [[nodiscard]] std::size_t frame_outputs() const;
  [[nodiscard]] std::size_t outputs() const { return batch * frame_outputs(); }
};
/// These are two problems, since a name means a network of the zoo on the one and an installed
/// file on the other.
struct OnHost : Inference {};
struct OnBoard : Inference {};
/// A GPU's cases time a batch whose input is on the device. `kerngauge dpu` times whole frames.
struct OnGpu : Inference {};
struct FramesOnGpu : Inference {};

/// A batch has two pictures, so that it needs only two references. Their order never repeats, so a
/// kernel that mixes up frames gives a wrong output.
constexpr std::size_t picture_in(std::size_t frame) {
  return std::popcount(frame) % 2 == 0 ? 0 : 1;
}

/// Every frame but the first two, which have the two pictures.
std::vector<Repeat> repeated_frames(const Inference& problem);

/// Where an output of a stage starts among the problem's outputs.
std::size_t output_offset(const models::Model& model, std::size_t stage, std::size_t output);
const models::Layer& first_output(const models::Model& model);

Cost cost(const Inference& problem);
/// With the memory that the GPU's runner takes, and the transfers that are not part of a launch.
Cost cost_on_gpu(const Inference& problem);

/// Throws Unavailable if the host cannot compute the model.
std::vector<Expected> reference(const Inference& problem, const Inference::Input& input,
                                std::span<const std::size_t> indices);

/// Why the device cannot run the model, or nothing.
std::string obstacle(const Inference& problem, const Device& device);

}  // namespace kerngauge::dpu
