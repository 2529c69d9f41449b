// A model as VART runs it: its subgraphs, in order, and what feeds each.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>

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

/// Nodes of an ONNX file that a DPU cannot run. The host runs them in floats.
struct HostSubgraph {
  struct Node {
    std::string op, name;
  };
  std::vector<Node> nodes;
  double operations = 0;  ///< Of its convolutions and products of matrices.
  double values = 0;      ///< Those that its nodes go over.
  /// From the stage's inputs to its outputs.
  std::function<std::vector<Values>(std::span<const std::int8_t* const>)> run;
  /// The same, before the outputs are rounded.
  std::function<std::vector<std::vector<float>>(std::span<const std::int8_t* const>)> run_in_floats;
  /// If it takes one tensor value by value to another: what -128 to 127 become.
  Values table;

  /// "Sigmoid+Mul", and the nodes' names with commas between them.
  [[nodiscard]] std::string ops() const;
  [[nodiscard]] std::string names() const;
};

struct Stage {
  Network network;  ///< Of a subgraph on the host, only its inputs and outputs.
  /// For each input. One without a feed is the model's input of that name.
  std::vector<std::optional<Feed>> feeds;
  /// It keeps its graph alive. Null for a network that is not compiled.
  std::shared_ptr<const xir::Subgraph> subgraph;
  std::string dpu;  ///< What it was compiled for: "DPUCZDX8G_ISA1_B4096".
  std::uint64_t fingerprint = 0;
  std::optional<HostSubgraph> host;
};

/// An output of the model, which one of its stages gives.
struct Result {
  std::string name;
  std::size_t stage = 0, output = 0;
  std::vector<std::size_t> shape;  ///< For one frame.
  /// From the real values in their layer's order to those that the model's file describes.
  std::function<std::vector<float>(std::vector<float>)> as_in_file = std::identity{};
};

struct Model {
  std::string name;
  std::vector<std::filesystem::path> files;
  std::vector<Stage> stages;
  bool classifier = false;    ///< Its one output goes through a softmax.
  std::string host_obstacle;  ///< Why the host cannot compute it, or nothing.
  bool from_onnx = false;
  bool takes_bytes = false;     ///< The ONNX file's input is uint8.
  std::string softmax_node;     ///< That of an ONNX classifier.
  std::vector<Result> results;  ///< An ONNX file's outputs, in its order.

  [[nodiscard]] double operations() const;
  /// Whether a later stage reads an output of this one.
  [[nodiscard]] bool feeds_another(std::size_t stage) const;
  /// Which nodes the host runs, with the first few names. Empty if there are none.
  [[nodiscard]] std::string host_nodes_text(bool with_postprocessing = true) const;
};

/// The real values of a model's inputs, by name, each in its layer's order.
using RealFrame = std::map<std::string, std::vector<float>>;

/// Shapes only. Throws UsageError, with the nearest names, if the zoo lacks it.
Model zoo_model(const std::string& name);

/// Gives a model that has only shapes its numbers, and its stages XIR graphs. The zoo's weights are
/// seeded. An ONNX file's are quantised, with the frames to calibrate on.
Model compile_for_host(Model model, std::span<const RealFrame> frames = {});

enum class Reading : std::uint8_t {
  compiled,
  any_graph  ///< Also a quantiser's output, of which only the shapes are read.
};

/// The files make one model. A fault of theirs is a UsageError that names it.
/// Of an ONNX file, only the shapes are read. Throws Unavailable without XIR or ONNX's library.
Model read_model(const std::string& name, const std::vector<std::filesystem::path>& files,
                 Reading reading = Reading::compiled);

/// What the `vart` module exports as `kerngauge_xir`. XIR aborts on a file that it cannot read.
struct XirFunctions {
  Model (*read)(const std::filesystem::path& file, Reading reading);
  std::shared_ptr<const xir::Subgraph> (*compile)(const Network& network);
};

/// What the `onnx` module exports as `kerngauge_read_onnx`.
using ReadOnnx = Model (*)(const std::filesystem::path& file, std::span<const RealFrame> frames);

}  // namespace kerngauge::models
