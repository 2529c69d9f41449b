// The tuned way to run a network on the host.
#pragma once

#include <memory>

#include "kernels/dpu/plan/schedule.hpp"
#include "kernels/dpu/runner/step.hpp"
#include "kernels/dpu/runner_attributes.hpp"

namespace kerngauge::dpu {

/// A network's steps and packed weights, which any number of executions share.
class Program {
 public:
  /// The network must have passed `why_not_runnable`.
  explicit Program(const models::Network& network);

  void note_efforts(LayerClock& clock) const;

 private:
  friend class Execution;
  struct Port {
    std::size_t map = 0, size = 0;
  };
  struct Placed {
    Step step;
    std::vector<std::size_t> inputs;  ///< Maps, as is the output.
    std::size_t output;
    std::string name;
  };

  const Simd& simd_ = simd();
  std::vector<Placed> steps_;
  std::vector<Port> inputs_, outputs_;
  MapPlacer::Places places_;
  std::size_t scratch_bytes_ = 0;
};

/// The feature maps of one frame at a time.
class Execution {
 public:
  explicit Execution(std::shared_ptr<const Program> program);

  /// In the order of the network's inputs and outputs. It uses the caller's oneTBB arena.
  void run(std::span<const std::int8_t* const> inputs, std::span<std::int8_t* const> outputs,
           LayerClock* clock = nullptr);

 private:
  Byte* start_of(std::size_t map) { return &memory_[program_->places_.offsets[map]]; }

  std::shared_ptr<const Program> program_;
  hwy::AlignedFreeUniquePtr<Byte[]> memory_;
  std::vector<Operands> operands_;
};

}  // namespace kerngauge::dpu
