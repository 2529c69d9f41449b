#include "kernels/dpu/vart_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/dpu/vart_stage.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Model;
using models::Stage;
using models::Values;

enum Part : std::uint8_t { preprocessing, subgraphs, postprocessing, host_subgraphs };

std::vector<std::string> parts_of(const Model& model) {
  std::vector<std::string> parts{"preprocessing", "subgraphs", "postprocessing"};
  if (std::ranges::any_of(model.stages, [](const Stage& stage) { return stage.host.has_value(); }))
    parts.emplace_back("host_subgraphs");
  return parts;
}

/// Where the outputs that no later stage reads lie among all, and their sizes.
std::map<std::size_t, std::size_t> results_of(const Model& model) {
  std::map<std::size_t, std::size_t> results;
  for (std::size_t index = 0; index < model.stages.size(); ++index) {
    const Stage& stage = model.stages[index];
    for (std::size_t i = 0; i < stage.network.outputs.size(); ++i)
      results[output_offset(model, index, i)] =
          stage.network.layers[stage.network.outputs[i]].shape.size();
    for (const std::optional<models::Feed>& feed : stage.feeds) {
      if (feed) results.erase(output_offset(model, feed->stage, feed->output));
    }
  }
  return results;
}

class FrameLoop {
 public:
  FrameLoop(Inference::Input frames, std::size_t outputs, const Placement& placement)
      : laps(std::make_shared<Laps>(parts_of(*frames->model))),
        frames_(std::move(frames)),
        model_(*frames_->model),
        results_(results_of(model_)),
        verified_(outputs, static_cast<std::int8_t>(poison)) {
    for (const Stage& stage : model_.stages) stages_.push_back(open_stage(stage, placement));
    slots_.resize(stages_.front()->batch(),
                  {.inputs = Values(picture_size(model_)), .outputs = verified_});
    std::vector<FrameValues> places;
    places.reserve(slots_.size());
    for (Slot& slot : slots_) places.push_back(slot.places());
    for (std::size_t i = 0; i < stages_.size(); ++i) connect_stage(*stages_[i], model_, i, places);
    if (model_.classifier) choose_softmax(placement);
  }

