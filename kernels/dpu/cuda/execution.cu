#include "kernels/dpu/cuda/execution.hpp"
#include "kernels/dpu/cuda/tensor_cores.cuh"
// The intrinsics come with the header above.
#include "kernels/dpu/cuda/kernels.cuh"

namespace kerngauge::dpu::gpu {
namespace {

using cuda::check;

/// It follows the last layer, so that this too has a stamp after it.
__global__ void stamp_the_end(const Operands operands) { take_turn(operands); }

int built_for() {
  return cuda::inspect(reinterpret_cast<const void*>(stamp_the_end)).attributes.ptxVersion;
}

/// Graphs keep the overlap of kernels from CUDA 12.3 on.
bool can_overlap() { return CUDART_VERSION >= 12030 && built_for() >= 90; }

void enqueue_work(cuda::Queue& queue, const cudaLaunchConfig_t& shape, const Launch& /*launch*/,
                  const auto& work, const Operands& operands) {
  queue.launch_as(shape, kernel_for(work), work, operands);
}

void enqueue_work(cuda::Queue& queue, const cudaLaunchConfig_t& shape, const Launch& launch,
                  const Convolution& work, const Operands& operands) {
  const auto enqueue = [&](auto kernel, const auto&... first) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               queue.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
          "asking for shared memory");
    queue.launch_as(shape, kernel, first..., work, operands);
  };
  const Way way = tiles.at(launch.tile).way;
  if (way == Way::wgmma) {
    enqueue(streaming_kernel(launch.tile), tensor_maps(launch, operands));
  } else {
    enqueue(way == Way::mma ? mma_kernel(launch.tile)
                            : convolution_kernel<Way::dp4a, ByDp4a>(launch.tile));
  }
}

void enqueue_kernel(cuda::Queue& queue, const Launch& launch, const Operands& operands,
                    bool overlaps) {
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t shape{.gridDim = {launch.blocks, launch.frames},
                                 .blockDim = launch.threads,
                                 .dynamicSmemBytes = static_cast<std::size_t>(launch.shared_bytes),
                                 .attrs = &early,
                                 .numAttrs = overlaps ? 1U : 0U};
  std::visit([&](const auto& work) { enqueue_work(queue, shape, launch, work, operands); },
             launch.work);
}

}  // namespace

Gpu describe(const cuda::Queue& queue) {
  Gpu gpu{.multiprocessors = static_cast<int>(queue.multiprocessors()),
          .shared_bytes = queue.attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor)};
  if (built_for() >= 80 && std::getenv("KERNGAUGE_NO_MMA") == nullptr) {
    const bool is_hopper = queue.attribute(cudaDevAttrComputeCapabilityMajor) == 9;
    gpu.way = is_hopper && std::getenv("KERNGAUGE_NO_WGMMA") == nullptr ? Way::wgmma : Way::mma;
  }
  return gpu;
}

Loaded::Loaded(Program planned, cuda::Queue& queue)
    : program(std::move(planned)),
      constants(queue.allocate<std::int8_t>(program.constants.size())) {
  queue.copy(program.constants, constants);
  queue.finish();
  program.constants = models::Values();
}

Execution::Execution(std::shared_ptr<const Loaded> loaded, cuda::Queue& queue)
    : loaded_(std::move(loaded)),
      queue_(queue),
      maps_(queue.allocate<std::int8_t>(program().map_bytes())),
      stamps_(queue.allocate<std::uint64_t>(program().launches.size() + 1)) {
  for (const auto& [place, values] : program().constant_layers)
    queue.copy_bytes(values.data(), address_of(place), values.size());
  graph_ = capture(false);
}

Execution::Graph Execution::capture(bool stamps_the_end) const {
  const std::vector<Launch>& launches = program().launches;
  const bool overlaps = can_overlap();
  cudaGraph_t captured = nullptr;
  check(cudaStreamBeginCapture(queue_.stream(), cudaStreamCaptureModeThreadLocal),
        "capturing a graph");
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const Operands operands =
        program().operands(i, maps_.get(), loaded_->constants.get(), stamps_.get());
    enqueue_kernel(queue_, launches[i], operands, overlaps && i > 0);
  }
  if (stamps_the_end)
    queue_.launch(stamp_the_end, 1, 1, {.stamp = stamps_.get() + launches.size()});
  check(cudaStreamEndCapture(queue_.stream(), &captured), "capturing a graph");
  const std::shared_ptr<CUgraph_st> owner(captured, cudaGraphDestroy);
  cudaGraphExec_t graph = nullptr;
  check(cudaGraphInstantiateWithFlags(&graph, captured, 0), "instantiating a graph");
  return {graph, cudaGraphExecDestroy};
}

void Execution::enqueue() const {
  check(cudaGraphLaunch(graph_.get(), queue_.stream()), "launching a graph");
}

void Execution::time_layers(LayerClock& clock) const {
  constexpr int runs = 8;  // Some GPUs' clocks tick only once in a microsecond.
  if (!timed_graph_) timed_graph_ = capture(true);
  clock.layers.clear();
  std::vector<std::uint64_t> stamps(stamps_.size());
  for (int run = 0; run < runs; ++run) {
    check(cudaGraphLaunch(timed_graph_.get(), queue_.stream()), "launching a graph");
    queue_.copy(stamps_, std::span(stamps));
    queue_.finish();
    for (std::size_t i = 0; i < program().launches.size(); ++i)
      clock.layers[program().launches[i].layer].seconds +=
          static_cast<double>(stamps[i + 1] - stamps[i]) / (1e9 * runs);
  }
}

}  // namespace kerngauge::dpu::gpu
