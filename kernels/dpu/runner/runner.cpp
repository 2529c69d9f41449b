// A VART runner plugin that executes a DPUCZDX8G subgraph on the host's processor.
#include <algorithm>
#include <mutex>
#include <optional>
#include <vart/runner_ext.hpp>
#include <xir/attrs/attrs.hpp>

#include "kernels/dpu/plugin/subgraph.hpp"
#include "kernels/dpu/plugin/tensors.hpp"
#include "kernels/dpu/runner/program.hpp"

namespace kerngauge::dpu {
namespace {

class HostRunner final : public vart::RunnerExt {
 public:
  HostRunner(const xir::Subgraph& subgraph, bool plain, LayerClock* clock)
      : inputs_(subgraph.get_sorted_input_tensors()),
        outputs_(subgraph.get_sorted_output_tensors()),
        clock_(clock) {
    if (plain) {
      plain_ = runnable_network(subgraph, "the host");
    } else {
      const auto program = shared_among_runners<Program>(&subgraph, [&] {
        return std::make_shared<Program>(runnable_network(subgraph, "the host"));
      });
      if (clock != nullptr) program->note_efforts(*clock);
      tuned_.emplace(program);
    }
  }

  /// Like the DPU's own runner, it has finished when it returns.
  std::pair<std::uint32_t, int> execute_async(
      const std::vector<vart::TensorBuffer*>& inputs,
      const std::vector<vart::TensorBuffer*>& outputs) override {
    const std::scoped_lock lock(mutex_);
    const std::size_t frames = std::min(inputs_.frames(inputs), outputs_.frames(outputs));
    for (std::size_t frame = 0; frame < frames; ++frame) {
      inputs_.take(inputs, frame);
      if (tuned_) {
        tuned_->run(inputs_.values(), outputs_.values(), clock_);
      } else {
        run_plainly();
      }
      outputs_.give(outputs, frame);
    }
    return {++jobs_, 0};
  }
  int wait(int /*job*/, int /*timeout*/) override { return 0; }

  std::vector<const xir::Tensor*> get_input_tensors() override { return inputs_.tensors(); }
  std::vector<const xir::Tensor*> get_output_tensors() override { return outputs_.tensors(); }
  std::vector<vart::TensorBuffer*> get_inputs() override { return inputs_.buffers(); }
  std::vector<vart::TensorBuffer*> get_outputs() override { return outputs_.buffers(); }

 private:
  void run_plainly() const {
    std::vector<models::Values> inputs;
    for (const std::int8_t* values : inputs_.values()) {
      inputs.emplace_back(values,
                          values + plain_.layers[plain_.inputs[inputs.size()]].shape.size());
    }
    const std::vector<models::Values> layers = models::run_reference(plain_, inputs);
    for (std::size_t i = 0; i < plain_.outputs.size(); ++i) {
      std::ranges::copy(layers[plain_.outputs[i]], outputs_.values()[i]);
    }
  }

  Tensors inputs_, outputs_;
  LayerClock* clock_;
  std::optional<Execution> tuned_;
  models::Network plain_;
  std::mutex mutex_;
  std::uint32_t jobs_ = 0;
};

}  // namespace
}  // namespace kerngauge::dpu

// The two ways in which VART asks a plugin for a runner. The mode "ref" takes the plain reference.
extern "C" {

[[gnu::visibility("default")]] vart::Runner* create_runner_with_attrs(const xir::Subgraph* subgraph,
                                                                      xir::Attrs* attributes) {
  using kerngauge::dpu::LayerClock;
  using kerngauge::models::attribute_or;
  if (attributes == nullptr) return new kerngauge::dpu::HostRunner(*subgraph, false, nullptr);
  return new kerngauge::dpu::HostRunner(
      *subgraph, attribute_or<std::string>(*attributes, "mode", "") == "ref",
      attribute_or<LayerClock*>(*attributes, LayerClock::attribute, nullptr));
}

[[gnu::visibility("default")]] vart::Runner* create_runner(const xir::Subgraph* subgraph) {
  return create_runner_with_attrs(subgraph, nullptr);
}
}
