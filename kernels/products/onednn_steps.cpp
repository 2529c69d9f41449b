#include "kernels/products/onednn_steps.hpp"

#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
#include <dnnl_debug.h>
#include <omp.h>
#endif

namespace kerngauge::products {
namespace {

using DataType = dnnl::memory::data_type;

void copy_on_host(const std::byte* from, std::byte* to, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

/// OpenMP keeps a count for each calling thread. On oneTBB, oneDNN takes the arena's by itself.
void set_threads([[maybe_unused]] unsigned count) {
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
  omp_set_num_threads(static_cast<int>(count));
#endif
}

/// The queue allocates it, so that an element which is never written is poison.
struct Array {
  Array(const dnnl::memory::desc& layout, const dnnl::engine& engine)
      : bytes(cpu::Queue::allocate<std::byte>(layout.get_size())),
        memory(layout, engine, bytes.get()) {}

  cpu::Buffer<std::byte> bytes;
  dnnl::memory memory;
};

class Primitive {
 public:
  Primitive(const dnnl::primitive_desc& chosen, const dnnl::engine& engine, unsigned threads)
      : engine_(engine),
        stream_(engine),
        primitive_(chosen),
        threads_(threads),
        data_(chosen.src_desc(0), engine),
        weights_(chosen.weights_desc(0), engine),
        result_(chosen.dst_desc(0), engine),
        scratch_(chosen.scratchpad_desc(), engine),
        arguments_{{DNNL_ARG_SRC, data_.memory},
                   {DNNL_ARG_WEIGHTS, weights_.memory},
                   {DNNL_ARG_DST, result_.memory},
                   {DNNL_ARG_SCRATCHPAD, scratch_.memory}} {}

  void write(const Factors& factors, const OnednnLayouts& plain) {
    write(factors.data, plain.data, data_);
    write(factors.weights, plain.weights, weights_);
  }

  void execute() {
    set_threads(threads_);
    primitive_.execute(stream_, arguments_);
    stream_.wait();
  }

  void read(const Repeating& shape, const dnnl::memory::desc& plain, std::span<float> corner) {
    Array own = in_layout(result_, plain);
    convert(result_, own);
    condense(shape, own.bytes.get(), corner, copy_on_host);
  }

 private:
  /// The array itself if it has that layout, or else a new one.
  [[nodiscard]] Array in_layout(const Array& array, const dnnl::memory::desc& layout) const {
    return array.memory.get_desc() == layout ? array : Array(layout, engine_);
  }

  void convert(Array& from, Array& to) {
    if (from.bytes == to.bytes) return;
    set_threads(threads_);
    dnnl::reorder(from.memory, to.memory).execute(stream_, from.memory, to.memory);
    stream_.wait();
  }

  void write(const Factor& factor, const dnnl::memory::desc& plain, Array& to) {
    Array own = in_layout(to, plain);
    factor.write_to(own.bytes.get(), copy_on_host);
    convert(own, to);
  }

  dnnl::engine engine_;
  dnnl::stream stream_;
  dnnl::primitive primitive_;
  unsigned threads_;
  Array data_, weights_, result_, scratch_;
  std::unordered_map<int, dnnl::memory> arguments_;
};

dnnl::primitive_desc chosen_for(Type type, const ChoosePrimitive& choose,
                                const dnnl::engine& engine) {
  dnnl::primitive_attr attributes;
  // The library's own working memory is tied to the thread that made the primitive.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  try {
    return choose(attributes, engine);
  } catch (const dnnl::error& error) {
    if (error.status != dnnl_unimplemented) throw;
    throw Unavailable(std::string("oneDNN cannot multiply in ") + name_of(type) +
                      " on this processor");
  }
}

}  // namespace

dnnl::memory::dims dims_of(std::initializer_list<std::size_t> sizes) {
  return {sizes.begin(), sizes.end()};
}

DataType onednn_type(Format format) {
  return std::array{DataType::f32, DataType::f16, DataType::bf16, DataType::s8, DataType::s32}.at(
      static_cast<std::size_t>(format));
}

DataType onednn_data_type(Format format) {
  return format == Format::i8 ? DataType::u8 : onednn_type(format);
}

Steps onednn_steps(const Product& product, const Factors& factors, std::span<float> output,
                   const cpu::Queue& queue, const OnednnLayouts& plain,
                   const ChoosePrimitive& choose) {
  set_threads(queue.threads());  // The choice depends on it.
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const dnnl::primitive_desc chosen = chosen_for(product.type, choose, engine);
  const auto primitive = std::make_shared<Primitive>(chosen, engine, queue.threads());
  // Some implementations choose their instructions without naming them.
  const std::string implementation = std::string(chosen.impl_info_str()) + " up to " +
                                     dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  return {.upload = [=, &factors] { primitive->write(factors, plain); },
          .launch = [=] { primitive->execute(); },
          .download = [=] { primitive->read(product.result, plain.result, output); },
          .notes = {{"implementation", implementation}}};
}

}  // namespace kerngauge::products
