// `onednn`: its softmax primitive, made once, on the problem's own arrays.
#include <fmt/format.h>

#include <dnnl.hpp>

#include "devices/cpu/queue.hpp"
#include "kernels/softmax/peer.hpp"

#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
#include <omp.h>
#endif

namespace kerngauge::softmax {
namespace {

std::string version() {
  const dnnl::version_t& loaded = *dnnl::version();
  return fmt::format("{}.{}.{}", loaded.major, loaded.minor, loaded.patch);
}

/// Built on oneTBB, it takes the arena's threads by itself.
void use_threads([[maybe_unused]] unsigned threads) {
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
  omp_set_num_threads(static_cast<int>(threads));
#endif
}

dnnl::softmax_forward::primitive_desc describe(const dnnl::engine& engine,
                                               const dnnl::memory::desc& array) {
  constexpr auto inference = dnnl::prop_kind::forward_inference;
  try {
#if DNNL_VERSION_MAJOR >= 3
    return {engine, inference, dnnl::algorithm::softmax_accurate, array, array, 1};
#else
    return {dnnl::softmax_forward::desc(inference, array, 1), engine};
#endif
  } catch (const dnnl::error& error) {
    if (error.status != dnnl_unimplemented) throw;
    throw Unavailable("oneDNN has no softmax of this type on this processor");
  }
}

template <class T, dnnl::memory::data_type type>
Steps onednn(Job<Softmax<T>> job, cpu::Queue& queue) {
  require_defined_rows(job);
  use_threads(queue.threads());
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const dnnl::memory::desc array({static_cast<dnnl::memory::dim>(job.problem.rows),
                                  static_cast<dnnl::memory::dim>(job.problem.classes)},
                                 type, dnnl::memory::format_tag::nc);
  const auto description = describe(engine, array);
  const std::unordered_map<int, dnnl::memory> arguments{
      {DNNL_ARG_SRC, dnnl::memory(array, engine, const_cast<T*>(job.input.data()))},
      {DNNL_ARG_DST, dnnl::memory(array, engine, job.output.data())}};
  return {.launch =
              [arguments, engine, primitive = dnnl::softmax_forward(description),
               stream = dnnl::stream(engine), threads = queue.threads()]() mutable {
                use_threads(threads);  // The count belongs to the calling thread.
                primitive.execute(stream, arguments);
                stream.wait();
              },
          .notes = {{"onednn", version()}, {"implementation", description.impl_info_str()}}};
}

using Type = dnnl::memory::data_type;
const bool added = add_variant("onednn", onednn<float, Type::f32>, onednn<Half, Type::f16>,
                               onednn<BFloat16, Type::bf16>);

const bool versioned = add_library("onednn", version);

}  // namespace
}  // namespace kerngauge::softmax
