// How fast a network would run on an FPGA accelerator, and what the accelerator would take.
#pragma once

#include "models/estimator/settings.hpp"
#include "models/estimator/subject.hpp"

namespace kerngauge::models {

struct LayerEstimate {
  const Layer* layer;  ///< Of the subject.
  double cycles = 0;
  double bytes = 0;        ///< To and from the DDR memory.
  double utilisation = 0;  ///< The share of its engine's arithmetic that does useful work.
  const char* limit = "";
  double arm_seconds = 0;              ///< In place of the cycles, for a layer that the ARM runs.
  const HostSubgraph* host = nullptr;  ///< If the layer stands for all of one.

  [[nodiscard]] std::string name() const { return host != nullptr ? host->names() : layer->name; }
  [[nodiscard]] std::string op() const {
    return host != nullptr ? host->ops() : op_name(layer->op);
  }
};

struct Estimate {
  Choices settings;  ///< Every one, given or not.
  const Board* board = nullptr;
  unsigned threads = 1;
  double fps = 0, lowest_fps = 0, highest_fps = 0;
  bool is_published = false;  ///< Whether `fps` is the figure of the table, for this very design.
  const char* limit = "";     ///< What holds the frames a second where they are.
  /// Of a frame that has the board to itself, as are the layers.
  double accelerator_seconds = 0, arm_seconds = 0;
  double shared_accelerator_seconds = 0;  ///< While the other threads' cores share the memory.
  double mhz = 0;                         ///< The clock in whose cycles the layers count.
  std::vector<LayerEstimate> layers;
  Resources resources;  ///< No registers means that they are not estimated.

  /// Waiting included: each thread always has one frame under way.
  [[nodiscard]] double latency_seconds() const { return threads / fps; }
  [[nodiscard]] double milliseconds(const LayerEstimate& layer) const {
    return (layer.cycles / mhz / 1e3) + (layer.arm_seconds * 1e3);
  }
  [[nodiscard]] bool reaches(double target_fps) const { return fits() && fps >= target_fps; }
  /// The resources of which the board has too few.
  [[nodiscard]] std::vector<const char*> lacking() const;
  [[nodiscard]] bool fits() const { return lacking().empty(); }
};

enum class Processor : std::uint8_t { dpu, dlhdl };
inline constexpr std::array processor_names{"dpu", "dlhdl"};
Processor processor_named(const std::string& name);

/// Throws UsageError for a setting that is unknown or out of range.
Estimate estimate(const Subject& subject, Processor processor, const Choices& given);

/// What a reader must know to weigh the estimates of this subject, a sentence each.
std::vector<std::string> caveats(const Subject& subject, Processor processor);

}  // namespace kerngauge::models
