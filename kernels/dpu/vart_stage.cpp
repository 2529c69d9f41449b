#include "kernels/dpu/vart_stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vart/runner_ext.hpp>
#include <xir/attrs/attrs.hpp>
#include <xir/graph/subgraph.hpp>
#include <xir/tensor/tensor.hpp>

#include "kernels/dpu/lookup.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Stage;
using models::Values;
using Buffers = std::vector<vart::TensorBuffer*>;

class HostStage final : public StageRunner {
 public:
  explicit HostStage(const Stage& stage) : stage_(stage), host_(*stage.host) {}

  void connect(Places<const std::int8_t> inputs, Places<std::int8_t> outputs) override {
    inputs_ = std::move(inputs);
    outputs_ = std::move(outputs);
  }

  void execute() override {
    for (std::size_t frame = 0; frame < inputs_.size(); ++frame) {
      if (host_.table.empty()) {
        const std::vector<Values> results = host_.run(inputs_[frame]);
        for (std::size_t i = 0; i < results.size(); ++i)
          std::ranges::copy(results[i], outputs_[frame][i]);
      } else {
        look_up(host_.table, {inputs_[frame][0], stage_.network.layers[0].shape.size()},
                outputs_[frame][0]);
      }
    }
  }

  void add_layers(double seconds, std::vector<LayerTime>& layers) const override {
    layers.push_back({host_.names(), host_.ops(), true, host_.operations, seconds});
  }

 private:
  const Stage& stage_;
  const models::HostSubgraph& host_;
  Places<const std::int8_t> inputs_;
  Places<std::int8_t> outputs_;
};

class DpuStage final : public StageRunner {
 public:
  DpuStage(const Stage& stage, const Placement& placement)
      : stage_(stage), network_(stage.network) {
    // Never the library that the file names, which might be any program, or a runner that only
    // sleeps.
    attributes_->set_attr("lib",
                          std::map<std::string, std::string>{{"DPU", placement.runner_library}});
    attributes_->set_attr(LayerClock::attribute, &clock);
    if (placement.core) attributes_->set_attr<std::size_t>("__device_core_id__", *placement.core);
    if (placement.queue != nullptr) {
      attributes_->set_attr(queue_attribute, placement.queue);
      attributes_->set_attr(batch_attribute, placement.batch);
    }
    runner_ = vart::RunnerExt::create_runner(stage.subgraph.get(), attributes_.get());
    input_buffers_ = runner_->get_inputs();
    output_buffers_ = runner_->get_outputs();
    for (const std::size_t input : network_.inputs)
      in_ports_.push_back(port_for(input, input_buffers_));
    for (const std::size_t output : network_.outputs)
      out_ports_.push_back(port_for(output, output_buffers_));
  }

  [[nodiscard]] std::size_t batch() const override {
    return static_cast<std::size_t>(input_buffers_.front()->get_tensor()->get_shape().front());
  }

  void connect(Places<const std::int8_t> inputs, Places<std::int8_t> outputs) override {
    inputs_ = std::move(inputs);
    outputs_ = std::move(outputs);
  }

  void write(bool of_the_model) override {
    for (std::size_t i = 0; i < in_ports_.size(); ++i) {
      const std::optional<models::Feed>& feed = stage_.feeds[i];
      if (feed.has_value() == of_the_model) continue;
      const auto [buffer, size] = in_ports_[i];
      for (std::size_t frame = 0; frame < inputs_.size(); ++frame) {
        const std::int8_t* values = inputs_[frame][i];
        if (feed && feed->shift != 0) {
          shifted_.resize(size);
          std::transform(values, values + size, shifted_.begin(),
                         [&](std::int8_t value) { return models::rescale(value, 0, feed->shift); });
          values = shifted_.data();
        }
        buffer->copy_from_host(frame, values, size, 0);
      }
      buffer->sync_for_write(0, size);
    }
  }

  void execute() override {
    constexpr int no_timeout = -1;
    enqueue();
    check_status(runner_->wait(static_cast<int>(job_), no_timeout));
  }

  void enqueue() override {
    const auto [job, status] = runner_->execute_async(input_buffers_, output_buffers_);
    check_status(status);
    job_ = job;
  }

