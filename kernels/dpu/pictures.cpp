#include "kernels/dpu/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "devices/random.hpp"
#include "models/arithmetic.hpp"
#include "support/errors.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Model;

bool is_same_input(const Layer& one, const Layer& other) {
  return one.name == other.name && one.shape == other.shape;
}

models::RealFrame real_frame(const Model& model, const Picture& picture,
                             const Normalisation& normalisation) {
  const auto& [means, scales] = normalisation;
  models::RealFrame frame;
  auto pixel = picture.begin();
  for (const Layer* input : model_inputs(model)) {
    for (const std::size_t count : {means.size(), scales.size()}) {
      if (count == 1 || std::cmp_equal(count, input->shape.channels)) continue;
      throw UsageError(
          fmt::format("--mean and --scale take one number, or one for each channel, and "
                      "the input '{}' has {}",
                      input->name, input->shape.channels));
    }
    std::vector<float>& reals = frame[input->name] = std::vector<float>(input->shape.size());
    for (std::size_t i = 0; i < reals.size(); ++i)
      reals[i] =
          static_cast<float>((*pixel++ - means[i % means.size()]) * scales[i % scales.size()]);
  }
  return frame;
}

/// Pictures that lie evenly apart in the list, as many as take a few seconds in floats.
std::vector<models::RealFrame> calibration_frames(const Model& model,
                                                  const std::vector<Picture>& pictures,
                                                  const Normalisation& normalisation) {
  constexpr double most_operations = 5e10, most_frames = 100;
  const double affordable =
      std::clamp(most_operations / (model.operations() + 1), 1.0, most_frames);
  const std::size_t count = std::min(pictures.size(), static_cast<std::size_t>(affordable));
  std::vector<models::RealFrame> frames;
  frames.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    frames.push_back(real_frame(model, pictures[i * pictures.size() / count], normalisation));
  return frames;
}

/// Puts the pixels at the inputs' fix points, so that `preprocess` has only to centre them.
void rescale_picture(const Model& model, const Normalisation& normalisation, Picture& picture) {
  const models::RealFrame frame = real_frame(model, picture, normalisation);
  auto pixel = picture.begin();
  for (const Layer* input : model_inputs(model)) {
    for (const float real : frame.at(input->name))
      *pixel++ =
          static_cast<std::uint8_t>(models::dpu_round(std::ldexp(real, input->fix_point)) + 128);
  }
}

}  // namespace

std::vector<const Layer*> model_inputs(const Model& model) {
  std::vector<const Layer*> inputs;
  for (const models::Stage& stage : model.stages) {
    for (std::size_t i = 0; i < stage.feeds.size(); ++i) {
      const Layer& input = stage.network.layers[stage.network.inputs[i]];
      const auto is_it = [&](const Layer* earlier) { return is_same_input(*earlier, input); };
      if (!stage.feeds[i] && std::ranges::none_of(inputs, is_it)) inputs.push_back(&input);
    }
  }
  return inputs;
}

std::size_t picture_offset(const Model& model, const Layer& input) {
  std::size_t offset = 0;
  for (const Layer* earlier : model_inputs(model)) {
    if (is_same_input(*earlier, input)) break;
    offset += earlier->shape.size();
  }
  return offset;
}

std::size_t picture_size(const Model& model) {
  std::size_t size = 0;
  for (const Layer* input : model_inputs(model)) size += input->shape.size();
  return size;
}

Picture seeded_picture(const Model& model) {
  Picture picture(picture_size(model));
  for (std::size_t i = 0; i < picture.size(); ++i)
    picture[i] = static_cast<std::uint8_t>(random_bits(1, i));
  return picture;
}

std::shared_ptr<Frames> frames_of(const std::shared_ptr<const Model>& model,
                                  std::vector<Picture> pictures,
                                  const Normalisation& normalisation) {
  if (model->stages.front().subgraph != nullptr)
    return std::make_shared<Frames>(model, std::move(pictures));
  const auto compiled = std::make_shared<Model>(models::compile_for_host(
      *model, model->from_onnx ? calibration_frames(*model, pictures, normalisation)
                               : std::vector<models::RealFrame>{}));
  for (Picture& picture : pictures) {
    if (model->from_onnx) rescale_picture(*compiled, normalisation, picture);
  }
  return std::make_shared<Frames>(compiled, std::move(pictures));
}

std::shared_ptr<Frames> seeded_frames(const std::shared_ptr<const Model>& model,
                                      std::size_t batch) {
  // From -2 to 2, like an image from which its mean and its deviation were taken.
  std::shared_ptr<Frames> one = frames_of(model, {seeded_picture(*model)}, {{128}, {1.0 / 64}});
  if (batch == 1) return one;
  const Picture& picture = one->pictures.front();
  return std::make_shared<Frames>(one->model,
                                  std::vector{picture, Picture(picture.rbegin(), picture.rend())});
}

}  // namespace kerngauge::dpu
