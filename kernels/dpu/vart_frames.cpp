#include "kernels/dpu/vart_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vart/runner_ext.hpp>
#include <xir/attrs/attrs.hpp>
#include <xir/tensor/tensor.hpp>

#include "models/arithmetic.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Model;
using models::Values;

enum Part : std::uint8_t { preprocessing, subgraphs, postprocessing };

/// One of a runner's tensors.
struct Port {
  vart::TensorBuffer* buffer;
  std::size_t size;    ///< Of one frame.
  std::size_t offset;  ///< In a picture if it is an input of the model, or else among the outputs.
  int shift = 0;
};

Port port_for(const Layer& layer, const std::vector<vart::TensorBuffer*>& buffers,
              std::size_t offset) {
  const auto found = std::ranges::find(buffers, layer.name, [](const vart::TensorBuffer* buffer) {
    return buffer->get_tensor()->get_name();
  });
  if (found == buffers.end()) throw std::runtime_error("the runner has no tensor " + layer.name);
  return {*found, layer.shape.size(), offset};
}

struct StageRunner {
  std::unique_ptr<xir::Attrs> attributes;  // The DPU's runner keeps a pointer to them.
  std::unique_ptr<vart::RunnerExt> runner;
  std::vector<vart::TensorBuffer*> inputs, outputs;
  std::vector<Port> from_picture, from_stages, to_host;
};

StageRunner open_runner(const models::Stage& stage, const Placement& placement) {
  StageRunner opened{.attributes = xir::Attrs::create()};
  // Never the library that the file names, which might be any program, or a runner that only
  // sleeps.
  opened.attributes->set_attr(
      "lib", std::map<std::string, std::string>{{"DPU", placement.runner_library}});
  if (placement.core)
    opened.attributes->set_attr<std::size_t>("__device_core_id__", *placement.core);
  opened.runner = vart::RunnerExt::create_runner(stage.subgraph.get(), opened.attributes.get());
  opened.inputs = opened.runner->get_inputs();
  opened.outputs = opened.runner->get_outputs();
  return opened;
}

class FrameLoop {
 public:
  FrameLoop(Inference::Input frames, std::size_t outputs, const Placement& placement)
      : frames_(std::move(frames)), verified_(outputs, static_cast<std::int8_t>(poison)) {
    const Model& model = *frames_->model;
    std::size_t pixels = 0;
    for (const models::Stage& stage : model.stages) {
      const models::Network& network = stage.network;
      StageRunner runner = open_runner(stage, placement);
      for (std::size_t i = 0; i < network.inputs.size(); ++i) {
        Port port = port_for(network.layers[network.inputs[i]], runner.inputs, pixels);
        staged_.resize(std::max(staged_.size(), port.size));
        if (const std::optional<models::Feed>& feed = stage.feeds[i]) {
          port.offset = output_offset(model, feed->stage, feed->output);
          port.shift = feed->shift;
          runner.from_stages.push_back(port);
        } else {
          pixels += port.size;
          runner.from_picture.push_back(port);
        }
      }
      for (std::size_t i = 0; i < network.outputs.size(); ++i) {
        runner.to_host.push_back(port_for(network.layers[network.outputs[i]], runner.outputs,
                                          output_offset(model, stages_.size(), i)));
      }
      stages_.push_back(std::move(runner));
    }
    // The DPU decides the batch, and not the model.
    const int batch = stages_.front().inputs.front()->get_tensor()->get_shape().front();
    slots_.resize(static_cast<std::size_t>(batch), {.outputs = verified_});
    if (model.classifier) choose_softmax(placement);
  }

  void run_batch() {
    laps->start();
    for (Slot& slot : slots_) slot.picture = frames_run_++ % frames_->pictures.size();
    for (const StageRunner& stage : stages_) {
      feed_pictures(stage);
      laps->end_part(preprocessing);
      feed_results(stage);
      execute(stage);
      laps->end_part(subgraphs);
      fetch(stage);
      if (&stage == &stages_.back())
        std::ranges::for_each(slots_, [this](Slot& slot) { finish(slot); });
      laps->end_part(postprocessing);
    }
    laps->stop();
  }

