// A model as VART runs it: its DPU subgraphs, in order, and what feeds each.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "models/network.hpp"

namespace xir {
class Subgraph;
}

namespace kerngauge::models {

/// An output of an earlier stage.
struct Feed {
  std::size_t stage, output;
  int shift;  ///< What the conversions between the two add to the fix point.
};

struct Stage {
  Network network;
  /// For each input. One without a feed is an input of the model.
  std::vector<std::optional<Feed>> feeds;
  /// It keeps its graph alive. Null for a network that is not compiled.
  std::shared_ptr<const xir::Subgraph> subgraph;
  std::string dpu;  ///< What it was compiled for: "DPUCZDX8G_ISA1_B4096".
  std::uint64_t fingerprint = 0;
};

struct Model {
  std::string name;
  std::vector<std::filesystem::path> files;
  std::vector<Stage> stages;
  bool classifier = false;    ///< Its one output goes through a softmax.
  std::string host_obstacle;  ///< Why the host cannot compute it, or nothing.

  [[nodiscard]] double operations() const;
};

/// Shapes only. Throws UsageError, with the nearest names, if the zoo lacks it.
Model zoo_model(const std::string& name);

/// Seeds the weights of a model of the zoo, and gives it an XIR graph.
Model compile_for_host(Model model);

enum class Reading : std::uint8_t {
  compiled,
  any_graph  ///< Also a quantiser's output, of which only the shapes are read.
};

/// The files make one model. A fault of theirs is a UsageError that names it.
/// Throws Unavailable in a build without XIR.
Model read_model(const std::string& name, const std::vector<std::filesystem::path>& files,
                 Reading reading = Reading::compiled);

/// What the `vart` module exports as `kerngauge_xir`. XIR aborts on a file that it cannot read.
struct XirFunctions {
  Model (*read)(const std::filesystem::path& file, Reading reading);
  std::shared_ptr<const xir::Subgraph> (*compile)(const Network& network);
};

}  // namespace kerngauge::models
