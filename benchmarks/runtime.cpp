#include "kernels/runtime/runtime.hpp"

#include <fmt/format.h>

#include "fixtures/workload.hpp"

namespace kerngauge::runtime {
namespace {

constexpr int kibibyte = 1024, mebibyte = 1024 * kibibyte;
/// More would only measure the link, and managed memory that outgrows a GPU can hang it.
constexpr std::size_t most_managed_bytes = std::size_t{64} * mebibyte;

bool is_chain(const std::string& what) {
  return what == "chain" || what == "stream_wait" || what.starts_with("graph");
}

Runtime problem_at(const Point& at) {
  return {at.text("what"), at.has("bytes") ? at.size("bytes") : 0};
}

std::string obstacle(const Runtime& problem, const Device& /*device*/) {
  if (!problem.what.starts_with("managed") || problem.bytes <= most_managed_bytes) return "";
  return fmt::format("managed memory is timed on up to {} bytes", most_managed_bytes);
}

Cost cost_of_call(const Runtime& problem) {
  const auto bytes = static_cast<double>(problem.bytes);
  const bool counts_kernels = is_chain(problem.what);
  // The check holds as much again.
  return {.items = counts_kernels ? 1.0 * chain_length : 1,
          .unit = counts_kernels ? "kernels" : "calls",
          .operations = 1,
          .input_bytes = bytes,
          .scratch_bytes = bytes,
          .largest_buffer = bytes};
}

Cost cost_of_copy(const Runtime& problem) {
  const auto bytes = static_cast<double>(problem.bytes);
  const double ways = problem.what == "both_ways" ? 2 : 1;
  return {.bytes = ways * bytes, .input_bytes = (ways + 1) * bytes, .largest_buffer = bytes};
}

std::size_t expected_count(const Runtime& problem, const Runtime::Input& /*input*/,
                           std::size_t /*index*/) {
  if (problem.bytes > 0) return problem.bytes;
  return is_chain(problem.what) ? chain_length : 1;
}

std::string name_of_count(const Runtime& problem, std::size_t /*index*/) {
  if (problem.bytes > 0) return "the bytes that are right";
  return is_chain(problem.what) ? "the kernels that ran in order"
                                : "the calls that had their effect";
}

template <class P = Runtime>
Workload<P> workload(std::vector<AxisValue> whats, std::vector<AxisValue> bytes = {},
                     Cost (*cost)(const Runtime&) = cost_of_call) {
  std::vector axes{Axis::choice("what", std::move(whats))};
  if (!bytes.empty()) axes.push_back({.name = "bytes", .quick = std::move(bytes)});
  return {.axes = axes,
          .problem = [](const Point& at) { return P{problem_at(at)}; },
          .cost = cost,
          .input = [](const P&) { return Runtime::Input{}; },
          .reference = each_output(expected_count),
          .tolerance = {},
          .output_name = name_of_count,
          .obstacle = obstacle,
          .layout = {.transfers = false, .on_request = true}};
}

template <class P = Runtime>
Workload<P> compiling(const char* what) {
  Workload<P> made = workload<P>({what});
  made.layout.compiles_afresh = true;
  return made;
}

/// With NVIDIA's driver, some cases leave every later graph of their process a fifth slower.
Workload<CudaRuntime> graphs() {
  Workload<CudaRuntime> made = workload<CudaRuntime>({"graph_build", "graph_launch"});
  made.layout.starts_afresh = true;
  return made;
}

bool add_runtime() {
  const std::vector<AxisValue> allocated{16 * mebibyte},
      copied{4 * kibibyte, 256 * kibibyte, 16 * mebibyte};
  return add_workload(
      "runtime", workload({"enqueue", "chain", "event", "stream_wait"}), graphs(),
      workload({"allocate", "allocate_pinned"}, allocated),
      workload<CudaRuntime>({"allocate_pooled", "register"}, allocated),
      workload<CudaRuntime>(
          {"pointer_attribute_host", "pointer_attributes_host", "pointer_attribute_device"}),
      workload<CudaRuntime>({"managed_fault", "managed_prefetch"}, {2 * mebibyte}, cost_of_copy),
      workload(
          {"upload_pageable", "upload_pinned", "download_pageable", "download_pinned", "both_ways"},
          copied, cost_of_copy),
      workload<CudaRuntime>({"between_devices"}, copied, cost_of_copy),
      workload({"context", "stream", "module"}), compiling("compile"),
      compiling<CudaRuntime>("compile_ptx"));
}

const bool added = add_runtime();

}  // namespace
}  // namespace kerngauge::runtime
