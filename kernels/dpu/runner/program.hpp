// The tuned way to run a network on the host.
#pragma once

#include <memory>

#include "kernels/dpu/layer_clock.hpp"
#include "kernels/dpu/runner/step.hpp"

namespace kerngauge::dpu {

/// A network's steps and packed weights, which any number of executions share.
class Program {
 public:
  /// The network must have passed `why_not_runnable`.
  explicit Program(const models::Network& network);

  void note_efforts(LayerClock& clock) const;

 private:
  friend class Execution;
  struct Place {
    std::size_t offset = 0, size = 0;
  };
  struct Placed {
    Step step;
    std::vector<std::size_t> inputs;
    std::size_t output;
    std::string name;
  };

  const Simd& simd_ = simd();
  std::vector<Placed> steps_;
  std::vector<Place> inputs_, outputs_;
  std::size_t map_bytes_ = 0, scratch_bytes_ = 0;
};

/// The feature maps of one frame at a time.
class Execution {
 public:
  explicit Execution(std::shared_ptr<const Program> program);

  /// In the order of the network's inputs and outputs. It uses the caller's oneTBB arena.
  void run(std::span<const std::int8_t* const> inputs, std::span<std::int8_t* const> outputs,
           LayerClock* clock = nullptr);

 private:
  std::shared_ptr<const Program> program_;
  hwy::AlignedFreeUniquePtr<Byte[]> memory_;
  std::vector<Operands> operands_;
};

}  // namespace kerngauge::dpu
