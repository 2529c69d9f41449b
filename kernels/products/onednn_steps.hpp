// Runs a product as a primitive of oneDNN 2 or 3.
#pragma once

#include <dnnl.hpp>

#include "devices/cpu/queue.hpp"
#include "kernels/products/product.hpp"

namespace kerngauge::products {

struct OnednnLayouts {
  dnnl::memory::desc data, weights, result;
};

dnnl::memory::dims dims_of(std::initializer_list<std::size_t> sizes);
dnnl::memory::data_type onednn_type(Format format);
/// Bytes of data are unsigned, as x86 multiplies them. Without VNNI, oneDNN would halve and round
/// the weights of signed data.
dnnl::memory::data_type onednn_data_type(Format format);

using ChoosePrimitive =
    std::function<dnnl::primitive_desc(const dnnl::primitive_attr&, const dnnl::engine&)>;

/// `plain` describes the product's own arrays. Where the primitive prefers other layouts, `upload`
/// and `download` convert. Throws Unavailable if oneDNN has no code for it on this processor.
Steps onednn_steps(const Product& product, const Factors& factors, std::span<float> output,
                   const cpu::Queue& queue, const OnednnLayouts& plain,
                   const ChoosePrimitive& choose);

}  // namespace kerngauge::products
