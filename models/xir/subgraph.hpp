// Between networks and XIR's subgraphs.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <xir/graph/graph.hpp>

#include "models/network.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {

/// Throws UsageError for attributes that make no sense, and weights outside the file.
/// An op that the host lacks is a layer with `unsupported` set. Weights are left out unless
/// `why_foreign` has nothing to say.
Network read_subgraph(const xir::Subgraph& subgraph);

/// Why the host cannot make sense of the subgraph's weights, or nothing.
std::string why_foreign(const xir::Subgraph& subgraph);

/// A graph as a compiler would leave it, but with no DPU code: only the host's runner takes it.
std::unique_ptr<xir::Graph> write_graph(const Network& network);

/// In the order in which they can run.
std::vector<const xir::Subgraph*> dpu_subgraphs(const xir::Graph& graph);

/// `holder` is an op, a tensor or a subgraph.
template <class T>
T attribute_or(const auto& holder, const char* name, const T& fallback) {
  try {
    return holder.has_attr(name) ? holder.template get_attr<T>(name) : fallback;
  } catch (const std::bad_cast&) {
    throw UsageError(fmt::format("the attribute '{}' has the wrong type", name));
  }
}

}  // namespace kerngauge::models
