#include "devices/cuda/driver.hpp"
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
bool can_overlap() { return CUDART_VERSION >= 12030 && built_for() >= 90 && !getenv("NO_PDL"); }

Kernel<Convolution> kernel_of_tile(std::size_t tile) {
  const Way way = tiles.at(tile).way;
  if (way == Way::dp4a) return convolution_kernel<Way::dp4a, ByDp4a>(tile);
  return way == Way::mma ? mma_kernel(tile) : wgmma_kernel(tile);
}

CUtensorMapSwizzle swizzle_for(int box_pieces) {
  if (box_pieces == 2) return CU_TENSOR_MAP_SWIZZLE_32B;
  return box_pieces == 4 ? CU_TENSOR_MAP_SWIZZLE_64B : CU_TENSOR_MAP_SWIZZLE_128B;
}

cuuint64_t wide(int number) { return static_cast<cuuint64_t>(number); }
cuuint32_t narrow(int number) { return static_cast<cuuint32_t>(number); }

/// A map as one row for each pixel, of which a box has so many rows and bytes.
CUtensorMap map_of_rows(const std::int8_t* start, const Place& place, int rows, int box_rows,
                        int box_bytes, CUtensorMapSwizzle swizzle) {
  CUtensorMap map{};
  const std::array sizes{wide(place.shape.channels), wide(rows)};
  const std::array strides{wide(place.pitch)};
  const std::array box{narrow(box_bytes), narrow(box_rows)}, steps{1U, 1U};
  cuda::call_driver("cuTensorMapEncodeTiled", &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2U, start,
                    sizes.data(), strides.data(), box.data(), steps.data(),
                    CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

/// The corners bound where a window may start. The upper one counts from the map's last pixel.
CUtensorMap map_of_windows(const std::int8_t* start, const Place& place, const Convolution& work,
                           int box_rows) {
  const auto [height, width, channels] = place.shape;
  const auto grid_width = static_cast<int>(work.grid_width.value),
             grid_height = static_cast<int>(work.grid_height.value);
  const std::array sizes{wide(channels), wide(width), wide(height),
                         wide(work.rows / grid_width / grid_height)};
  const std::array strides{wide(place.pitch), wide(width) * wide(place.pitch),
                           cuuint64_t{place.frame_bytes()}};
  const std::array lower{-work.x.pad_before, -work.y.pad_before};
  const std::array upper{lower[0] + ((grid_width - 1) * work.x.stride) - (width - 1),
                         lower[1] + ((grid_height - 1) * work.y.stride) - (height - 1)};
  const std::array steps{1U, narrow(work.x.stride), narrow(work.y.stride), 1U};
  CUtensorMap map{};
  cuda::call_driver("cuTensorMapEncodeIm2col", &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 4U, start,
                    sizes.data(), strides.data(), lower.data(), upper.data(),
                    narrow(work.streaming.box_pieces * piece), narrow(box_rows), steps.data(),
                    CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle_for(work.streaming.box_pieces),
                    CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

TensorMaps tensor_maps(const Launch& launch, const Operands& operands) {
  const auto& work = std::get<Convolution>(launch.work);
  const Tile& tile = tiles.at(launch.tile);
  const int box = work.streaming.box_pieces;
  TensorMaps maps{work.streaming.is_flat
                      ? map_of_rows(operands.input, launch.input, work.rows, tile.rows, box * piece,
                                    swizzle_for(box))
                      : map_of_windows(operands.input, launch.input, work, tile.rows)};
  if (launch.other)
    maps.other = map_of_rows(operands.other, *launch.other, work.rows, tile.rows, tile.columns,
                             CU_TENSOR_MAP_SWIZZLE_NONE);
  return maps;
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
  std::visit(
      [&]<class Work>(const Work& work) {
        if constexpr (std::is_same_v<Work, Convolution>) {
          if (tiles.at(launch.tile).stages == 0) {
            const StreamingKernel kernel = streaming_kernel(launch.tile);
            check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       queue.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
                  "asking for shared memory");
            queue.launch_as(shape, kernel, tensor_maps(launch, operands), work, operands);
            return;
          }
          const Kernel<Work> kernel = kernel_of_tile(launch.tile);
          check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     launch.shared_bytes),
                "asking for shared memory");
          queue.launch_as(shape, kernel, work, operands);
        } else {
          queue.launch_as(shape, kernel_for(work), work, operands);
        }
      },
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
      maps_(queue.allocate<std::int8_t>(program().places.bytes)),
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
    Operands operands = program().operands(i, maps_.get(), loaded_->constants.get(), stamps_.get());
    if (getenv("NO_BACK")) operands.backwards = false;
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
