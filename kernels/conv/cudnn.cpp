// `cudnn`: a graph of one convolution, planned once with the first engine that cuDNN's heuristics
// name and that multiplies in the case's type.
#include <fmt/format.h>

#include "kernels/conv/conv.hpp"
#include "kernels/conv/cudnn_descriptor.hpp"
#include "kernels/products/cuda_arrays.hpp"

namespace kerngauge::conv {
namespace {

using namespace products;

constexpr std::size_t data_id = 1, weights_id = 2, result_id = 3;

cudnnDataType_t cudnn_type(Format format) {
  return std::array{CUDNN_DATA_FLOAT, CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16, CUDNN_DATA_INT8,
                    CUDNN_DATA_INT32}
      .at(static_cast<std::size_t>(format));
}

/// cuDNN lists the channels second, wherever they are in memory.
Descriptor tensor(std::size_t id, Format format, std::size_t count, std::size_t height,
                  std::size_t width, std::size_t channels) {
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {id})
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, {cudnn_type(format)})
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, {count, channels, height, width})
      .set(CUDNN_ATTR_TENSOR_STRIDES, {height * width * channels, 1, width * channels, channels})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {32})
      .finalize("describing a tensor");
}

Descriptor operation_for(const Conv& conv) {
  const Layer& layer = conv.layer;
  const Slide &y = layer.y, &x = layer.x;
  const Descriptor window = Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
                                .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE,
                                     {conv.type == Type::i8 ? CUDNN_DATA_INT32 : CUDNN_DATA_FLOAT})
                                .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
                                     {CUDNN_CROSS_CORRELATION})
                                .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2})
                                .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {y.padding, x.padding})
                                .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {y.padding, x.padding})
                                .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, {y.dilation, x.dilation})
                                .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {y.stride, x.stride})
                                .finalize("describing the window");
  // cuDNN takes the number of groups from the channels of the data and of the weights.
  return Descriptor(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
           tensor(data_id, conv.data.format, conv.batch(), y.inputs, x.inputs, layer.channels))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
           tensor(weights_id, conv.weights.format, layer.filters, y.taps, x.taps,
                  layer.channels_in_filter()))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
           tensor(result_id, conv.result.format, conv.batch(), y.outputs(), x.outputs(),
                  layer.filters))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, window)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, {1.0F})
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, {0.0F})
      .finalize("describing the convolution");
}

/// An engine with its settings, the best first.
std::vector<Descriptor> candidates_for(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
  Descriptor heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  const cudnnStatus_t status = heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
                                   .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, {mode})
                                   .try_to_finalize();
  if (is_unsupported(status)) return {};
  check(status, "asking the heuristics");
  return heuristics.parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                          heuristics.count(CUDNN_ATTR_ENGINEHEUR_RESULTS));
}

bool has_note(const Descriptor& engine, cudnnBackendNumericalNote_t note) {
  return std::ranges::count(engine.values<cudnnBackendNumericalNote_t>(
                                CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                                CUDNN_NUMERICAL_NOTE_TYPE_COUNT),
                            note) > 0;
}

/// Tensor cores take f32 as tf32. Winograd's method and the FFT round on the way, and make other
/// operations than those that the rate counts.
bool multiplies_in(Type type, const Descriptor& engine) {
  if (type == Type::f32 && has_note(engine, CUDNN_NUMERICAL_NOTE_TENSOR_CORE)) return false;
  return std::ranges::none_of(std::array{CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS,
                                         CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION,
                                         CUDNN_NUMERICAL_NOTE_FFT, CUDNN_NUMERICAL_NOTE_WINOGRAD},
                              [&](auto note) { return has_note(engine, note); });
}

/// In cuDNN's own numbers, with "k" for a knob.
std::string describe(const Descriptor& candidate, const Descriptor& engine) {
  std::map<int, std::int64_t> knobs;
  for (const Descriptor& knob :
       candidate.parts(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR,
                       CUDNN_KNOB_TYPE_COUNTS)) {
    knobs[knob.values<int>(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE, 1).at(0)] =
        knob.number(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE);
  }
  std::string text = fmt::format("engine {}", engine.number(CUDNN_ATTR_ENGINE_GLOBAL_INDEX));
  for (const auto& [knob, value] : knobs) text += fmt::format(" k{}={}", knob, value);
  return has_note(engine, CUDNN_NUMERICAL_NOTE_TENSOR_CORE) ? text + " on tensor cores" : text;
}

struct Plan {
  Descriptor descriptor;
  std::string choice;
};

Plan plan_for(const Conv& conv, cudnnHandle_t handle) {
  const std::string none =
      fmt::format("cuDNN has no engine for this layer in {} on this GPU", name_of(conv.type));
  Descriptor graph(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  cudnnStatus_t fault = graph.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation_for(conv))
                            .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, {handle})
                            .try_to_finalize();
  if (is_unsupported(fault)) throw Unavailable(none);
  check(fault, "making the graph");
  for (const auto mode : {CUDNN_HEUR_MODE_INSTANT, CUDNN_HEUR_MODE_FALLBACK}) {
    for (const Descriptor& candidate : candidates_for(graph, mode)) {
      const Descriptor engine =
          candidate.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
      if (!multiplies_in(conv.type, engine)) continue;
      Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      const cudnnStatus_t status =
          plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, {handle})
              .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, candidate)
              .try_to_finalize();
      if (status == CUDNN_STATUS_SUCCESS) return {plan, describe(candidate, engine)};
      if (!is_unsupported(status)) fault = status;
    }
  }
  check(fault, "planning");
  throw Unavailable(none);
}

/// In this order, the plan is destroyed before the handle and the memory that it uses.
struct Call {
  std::shared_ptr<cudnnContext> handle;
  cuda::Buffer<std::byte> workspace;
  Descriptor plan, addresses;

  void operator()() const {
    check(cudnnBackendExecute(handle.get(), plan.get(), addresses.get()), "convolving");
  }
};

Steps cudnn(Job<Conv> job, cuda::Queue& queue) {
  cudnnHandle_t new_handle = nullptr;
  check(cudnnCreate(&new_handle), "starting");
  const std::shared_ptr<cudnnContext> handle(new_handle, cudnnDestroy);
  check(cudnnSetStream(handle.get(), queue.stream()), "choosing the stream");
  const Plan plan = plan_for(job.problem, handle.get());
  const CudaArrays arrays(job.problem, queue);
  const auto workspace = queue.allocate<std::byte>(
      static_cast<std::size_t>(plan.descriptor.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)));
  const Descriptor addresses =
      Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
          .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {data_id, weights_id, result_id})
          .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
               {arrays.data.get(), arrays.weights.get(), arrays.result.get()})
          .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, {workspace.get()})
          .finalize("giving the addresses");
  const Call call{handle, workspace, plan.descriptor, addresses};
  return arrays.steps(job, queue, call, plan.choice);
}

const bool added = add_variant("cudnn", cudnn);

}  // namespace
}  // namespace kerngauge::conv