  /// With `layers`, it adds each layer's time to them.
  void run_batch(std::vector<LayerTime>* layers = nullptr) {
    laps->start();
    for (Slot& slot : slots_) take_next_picture(slot);
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      StageRunner& stage = *stages_[i];
      const Part own = model_.stages[i].host ? host_subgraphs : subgraphs;
      stage.write(true);
      laps->end_part(preprocessing);
      stage.write(false);
      stage.clock.running = layers != nullptr;
      if (layers != nullptr) {
        stage.add_layers(wall_seconds([&] { stage.execute(); }), *layers);
      } else {
        stage.execute();
      }
      if (i + 1 < stages_.size()) stage.fetch();
      laps->end_part(own);
    }
    stages_.back()->fetch();
    for (Slot& slot : slots_) finish(slot);
    laps->end_part(postprocessing);
    laps->stop();
  }

  /// Gives the first picture's latest outputs, and spoils all others so that none can be reused.
  void download(std::span<std::int8_t> output) {
    if (softmax_) check_softmax();
    for (Slot& slot : slots_) {
      if (slot.picture == 0) verified_ = slot.outputs;
      std::ranges::fill(slot.outputs, static_cast<std::int8_t>(poison));
    }
    std::ranges::copy(verified_, output.begin());
    for (const auto& stage : stages_) stage->spoil();
  }

  [[nodiscard]] unsigned batch() const { return static_cast<unsigned>(slots_.size()); }

  /// The mean of its layers', by their operations.
  [[nodiscard]] double effort() const {
    std::vector<LayerTime> layers;
    for (const auto& stage : stages_) stage->add_layers(0, layers);
    double operations = 0, spared = 0;
    for (const LayerTime& layer : layers) {
      operations += layer.operations;
      spared += layer.operations * (1 - layer.effort);
    }
    return spared > 0 ? 1 - (spared / operations) : 1;
  }

  std::shared_ptr<Laps> laps;
  std::optional<softmax::Way> softmax_way;

 private:
  /// One frame of the batch.
  struct Slot {
    std::size_t picture = 0;
    Values inputs, outputs;

    FrameValues places() { return {inputs.data(), outputs.data()}; }
  };

  /// What the host computes is not rounded, as on a board.
  [[nodiscard]] std::vector<float> reals_of(const models::Result& result, Slot& slot) const {
    const Stage& stage = model_.stages[result.stage];
    if (stage.host)
      return result.as_in_file(stage.host->run_in_floats(
          stage_inputs(model_, result.stage, slot.places()))[result.output]);
    const Layer& layer = stage.network.layers[stage.network.outputs[result.output]];
    const std::int8_t* const values =
        &slot.outputs[output_offset(model_, result.stage, result.output)];
    std::vector<float> reals(values, values + layer.shape.size());
    for (float& real : reals) real = std::ldexp(real, -layer.fix_point);
    return result.as_in_file(std::move(reals));
  }

  void take_next_picture(Slot& slot) {
    slot.picture = frames_run_++ % frames_->pictures.size();
    const Picture& picture = frames_->pictures[slot.picture];
    const auto convert = [&](auto from_onnx) {
      std::transform(picture.begin(), picture.end(), slot.inputs.begin(),
                     [=](std::uint8_t pixel) { return preprocess(pixel, from_onnx); });
    };
    // Each is a loop of its own, which the compiler can vectorise.
    model_.from_onnx ? convert(std::true_type{}) : convert(std::false_type{});
  }

  void choose_softmax(const Placement& placement) {
    const Layer& logits = first_output(model_);
    const softmax::Unit* const unit = placement.softmax_unit ? &*placement.softmax_unit : nullptr;
    softmax_way = softmax::automatic_way(logits.shape.size(), logits.fix_point, unit);
    softmax_ = softmax_way == softmax::Way::simd ? softmax::simd : softmax::plain;
    if (unit != nullptr && softmax_way == softmax::Way::hardware) softmax_ = unit->run;
    probabilities_.resize(logits.shape.size());
    logits_fix_point_ = logits.fix_point;
  }

  [[nodiscard]] std::span<const std::int8_t> logits_of(const Slot& slot) const {
    return std::span(slot.outputs).first(probabilities_.size());
  }

  void check_softmax() const {
    const double error =
        softmax::largest_error(logits_of(slots_.back()), logits_fix_point_, probabilities_.data());
    if (error <= softmax::tolerance) return;
    const std::string fault =
        fmt::format("the softmax is off by {:.3g}, and the limit is {}", error, softmax::tolerance);
    if (softmax_way == softmax::Way::hardware)
      throw Unverified(fault + "; the DPU's unit computed it");
    throw WrongAnswer(fault);
  }

  void finish(Slot& slot) {
    if (softmax_) softmax_(logits_of(slot), logits_fix_point_, probabilities_.data());
    std::size_t digest = 0;
    for (const auto& [offset, size] : results_) {
      const std::string_view bytes(reinterpret_cast<const char*>(&slot.outputs[offset]), size);
      digest = ((digest * 31) + std::hash<std::string_view>{}(bytes)) | 1U;
    }
    std::atomic<std::size_t>& first = frames_->digests[slot.picture];
    std::size_t earlier = first.load();
    if (earlier == 0 && first.compare_exchange_strong(earlier, digest) &&
        !frames_->results.empty()) {
      frames_->results[slot.picture] = reals_of(frames_->wanted, slot);
    }
    if (earlier != 0 && earlier != digest) {
      throw WrongAnswer(fmt::format(
          "frame {} of a thread gave another output than an earlier frame did for the same input",
          frames_run_));
    }
  }

  Inference::Input frames_;
  const Model& model_;
  std::map<std::size_t, std::size_t> results_;
  std::vector<std::unique_ptr<StageRunner>> stages_;
  std::vector<Slot> slots_;
  std::size_t frames_run_ = 0;
  Values verified_;
  std::function<softmax::Int8Function> softmax_;
  int logits_fix_point_ = 0;
  std::vector<float> probabilities_;
};

}  // namespace

Steps frame_steps(const Inference::Input& frames, std::span<std::int8_t> output,
                  const Placement& placement) {
  const auto loop = std::make_shared<FrameLoop>(frames, output.size(), placement);
  Steps steps{.launch = [loop] { loop->run_batch(); },
              .download = [loop, output] { loop->download(output); },
              .effort = loop->effort(),
              .notes = {{"batch", std::to_string(loop->batch())}, {"postprocessing", "left out"}},
              .batch = loop->batch(),
              .laps = loop->laps,
              .spoils_output = true};
  steps.time_layers = [loop] {
    std::vector<LayerTime> layers;
    loop->run_batch(&layers);
    return layers;
  };
  if (const std::string nodes = frames->model->host_nodes_text(); !nodes.empty())
    steps.notes["host_nodes"] = nodes;
  if (const std::optional<softmax::Way> way = loop->softmax_way) {
    steps.notes["postprocessing"] = fmt::format("softmax ({})", softmax::way_name(*way));
  }
  return steps;
}

}  // namespace kerngauge::dpu
