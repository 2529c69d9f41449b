// Batches through VART with the input on the device, so that transfers are phases of their own.
#include <algorithm>

#include "kernels/dpu/vart_stage.hpp"

namespace kerngauge::dpu {
namespace {

class BatchLoop {
 public:
  BatchLoop(const Inference& problem, Inference::Input frames, std::span<std::int8_t> output,
            const Placement& placement)
      : frames_(std::move(frames)), model_(*frames_->model), batch_(problem.batch) {
    for (const Picture& picture : frames_->pictures) {
      std::ranges::transform(
          picture, inputs_.emplace_back(picture.size()).begin(),
          [&](std::uint8_t pixel) { return preprocess(pixel, model_.from_onnx); });
    }
    std::vector<FrameValues> places;
    places.reserve(batch_);
    for (std::size_t frame = 0; frame < batch_; ++frame)
      places.push_back(
          {inputs_.at(picture_in(frame)).data(), &output[frame * problem.frame_outputs()]});
    for (const models::Stage& stage : model_.stages) {
      stages_.push_back(open_stage(stage, placement));
      connect_stage(*stages_.back(), model_, stages_.size() - 1, places);
      feeds_another_.push_back(model_.feeds_another(stages_.size() - 1));
    }
  }

  void upload() {
    for (const auto& stage : stages_) stage->write(true);
  }

  /// With `layers`, it adds each layer's time to them.
  void launch(std::vector<LayerTime>* layers = nullptr) {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      StageRunner& stage = *stages_[i];
      stage.write(false);
      stage.clock.running = layers != nullptr;
      if (layers != nullptr) {
        stage.add_layers(wall_seconds([&] { stage.execute(); }), *layers);
      } else {
        stage.enqueue();
      }
      if (feeds_another_[i]) stage.fetch();
    }
  }

  void download() {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      if (!feeds_another_[i]) stages_[i]->fetch();
    }
  }

  std::vector<LayerTime> time_layers() {
    std::vector<LayerTime> layers;
    launch(&layers);
    for (LayerTime& layer : layers) layer.operations *= static_cast<double>(batch_);
    return layers;
  }

 private:
  Inference::Input frames_;
  const models::Model& model_;
  std::size_t batch_;
  std::vector<bool> feeds_another_;
  std::vector<models::Values> inputs_;
  std::vector<std::unique_ptr<StageRunner>> stages_;
};

}  // namespace

Steps batch_steps(const Inference& problem, const Inference::Input& frames,
                  std::span<std::int8_t> output, const Placement& placement) {
  const auto loop = std::make_shared<BatchLoop>(problem, frames, output, placement);
  Steps steps{.upload = [loop] { loop->upload(); },
              .launch = [loop] { loop->launch(); },
              .download = [loop] { loop->download(); },
              .notes = {{"postprocessing", "left out"}},
              .time_layers = [loop] { return loop->time_layers(); }};
  if (const std::string nodes = frames->model->host_nodes_text(false); !nodes.empty())
    steps.notes["host_nodes"] = nodes;
  return steps;
}

}  // namespace kerngauge::dpu
