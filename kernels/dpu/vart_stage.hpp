// One subgraph of a model, ready to run a batch: through a VART runner, or on the host in floats.
#pragma once

#include "devices/laps.hpp"
#include "kernels/dpu/runner_attributes.hpp"
#include "kernels/dpu/vart_frames.hpp"

namespace kerngauge::dpu {

/// For each frame of the batch, and within it each of the stage's inputs or outputs, its values.
template <class Value>
using Places = std::vector<std::vector<Value*>>;

class StageRunner {
 public:
  StageRunner() = default;
  StageRunner(const StageRunner&) = delete;
  StageRunner& operator=(const StageRunner&) = delete;
  virtual ~StageRunner() = default;

  /// The DPU decides it, and not the model.
  [[nodiscard]] virtual std::size_t batch() const { return 1; }
  /// Says where the values are. They stay there for as long as it runs.
  virtual void connect(Places<const std::int8_t> inputs, Places<std::int8_t> outputs) = 0;
  /// Brings the model's inputs, or else the other inputs, to the device.
  virtual void write(bool /*of_the_model*/) {}
  virtual void execute() = 0;
  /// The same, but it need not have ended before `fetch`.
  virtual void enqueue() { execute(); }
  virtual void fetch() {}
  /// Fills what it keeps of its outputs with poison, so that none can be reused.
  virtual void spoil() {}
  /// Of the latest batch, which took so long, and ran while the clock did.
  virtual void add_layers(double seconds, std::vector<LayerTime>& layers) const = 0;

  LayerClock clock;
};

/// It refers to the stage.
std::unique_ptr<StageRunner> open_stage(const models::Stage& stage, const Placement& placement);

/// Where a frame has its preprocessed picture, and the outputs of all stages.
struct FrameValues {
  const std::int8_t* picture;
  std::int8_t* outputs;
};
std::vector<const std::int8_t*> stage_inputs(const models::Model& model, std::size_t stage,
                                             const FrameValues& frame);
void connect_stage(StageRunner& runner, const models::Model& model, std::size_t stage,
                   std::span<const FrameValues> frames);

}  // namespace kerngauge::dpu