  void fetch() override {
    for (std::size_t i = 0; i < out_ports_.size(); ++i) {
      const auto [buffer, size] = out_ports_[i];
      buffer->sync_for_read(0, size);
      for (std::size_t frame = 0; frame < outputs_.size(); ++frame)
        buffer->copy_to_host(frame, outputs_[frame][i], size, 0);
    }
  }

  void spoil() override {
    for (const auto [buffer, size] : out_ports_) {
      const Values spoiled(size, static_cast<std::int8_t>(poison));
      for (std::size_t frame = 0; frame < outputs_.size(); ++frame)
        buffer->copy_from_host(frame, spoiled.data(), size, 0);
      buffer->sync_for_write(0, size);
    }
  }

  void add_layers(double seconds, std::vector<LayerTime>& layers) const override {
    if (clock.layers.empty()) {
      layers.push_back({stage_.subgraph->get_name(), "subgraph", false, network_.operations(),
                        seconds / static_cast<double>(batch())});
      return;
    }
    for (const Layer& layer : network_.layers) {
      // A graph that we wrote keeps a layer's own name for the output that it may be.
      const auto found =
          clock.layers.find(clock.layers.contains(layer.name) ? layer.name : layer.name + "_op");
      // These take time only where a GPU copies them into another layout.
      if ((layer.inputs.empty() || layer.op == models::Op::reshape) && found == clock.layers.end())
        continue;
      const auto [own_seconds, effort] =
          found == clock.layers.end() ? LayerClock::Reading{} : found->second;
      layers.push_back(
          {layer.name, op_name(layer.op), false, network_.operations(layer), own_seconds, effort});
    }
  }

 private:
  /// One of the runner's tensors, and the size of a frame of it.
  struct Port {
    vart::TensorBuffer* buffer;
    std::size_t size;
  };

  static void check_status(int status) {
    if (status != 0) throw std::runtime_error(fmt::format("the runner gave the status {}", status));
  }

  [[nodiscard]] Port port_for(std::size_t index, const Buffers& buffers) const {
    const Layer& layer = network_.layers[index];
    const auto found = std::ranges::find(buffers, layer.name, [](const vart::TensorBuffer* buffer) {
      return buffer->get_tensor()->get_name();
    });
    if (found == buffers.end()) throw std::runtime_error("the runner has no tensor " + layer.name);
    return {*found, layer.shape.size()};
  }

  const Stage& stage_;
  const models::Network& network_;
  // The DPU's runner keeps a pointer to them.
  std::unique_ptr<xir::Attrs> attributes_ = xir::Attrs::create();
  std::unique_ptr<vart::RunnerExt> runner_;
  Buffers input_buffers_, output_buffers_;
  std::vector<Port> in_ports_, out_ports_;
  Places<const std::int8_t> inputs_;
  Places<std::int8_t> outputs_;
  Values shifted_;
  std::uint32_t job_ = 0;
};

}  // namespace

std::unique_ptr<StageRunner> open_stage(const Stage& stage, const Placement& placement) {
  if (stage.host) return std::make_unique<HostStage>(stage);
  return std::make_unique<DpuStage>(stage, placement);
}

std::vector<const std::int8_t*> stage_inputs(const models::Model& model, std::size_t stage,
                                             const FrameValues& frame) {
  const models::Network& network = model.stages[stage].network;
  std::vector<const std::int8_t*> inputs;
  for (const std::optional<models::Feed>& feed : model.stages[stage].feeds) {
    const Layer& input = network.layers[network.inputs[inputs.size()]];
    inputs.push_back(feed ? frame.outputs + output_offset(model, feed->stage, feed->output)
                          : frame.picture + picture_offset(model, input));
  }
  return inputs;
}

void connect_stage(StageRunner& runner, const models::Model& model, std::size_t stage,
                   std::span<const FrameValues> frames) {
  Places<const std::int8_t> inputs;
  Places<std::int8_t> outputs;
  for (const FrameValues& frame : frames) {
    inputs.push_back(stage_inputs(model, stage, frame));
    outputs.emplace_back();
    for (std::size_t i = 0; i < model.stages[stage].network.outputs.size(); ++i)
      outputs.back().push_back(frame.outputs + output_offset(model, stage, i));
  }
  runner.connect(std::move(inputs), std::move(outputs));
}

}  // namespace kerngauge::dpu
