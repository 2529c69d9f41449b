// A VART runner plugin that executes a DPUCZDX8G subgraph on the host's processor.
#include <algorithm>
#include <mutex>
#include <optional>
#include <vart/runner_ext.hpp>
#include <xir/attrs/attrs.hpp>

#include "kernels/dpu/runner/program.hpp"
#include "kernels/dpu/runner/tensors.hpp"
#include "models/reference.hpp"
#include "models/xir/subgraph.hpp"
#include "support/errors.hpp"

namespace kerngauge::dpu {
namespace {

models::Network runnable_network(const xir::Subgraph& subgraph) {
  models::Network network = models::read_subgraph(subgraph);
  for (const std::string& obstacle :
       {models::why_foreign(subgraph), models::why_not_runnable(network)}) {
    if (!obstacle.empty()) throw UsageError("the host cannot run this subgraph: " + obstacle);
  }
  return network;
}

/// The runners of a subgraph share its weights for as long as one of them lives.
std::shared_ptr<const Program> program_of(const xir::Subgraph& subgraph) {
  static std::mutex mutex;
  static std::map<const xir::Subgraph*, std::weak_ptr<const Program>> programs;
  const std::scoped_lock lock(mutex);
  std::erase_if(programs, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Program> program = programs[&subgraph].lock();
  if (!program)
    programs[&subgraph] = program = std::make_shared<Program>(runnable_network(subgraph));
  return program;
}

class HostRunner final : public vart::RunnerExt {
 public:
  HostRunner(const xir::Subgraph& subgraph, bool plain, LayerClock* clock)
      : inputs_(subgraph.get_sorted_input_tensors()),
        outputs_(subgraph.get_sorted_output_tensors()),
        clock_(clock) {
    if (plain) {
      plain_ = runnable_network(subgraph);
    } else {
      const std::shared_ptr<const Program> program = program_of(subgraph);
      if (clock != nullptr) program->note_efforts(*clock);
      tuned_.emplace(program);
    }
  }

  /// Like the DPU's own runner, it has finished when it returns.
  std::pair<std::uint32_t, int> execute_async(
      const std::vector<vart::TensorBuffer*>& inputs,
      const std::vector<vart::TensorBuffer*>& outputs) override {
    const std::scoped_lock lock(mutex_);
    const int frames = std::min(inputs_.frames(inputs), outputs_.frames(outputs));
    for (int frame = 0; frame < frames; ++frame) {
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
