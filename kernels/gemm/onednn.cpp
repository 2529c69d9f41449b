// `onednn`: its matmul primitive, made once, on plain matrices.
#include "kernels/gemm/gemm.hpp"
#include "kernels/products/onednn_steps.hpp"

namespace kerngauge::gemm {
namespace {

using namespace products;

Steps onednn(Job<Gemm> job, cpu::Queue& queue) {
  using Order = dnnl::memory::format_tag;
  const Gemm& gemm = job.problem;
  const OnednnLayouts plain{
      {dims_of({gemm.batch(), gemm.m(), gemm.k()}), onednn_data_type(gemm.data.format), Order::abc},
      {dims_of({gemm.batch(), gemm.k(), gemm.n()}), onednn_type(gemm.weights.format), Order::acb},
      {dims_of({gemm.batch(), gemm.m(), gemm.n()}), onednn_type(gemm.result.format), Order::abc}};
  const auto choose = [&](const dnnl::primitive_attr& attributes, const dnnl::engine& engine) {
#if DNNL_VERSION_MAJOR >= 3
    return dnnl::matmul::primitive_desc(engine, plain.data, plain.weights, plain.result,
                                        attributes);
#else
    return dnnl::matmul::primitive_desc({plain.data, plain.weights, plain.result}, attributes,
                                        engine);
#endif
  };
  return onednn_steps(gemm, job.input, job.output, queue, plain, choose);
}

const bool added = add_variant("onednn", onednn);

}  // namespace
}  // namespace kerngauge::gemm
