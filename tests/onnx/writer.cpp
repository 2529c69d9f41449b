#include "tests/onnx/writer.hpp"

#include "devices/random.hpp"

namespace kerngauge::test {

OnnxWriter::OnnxWriter(const Dims& input, int opset) {
  model.set_ir_version(8);
  model.add_opset_import()->set_version(opset);
  onnx::ValueInfoProto& x = *model.mutable_graph()->add_input();
  x.set_name("x");
  onnx::TypeProto::Tensor& type = *x.mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx::TensorProto::FLOAT);
  for (const std::int64_t length : input) {
    onnx::TensorShapeProto::Dimension& dim = *type.mutable_shape()->add_dim();
    length > 0 ? dim.set_dim_value(length) : dim.set_dim_param("n");
  }
}

std::string OnnxWriter::node(const std::string& op, const Words& inputs,
                             const Attributes& attributes) {
  const std::string name = fmt::format("{}{}", op, model.graph().node_size());
  onnx::NodeProto& added = *model.mutable_graph()->add_node();
  added.set_op_type(op);
  added.set_name(name);
  added.add_output(name + "_out");
  for (const std::string& input : inputs) added.add_input(input);
  for (const auto& [key, value] : attributes) {
    onnx::AttributeProto& attribute = *added.add_attribute();
    attribute.set_name(key);
    constexpr std::array types{onnx::AttributeProto::INT, onnx::AttributeProto::FLOAT,
                               onnx::AttributeProto::STRING, onnx::AttributeProto::INTS};
    attribute.set_type(types.at(value.index()));
    if (const auto* whole = std::get_if<int>(&value)) attribute.set_i(*whole);
    if (const auto* real = std::get_if<float>(&value)) attribute.set_f(*real);
    if (const auto* word = std::get_if<std::string>(&value)) attribute.set_s(*word);
    if (const auto* list = std::get_if<Dims>(&value))
      attribute.mutable_ints()->Add(list->begin(), list->end());
  }
  return added.output(0);
}

onnx::TensorProto& OnnxWriter::add_tensor(const Dims& dims, int type) {
  onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
  tensor.set_name(fmt::format("w{}", model.graph().initializer_size()));
  tensor.set_data_type(type);
  tensor.mutable_dims()->Add(dims.begin(), dims.end());
  return tensor;
}

std::string OnnxWriter::floats(const Dims& dims, const Floats& values) {
  onnx::TensorProto& tensor = add_tensor(dims, onnx::TensorProto::FLOAT);
  tensor.set_raw_data(values.data(), values.size() * sizeof(float));
  return tensor.name();
}

std::string OnnxWriter::weights(const Dims& dims, float low, float high) {
  Floats values(static_cast<std::size_t>(models::onnx::count_of(dims)));
  const auto seed = static_cast<std::uint64_t>(model.graph().initializer_size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(random_between(low, high, seed, i));
  return floats(dims, values);
}

std::string OnnxWriter::wholes(const Dims& values) {
  onnx::TensorProto& tensor = add_tensor({std::ssize(values)}, onnx::TensorProto::INT64);
  tensor.mutable_int64_data()->Add(values.begin(), values.end());
  return tensor.name();
}

std::string OnnxWriter::integers(const Dims& dims, const Dims& values, int type) {
  onnx::TensorProto& tensor = add_tensor(dims, type);
  for (const std::int64_t value : values) tensor.add_int32_data(static_cast<int>(value));
  return tensor.name();
}

std::string OnnxWriter::conv(const std::string& input, int inputs, int outputs, int kernel) {
  return node("Conv", {input, weights({outputs, inputs, kernel, kernel}), weights({outputs})},
              {{"pads", Dims(4, kernel / 2)}});
}

std::string OnnxWriter::bytes(const Words& outputs) const {
  onnx::ModelProto whole = model;
  for (const std::string& name :
       outputs.empty() ? Words{model.graph().node().rbegin()->output(0)} : outputs)
    whole.mutable_graph()->add_output()->set_name(name);
  return whole.SerializeAsString();
}

}  // namespace kerngauge::test
