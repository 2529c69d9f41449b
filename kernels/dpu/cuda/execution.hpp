// A program on a GPU.
#pragma once

#include "devices/cuda/queue.hpp"
#include "kernels/dpu/gpu/program.hpp"
#include "kernels/dpu/runner_attributes.hpp"

namespace kerngauge::dpu::gpu {

/// The best way that both the device and this build have, unless the environment rules it out.
Gpu describe(const cuda::Queue& queue);

/// A program whose constants are on the device. Any number of executions share it.
struct Loaded {
  Loaded(Program planned, cuda::Queue& queue);

  Program program;
  cuda::Buffer<std::int8_t> constants;
};

/// The maps of one batch, and the graph that launches all kernels on them. It refers to the queue.
class Execution {
 public:
  Execution(std::shared_ptr<const Loaded> loaded, cuda::Queue& queue);

  [[nodiscard]] const Program& program() const { return loaded_->program; }
  [[nodiscard]] std::int8_t* address_of(const Place& place) const {
    return maps_.get() + program().offset_of(place);
  }

  void enqueue() const;
  /// Runs the batch a few times, and gives each layer the mean time of its kernels. A kernel's time
  /// lasts from the end of the one before to its own, so all add up to the batch's.
  void time_layers(LayerClock& clock) const;

 private:
  using Graph = std::shared_ptr<CUgraphExec_st>;
  [[nodiscard]] Graph capture(bool stamps_the_end) const;

  std::shared_ptr<const Loaded> loaded_;
  cuda::Queue& queue_;
  cuda::Buffer<std::int8_t> maps_;
  cuda::Buffer<std::uint64_t> stamps_;
  Graph graph_;
  mutable Graph timed_graph_;
};

}  // namespace kerngauge::dpu::gpu
