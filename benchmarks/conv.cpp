#include "benchmarks/products.hpp"
#include "kernels/conv/layers.hpp"

namespace kerngauge::conv {
namespace {

using products::Type;

std::vector<AxisValue> every_layer() {
  const std::vector names = layer_names();
  return {names.begin(), names.end()};
}

/// Every layer in every type would take too long, so `quick` has them all only in f16.
Workload<Conv> workload(Type type, std::vector<AxisValue> layers, int batch) {
  return products::completed<Conv>(
      {.axes =
           {Axis::choice("dtype", {name_of(type)}),
            {.name = "layer", .quick = std::move(layers), .full = every_layer(), .closed = true},
            {.name = "batch", .quick = {batch}, .full = {1, 64}}},
       .problem =
           [type](const Point& at) {
             return Conv(type, layer_named(at.text("layer")), products::batch_at(at));
           },
       .cost = cost,
       .reference = each_output(reference)},
      "cudnn");
}

const bool added =
    add_workload("conv", workload(Type::f32, {"resnet_3x3", "mobilenet_dw"}, 4),
                 workload(Type::tf32, {"vgg_3x3"}, 64), workload(Type::f16, every_layer(), 64),
                 workload(Type::bf16, {"vgg_3x3"}, 64), workload(Type::i8, {"resnet_3x3"}, 4));

}  // namespace
}  // namespace kerngauge::conv
