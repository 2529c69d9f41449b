// `onednn`: its direct convolution, made once, in the layouts that it prefers.
#include "kernels/conv/conv.hpp"
#include "kernels/products/onednn_steps.hpp"

namespace kerngauge::conv {
namespace {

using namespace products;
using Order = dnnl::memory::format_tag;

/// With `Order::any` for both, the library chooses.
OnednnLayouts layouts_of(const Conv& conv, Order maps, Order filters) {
  const auto& [y, x, channels, count, depthwise] = conv.layer;
  return {{dims_of({conv.batch(), channels, y.inputs, x.inputs}),
           onednn_data_type(conv.data.format), maps},
          {depthwise ? dims_of({count, 1, 1, y.taps, x.taps})
                     : dims_of({count, channels, y.taps, x.taps}),
           onednn_type(conv.weights.format), filters},
          {dims_of({conv.batch(), count, y.outputs(), x.outputs()}),
           onednn_type(conv.result.format), maps}};
}

dnnl::primitive_desc choose(const Conv& conv, const dnnl::primitive_attr& attributes,
                            const dnnl::engine& engine) {
  const Slide &y = conv.layer.y, &x = conv.layer.x;
  const auto [data, weights, result] = layouts_of(conv, Order::any, Order::any);
  // oneDNN's dilation is the gap between two taps.
  const dnnl::memory::dims strides = dims_of({y.stride, x.stride}),
                           gaps = dims_of({y.dilation - 1, x.dilation - 1}),
                           padding = dims_of({y.padding, x.padding});
  constexpr auto inference = dnnl::prop_kind::forward_inference;
  constexpr auto direct = dnnl::algorithm::convolution_direct;
#if DNNL_VERSION_MAJOR >= 3
  return dnnl::convolution_forward::primitive_desc(engine, inference, direct, data, weights, result,
                                                   strides, gaps, padding, padding, attributes);
#else
  return dnnl::convolution_forward::primitive_desc(
      {inference, direct, data, weights, result, strides, gaps, padding, padding}, attributes,
      engine);
#endif
}

Steps onednn(Job<Conv> job, cpu::Queue& queue) {
  const Conv& conv = job.problem;
  return onednn_steps(
      conv, job.input, job.output, queue,
      layouts_of(conv, Order::nhwc, conv.layer.depthwise ? Order::goihw : Order::ohwi),
      std::bind_front(choose, conv));
}

const bool added = add_variant("onednn", onednn);

}  // namespace
}  // namespace kerngauge::conv
