// Reads an ONNX file, quantises it, and runs each of its subgraphs plainly.
#include "kernels/dpu/inference.hpp"
#include "models/onnx/read.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace kerngauge {

void fuzz(std::string_view bytes) {
  const std::string file = as_file(bytes);
  const models::Model shapes = models::onnx::read(file, {});
  if (!(shapes.operations() >= 0)) throw std::logic_error("the operations are no number");
  models::RealFrame frame;
  for (const models::Layer* input : dpu::model_inputs(shapes))
    frame[input->name].assign(input->shape.size(), -0.7F);
  try {
    const dpu::Inference problem{
        std::make_shared<models::Model>(models::onnx::read(file, {&frame, 1}))};
    dpu::reference(problem,
                   std::make_shared<dpu::Frames>(
                       problem.model, std::vector<dpu::Picture>{dpu::seeded_picture(shapes)}),
                   {});
  } catch (const UsageError& fault) {
    // The plan must give the DPU only layers that it can run.
    if (std::string_view(fault.what()).starts_with("the layer"))
      throw std::logic_error(fault.what());
  }
}

}  // namespace kerngauge
