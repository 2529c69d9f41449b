// Gives the program the ONNX reader, whose libraries it is not linked to.
#include "models/onnx/read.hpp"

namespace kerngauge::models {

extern "C" const ReadOnnx kerngauge_read_onnx = onnx::read;

}  // namespace kerngauge::models