  /// Gives the first picture's latest outputs, and spoils the runners' so that none can be reused.
  void download(std::span<std::int8_t> output) {
    std::ranges::copy(verified_, output.begin());
    const Values spoiled(verified_.size(), static_cast<std::int8_t>(poison));
    for (const StageRunner& stage : stages_) {
      write_ports(stage.to_host,
                  [&](const Port& /*port*/, const Slot& /*slot*/) { return spoiled.data(); });
    }
    if (softmax_) check_softmax();
  }

  [[nodiscard]] unsigned batch() const { return static_cast<unsigned>(slots_.size()); }

  std::shared_ptr<Laps> laps = std::make_shared<Laps>(
      std::vector<std::string>{"preprocessing", "subgraphs", "postprocessing"});
  std::optional<softmax::Way> softmax_way;

 private:
  /// One frame of the batch.
  struct Slot {
    std::size_t picture = 0;
    Values outputs;
  };

  void choose_softmax(const Placement& placement) {
    const Layer& logits = first_output(*frames_->model);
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

  void write_ports(const std::vector<Port>& ports, const auto& values_for) const {
    for (const Port& port : ports) {
      for (std::size_t i = 0; i < slots_.size(); ++i) {
        port.buffer->copy_from_host(i, values_for(port, slots_[i]), port.size, 0);
      }
      port.buffer->sync_for_write(0, port.size);
    }
  }

  void feed_pictures(const StageRunner& stage) {
    write_ports(stage.from_picture, [&](const Port& port, const Slot& slot) {
      const std::uint8_t* const pixels = &frames_->pictures[slot.picture][port.offset];
      std::transform(pixels, pixels + port.size, staged_.begin(),
                     [](std::uint8_t pixel) { return preprocess(pixel); });
      return staged_.data();
    });
  }

  void feed_results(const StageRunner& stage) {
    write_ports(stage.from_stages, [&](const Port& port, const Slot& slot) -> const std::int8_t* {
      const std::int8_t* const values = &slot.outputs[port.offset];
      if (port.shift == 0) return values;
      std::transform(values, values + port.size, staged_.begin(),
                     [&](std::int8_t value) { return models::rescale(value, 0, port.shift); });
      return staged_.data();
    });
  }

  static void execute(const StageRunner& stage) {
    constexpr int no_timeout = -1;
    auto [job, status] = stage.runner->execute_async(stage.inputs, stage.outputs);
    if (status == 0) status = stage.runner->wait(static_cast<int>(job), no_timeout);
    if (status != 0) throw std::runtime_error(fmt::format("the runner gave the status {}", status));
  }

  void fetch(const StageRunner& stage) {
    for (const Port& port : stage.to_host) {
      port.buffer->sync_for_read(0, port.size);
      for (std::size_t i = 0; i < slots_.size(); ++i) {
        port.buffer->copy_to_host(i, &slots_[i].outputs[port.offset], port.size, 0);
      }
    }
  }

  void finish(const Slot& slot) {
    if (softmax_) softmax_(logits_of(slot), logits_fix_point_, probabilities_.data());
    const std::string_view bytes(reinterpret_cast<const char*>(slot.outputs.data()),
                                 slot.outputs.size());
    const std::size_t digest = std::hash<std::string_view>{}(bytes) | 1U;
    std::atomic<std::size_t>& first = frames_->digests[slot.picture];
    std::size_t earlier = first.load();
    if (earlier == 0) first.compare_exchange_strong(earlier, digest);
    if (earlier != 0 && earlier != digest) {
      throw WrongAnswer(fmt::format(
          "frame {} of a thread gave another output than an earlier frame did for the same input",
          frames_run_));
    }
    if (slot.picture == 0) verified_ = slot.outputs;
  }

  Inference::Input frames_;
  std::vector<StageRunner> stages_;
  std::vector<Slot> slots_;
  std::size_t frames_run_ = 0;
  Values staged_, verified_;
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
              .notes = {{"batch", std::to_string(loop->batch())}, {"postprocessing", "left out"}},
              .batch = loop->batch(),
              .laps = loop->laps};
  if (const std::optional<softmax::Way> way = loop->softmax_way) {
    steps.notes["postprocessing"] = fmt::format("softmax ({})", softmax::way_name(*way));
  }
  return steps;
}

}  // namespace kerngauge::dpu
