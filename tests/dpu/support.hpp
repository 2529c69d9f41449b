// Networks and model files for the tests of the `dpu` workload.
#pragma once

#include <vart/runner_ext.hpp>

#include "models/builder.hpp"
#include "models/xir/subgraph.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {

using models::concat;
using models::finish;
using models::Values;

/// Our plugin, loaded as any VART program would.
std::unique_ptr<vart::RunnerExt> host_runner(const xir::Subgraph* subgraph,
                                             const std::string& mode = "run");

/// The outputs, from a graph of the network and our plugin in that mode.
std::vector<Values> run_through_vart(const models::Network& network,
                                     const std::vector<Values>& inputs,
                                     const std::string& mode = "run");

/// Calls the function with each SIMD target in force, and its name in the trace.
void for_each_simd_target(const std::function<void()>& check);

Values random_values(std::size_t count, std::uint64_t seed);

/// A small seeded network whose one output has that many classes.
models::Network small_classifier(int classes = 10);

/// As if compiled for a B4096.
std::unique_ptr<xir::Graph> compiled(const models::Network& network);
xir::Subgraph& dpu_part(xir::Graph& graph);

xir::Op* add_op(xir::Graph& graph, const std::string& type, xir::Op* input,
                std::unique_ptr<xir::Attrs> attributes, xir::Subgraph* part = nullptr);
std::unique_ptr<xir::Attrs> attributes_of(const std::map<std::string, xir::any>& values);
/// Two max pools on the DPU. Between them, the processor takes two bits off, and may do more.
std::unique_ptr<xir::Graph> two_subgraphs(const std::string& further_op = "");

class WithModels : public InFolder {
 protected:
  /// Gives the path. The name may have folders.
  std::string save(const std::string& name, const xir::Graph& graph);
  std::string save_classifier(const std::string& name) {
    return save(name, *compiled(small_classifier()));
  }
};

}  // namespace kerngauge::test
