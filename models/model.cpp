#include "models/model.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "devices/module.hpp"
#include "models/finding.hpp"
#include "models/names.hpp"
#include "models/reference.hpp"
#include "models/zoo/zoo.hpp"
#include "support/errors.hpp"
#include "support/process/isolated.hpp"

namespace kerngauge::models {
namespace {

namespace fs = std::filesystem;

const XirFunctions& xir_functions() { return module_export<XirFunctions>("vart", "kerngauge_xir"); }

/// Why XIR gave up on a file. An .xmodel is a protobuf message whose outer fields all have
/// lengths, and whose first is the graph's name.
std::string diagnosis(const fs::path& file, const std::string& complaint) {
  std::ifstream stream(file, std::ios::binary);
  const auto next_number = [&] {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const int byte = stream.get();
      number |= std::uint64_t{static_cast<unsigned>(byte) & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return number;
  };
  const std::uintmax_t size = fs::file_size(file);
  constexpr std::uint64_t with_length = 2;
  for (int fields = 0; stream.peek() != EOF; ++fields) {
    const std::uint64_t tag = next_number();
    const std::uint64_t length = next_number();
    const bool plausible = tag % 8 == with_length && (fields > 0 || tag / 8 == 1);
    const bool cut = !stream || length > size - static_cast<std::uintmax_t>(stream.tellg());
    if (fields < 2 && (!plausible || (cut && fields == 0))) return "it is not an .xmodel file";
    if (cut) return fmt::format("it is cut short: its {} bytes end inside a record", size);
    if (!plausible) break;
    stream.seekg(static_cast<std::streamoff>(length), std::ios::cur);
  }
  return "it is damaged, or too old for this version of XIR, which says: " + complaint;
}

std::string start_of(const fs::path& file) {
  std::string start(32, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

/// ONNX is protobuf too, but its first field is a small number, the version of its format.
bool is_onnx(const fs::path& file) {
  const std::string start = start_of(file);
  return has_onnx_name(file) ||
         (start[0] == 8 && start[1] > 0 && start[1] < 32 && start[2] >> 3 > 1);
}

/// Calls `read` if the file can be a protobuf message, and names the file in any fault.
Model read_checked(const fs::path& file, const std::function<Model()>& read) {
  try {
    std::error_code error;
    if (fs::file_size(file, error) == 0) throw UsageError("it is empty");
    if (error) throw UsageError(error.message());
    if (fs::file_size(file) >> 31U > 0)
      throw UsageError("it is larger than protobuf's limit of 2 GiB");
    if (!std::ifstream(file)) throw UsageError(std::strerror(errno));
    if (start_of(file).starts_with("version https://git-lfs"))
      throw UsageError("it is only Git LFS's pointer to the file; 'git lfs pull' fetches that");
    return read();
  } catch (const std::exception& fault) {
    throw UsageError(fmt::format("cannot read {}: {}", file.string(), fault.what()));
  }
}

Model read_xmodel(const fs::path& file, Reading reading) {
  const XirFunctions& xir = xir_functions();
  return read_checked(file, [&] {
    try {
      if (!is_isolated()) run_isolated([&] { return xir.read(file, reading).name; });
    } catch (const Aborted& abort) {
      throw UsageError(diagnosis(file, abort.what()));
    }
    return xir.read(file, reading);
  });
}

Model read_onnx(const std::string& name, const fs::path& file, std::span<const RealFrame> frames) {
  const auto read = module_export<ReadOnnx>("onnx", "kerngauge_read_onnx");
  Model model = read_checked(file, [&] { return read(file, frames); });
  model.name = name;
  return model;
}

}  // namespace

std::string HostSubgraph::ops() const {
  std::string text;
  for (const Node& node : nodes) text += (text.empty() ? "" : "+") + node.op;
  return text;
}

std::string HostSubgraph::names() const {
  std::string text;
  for (const Node& node : nodes) text += (text.empty() ? "" : ", ") + node.name;
  return text;
}

bool Model::feeds_another(std::size_t stage) const {
  const auto is_from_it = [&](const std::optional<Feed>& feed) {
    return feed && feed->stage == stage;
  };
  return std::ranges::any_of(
      stages, [&](const Stage& later) { return std::ranges::any_of(later.feeds, is_from_it); });
}

std::string Model::host_nodes_text(bool with_postprocessing) const {
  constexpr std::size_t most_named = 3;
  std::map<std::string, std::vector<std::string>> by_op;
  for (const Stage& stage : stages) {
    if (!stage.host) continue;
    for (const auto& [op, node] : stage.host->nodes) by_op[op].push_back("'" + node + "'");
  }
  std::vector<std::string> parts;
  for (const auto& [op, names] : by_op) {
    const std::size_t named = std::min(names.size(), most_named);
    parts.push_back(fmt::format("{} {}", op, fmt::join(std::span(names).first(named), ", ")));
    if (names.size() > named) parts.back() += fmt::format(" and {} more", names.size() - named);
  }
  if (with_postprocessing && !softmax_node.empty())
    parts.push_back("Softmax '" + softmax_node + "' (counted as postprocessing)");
  return fmt::format("{}", fmt::join(parts, "; "));
}

double Model::operations() const {
  double sum = 0;
  for (const Stage& stage : stages)
    sum += stage.host ? stage.host->operations : stage.network.operations();
  return sum;
}

Model zoo_model(const std::string& name) {
  const ZooEntry* const entry = find_in_zoo(name);
  if (entry == nullptr) refuse_model(name);
  Model model{.name = name, .classifier = entry->classifier};
  if (entry->build_earlier) model.stages.push_back({.network = entry->build_earlier()});
  model.stages.push_back({.network = entry->build()});
  for (Stage& stage : model.stages) stage.feeds.resize(stage.network.inputs.size());
  return model;
}

Model compile_for_host(Model model, std::span<const RealFrame> frames) {
  if (model.from_onnx) model = read_onnx(model.name, model.files.front(), frames);
  for (Stage& stage : model.stages) {
    if (!model.from_onnx) seed_weights(stage.network);
    if (!stage.host) stage.subgraph = xir_functions().compile(stage.network);
  }
  return model;
}

Model read_model(const std::string& name, const std::vector<fs::path>& files, Reading reading) {
  if (files.size() == 1 && is_onnx(files.front())) return read_onnx(name, files.front(), {});
  Model whole{.name = name, .files = files};
  for (const fs::path& file : files) {
    Model part = read_xmodel(file, reading);
    const std::size_t earlier = whole.stages.size();
    for (Stage& stage : part.stages) {
      for (std::optional<Feed>& feed : stage.feeds) {
        if (feed) feed->stage += earlier;
      }
      whole.stages.push_back(std::move(stage));
    }
    whole.classifier = files.size() == 1 && part.classifier;
    if (whole.host_obstacle.empty()) whole.host_obstacle = part.host_obstacle;
  }
  // Some of Vitis AI's classifiers leave the softmax out of their graphs.
  if (const ZooEntry* const entry = find_in_zoo(name); entry != nullptr && entry->classifier) {
    const Network& last = whole.stages.back().network;
    whole.classifier = last.outputs.size() == 1 && last.layers[last.outputs[0]].shape.pixels() == 1;
  }
  return whole;
}

}  // namespace kerngauge::models
