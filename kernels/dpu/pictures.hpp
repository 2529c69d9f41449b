// The pictures that a case's frames take in turn, and the model made ready for them.
#pragma once

#include <atomic>
#include <mutex>

#include "models/model.hpp"

namespace kerngauge::dpu {

/// 8-bit pixels for every input of the model, one after the other.
using Picture = std::vector<std::uint8_t>;

/// A pixel as int8. No time depends on a model's own mean and scale, so it is only centred, and
/// halved to lie well within the range. An ONNX model's pictures already have its scale.
constexpr std::int8_t preprocess(std::uint8_t pixel, bool from_onnx) {
  return static_cast<std::int8_t>(from_onnx ? pixel - 128 : (pixel / 2) - 64);
}

/// An ONNX model takes (pixel - mean) * scale. Each list has one number, or one for each channel.
struct Normalisation {
  std::vector<double> means{0}, scales{1.0 / 255};
};

/// What all the threads of a case share.
struct Frames {
  Frames(std::shared_ptr<const models::Model> compiled, std::vector<Picture> all)
      : model(std::move(compiled)), pictures(std::move(all)), digests(pictures.size()) {}

  std::shared_ptr<const models::Model> model;
  std::vector<Picture> pictures;  ///< The first is the one verified.
  /// Of the first output that each picture gave, which every later one must equal. 0 until then.
  std::vector<std::atomic<std::size_t>> digests;
  /// If `results` has a place for each picture, that gets the wanted output for it.
  models::Result wanted;
  std::vector<std::vector<float>> results;
  std::once_flag rehearsed, has_reference;
  std::vector<models::Values> references;  ///< Of the first pictures.
};

/// The layers that a picture fills, in its order.
std::vector<const models::Layer*> model_inputs(const models::Model& model);
/// Where the input of that name and size starts in a picture.
std::size_t picture_offset(const models::Model& model, const models::Layer& input);
std::size_t picture_size(const models::Model& model);
Picture seeded_picture(const models::Model& model);

/// It compiles a model of the zoo. An ONNX model is calibrated on some of the pictures.
std::shared_ptr<Frames> frames_of(const std::shared_ptr<const models::Model>& model,
                                  std::vector<Picture> pictures,
                                  const Normalisation& normalisation);
/// With one seeded picture. A batch also gets it backwards, and the same calibration.
std::shared_ptr<Frames> seeded_frames(const std::shared_ptr<const models::Model>& model,
                                      std::size_t batch = 1);

}  // namespace kerngauge::dpu
