#include "models/estimator/estimate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "models/estimator/dlhdl.hpp"
#include "models/estimator/dpu.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {
namespace {

/// Where the table has measured a network of the zoo outside the interval that we would give it.
void add_contradiction(const Subject& subject, std::vector<std::string>& sentences) {
  const PublishedModel* const row = find_published(subject.model.name);
  if (row == nullptr || !subject.model.files.empty()) return;
  const Estimate ours = estimate(subject, Processor::dpu, {});
  const double measured = row->on_board.at(ours.board->name).single;
  if (measured >= ours.lowest_fps && measured <= ours.highest_fps) return;
  sentences.push_back(
      fmt::format("This network is one that the estimates miss: Xilinx measured {:g} frames/s with "
                  "one thread on "
                  "a {}, where the estimate is {:.3g}.",
                  measured, ours.board->title, ours.fps));
}

void add_dpu_caveats(const Subject& subject, std::vector<std::string>& sentences) {
  if (subject.row != nullptr) {
    sentences.push_back(
        "There is no graph of this model, so its published frames/s were scaled, unless the design "
        "is the published one: the DPU's part by the peak rate, and the rest by the ARM's clock. "
        "Give its .xmodel for the layers. " +
        where_to_get(*subject.row));
    sentences.emplace_back(
        "With several threads, the published rate was within such an interval for 9 in 10 models "
        "that were scaled from a ZCU102 to a "
        "ZCU104. With one it is that of models with a graph, which is wider than the errors seen. "
        "Other designs may lie further off; see 'estimate --validate'.");
    return;
  }
  add_contradiction(subject, sentences);
  if (const std::string& dpu = subject.model.stages.front().dpu; !dpu.empty()) {
    sentences.push_back(
        fmt::format("The file is compiled for {}. Any other DPU needs it compiled again.", dpu));
  }
  sentences.emplace_back(
      "On a ZCU102 with 3 x B4096, the published rate was within such an interval for 9 in 10 "
      "networks that were left out of the fit. "
      "Other designs may lie further off; see 'estimate --validate'.");
}

void add_dlhdl_caveats(const Subject& subject, std::vector<std::string>& sentences) {
  if (subject.row != nullptr) {
    sentences.push_back(fmt::format(
        "There is no graph of this model, so {}'s time was scaled by the published operations. "
        "The resources are that network's, with its adder.",
        dlhdl_stand_in));
  }
  sentences.emplace_back(
      "The model of this processor is not calibrated: too few public figures exist. Its interval, "
      "a factor of two, is assumed and not measured.");
}

}  // namespace

std::vector<const char*> Estimate::lacking() const {
  std::vector<const char*> titles;
  for (const auto& [key, title, amount] : resource_kinds) {
    if (resources.*amount > board->has.*amount) titles.push_back(title);
  }
  return titles;
}

Processor processor_named(const std::string& name) {
  SettingReader reader({});
  return static_cast<Processor>(
      reader.choice("processor", name, {processor_names.begin(), processor_names.end()}));
}

Estimate estimate(const Subject& subject, Processor processor, const Choices& given) {
  constexpr unsigned most_threads = 1024;
  for (const auto& [name, value] : given) {
    if (processor == Processor::dpu && is_dlhdl_setting(name)) {
      throw UsageError(fmt::format("a DPU has no setting '{}'; add --processor dlhdl", name));
    }
  }
  SettingReader settings(given);
  Estimate result;
  result.board = &boards.at(settings.choice("board", boards.front().name, names_of(boards)));
  result.threads = settings.count("threads", 1, most_threads);
  (processor == Processor::dpu ? estimate_dpu : estimate_dlhdl)(subject, settings, result);
  result.settings = settings.finish();
  return result;
}

std::vector<std::string> caveats(const Subject& subject, Processor processor) {
  std::vector<std::string> sentences;
  std::set<std::string> unknown;
  for (const Stage& stage : subject.model.stages) {
    for (const Layer& layer : stage.network.layers) {
      if (layer.op == Op::unknown) unknown.insert(layer.unsupported);
    }
  }
  if (!unknown.empty()) {
    sentences.push_back(fmt::format("Only one pass over the values is counted for the {}.",
                                    fmt::join(unknown, ", ")));
  }
  if (const std::string nodes = subject.model.host_nodes_text(); !nodes.empty()) {
    sentences.push_back(
        processor == Processor::dpu
            ? fmt::format("A DPU cannot run these nodes, so they go to the ARM: {}. Their time is "
                          "a rough guess, since no published figure has such nodes.",
                          nodes)
            : fmt::format("These nodes are left to the host, and their time is not counted: {}.",
                          nodes));
  }
  (processor == Processor::dpu ? add_dpu_caveats : add_dlhdl_caveats)(subject, sentences);
  return sentences;
}

}  // namespace kerngauge::models
