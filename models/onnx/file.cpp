#include "models/onnx/file.hpp"

#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <Eigen/Core>
#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

namespace fs = std::filesystem;
using ::onnx::AttributeProto;
using ::onnx::ModelProto;
using ::onnx::TensorProto;

constexpr int most_nodes = 20000;

template <class Message>
Message parsed(const fs::path& file) {
  Message message;
  std::ifstream stream(file, std::ios::binary);
  if (!message.ParseFromIstream(&stream))
    throw UsageError("it is cut short or damaged, or it is not an ONNX file");
  return message;
}

template <class Stored>
Floats floats_in(std::string_view bytes) {
  if (bytes.size() % sizeof(Stored) != 0) throw UsageError("ends inside a value");
  Floats values(bytes.size() / sizeof(Stored));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored value{};
    std::memcpy(static_cast<void*>(&value), &bytes[i * sizeof value], sizeof value);
    values[i] = static_cast<float>(value);
  }
  return values;
}

Floats decoded(std::string_view bytes, int type) {
  static const std::map<int, Floats (*)(std::string_view)> decoders{
      {TensorProto::FLOAT, floats_in<float>},
      {TensorProto::DOUBLE, floats_in<double>},
      {TensorProto::FLOAT16, floats_in<Eigen::half>},
      {TensorProto::BFLOAT16, floats_in<Eigen::bfloat16>},
      {TensorProto::BOOL, floats_in<std::uint8_t>},
      {TensorProto::INT8, floats_in<std::int8_t>},
      {TensorProto::UINT8, floats_in<std::uint8_t>},
      {TensorProto::INT16, floats_in<std::int16_t>},
      {TensorProto::UINT16, floats_in<std::uint16_t>},
      {TensorProto::INT32, floats_in<std::int32_t>},
      {TensorProto::UINT32, floats_in<std::uint32_t>},
      {TensorProto::INT64, floats_in<std::int64_t>},
      {TensorProto::UINT64, floats_in<std::uint64_t>}};
  return decoders.at(type)(bytes);
}

/// The values of a tensor that lists them, in the one field that its type has.
Floats listed(const TensorProto& proto) {
  if (proto.data_type() == TensorProto::FLOAT16 || proto.data_type() == TensorProto::BFLOAT16) {
    const std::vector<std::uint16_t> bits(proto.int32_data().begin(), proto.int32_data().end());
    return decoded({reinterpret_cast<const char*>(bits.data()), 2 * bits.size()},
                   proto.data_type());
  }
  Floats values;
  [&](const auto&... fields) { (values.insert(values.end(), fields.begin(), fields.end()), ...); }(
      proto.float_data(), proto.double_data(), proto.int32_data(), proto.int64_data(),
      proto.uint64_data());
  return values;
}

bool lies_within(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

class FileReader {
 public:
  explicit FileReader(const fs::path& file) { graph_.files = {file}; }

  /// It empties the message, so that a network's weights are in memory only once.
  Tensor tensor_from(TensorProto& proto) {
    try {
      Dims dims(proto.dims().begin(), proto.dims().end());
      const Type type = type_numbered(proto.data_type());
      values_ += count_of(dims);
      if (values_ > 4 * most_values)
        throw UsageError(
            fmt::format("takes the weights past the limit of {} values", 4 * most_values));
      const std::unique_ptr<std::string> raw(proto.release_raw_data());
      if (proto.data_location() == TensorProto::EXTERNAL) {
        const std::string bytes = external_bytes(proto, count_of(dims));
        return tensor_of(std::move(dims), decoded(bytes, proto.data_type()), type);
      }
      return tensor_of(std::move(dims), raw ? decoded(*raw, proto.data_type()) : listed(proto),
                       type);
    } catch (const UsageError& fault) {
      throw UsageError(fmt::format("the tensor '{}' {}", proto.name(), fault.what()));
    }
  }

  Graph read(ModelProto& model) {
    if (!model.has_graph() || model.graph().output_size() == 0)
      throw UsageError("it holds no graph with an output");
    ::onnx::GraphProto& proto = *model.mutable_graph();
    if (proto.node_size() > most_nodes)
      throw UsageError(
          fmt::format("it has {} nodes, and the limit is {}", proto.node_size(), most_nodes));
    if (proto.sparse_initializer_size() > 0) throw UsageError("its weights are sparse tensors");
    for (TensorProto& weights : *proto.mutable_initializer())
      graph_.tensors[weights.name()] = tensor_from(weights);
    for (::onnx::NodeProto& node : *proto.mutable_node()) add_node(node, opset_of(model));
    for (const ::onnx::ValueInfoProto& input : proto.input()) {
      // Older files list the weights too.
      if (!graph_.tensors.contains(input.name()) &&
          std::ranges::count(graph_.inputs, input.name()) == 0)
        graph_.inputs.push_back(input.name());
    }
    for (const ::onnx::ValueInfoProto& output : proto.output())
      graph_.outputs.push_back(output.name());
    return std::move(graph_);
  }

  static std::int64_t opset_of(const ModelProto& model) {
    for (const ::onnx::OperatorSetIdProto& opset : model.opset_import()) {
      if (is_standard(opset.domain())) return opset.version();
    }
    throw UsageError("it names no opset: it is cut short, or it is not an ONNX model");
  }

 private:
  static bool is_standard(const std::string& domain) {
    return domain.empty() || domain == "ai.onnx";
  }

  /// Throws unless it is a plain file in the model's folder, once links are followed.
  fs::path weights_file(const std::string& location) {
    const fs::path& model = graph_.files.front();
    const fs::path folder = fs::absolute(model).parent_path(), given = folder / location;
    std::error_code error;
    const fs::path real = fs::weakly_canonical(given, error);
    // A cache such as Hugging Face's has links to both files, which lie together elsewhere.
    const bool inside = lies_within(real, fs::weakly_canonical(folder, error)) ||
                        real.parent_path() == fs::weakly_canonical(model, error).parent_path();
    if (!inside || location.find('\0') != std::string::npos)
      throw UsageError(fmt::format("is kept in '{}', outside the model's folder", location));
    if (!fs::is_regular_file(real, error)) {
      throw UsageError(
          fmt::format("is kept in '{}', and there is no such file beside the model", location));
    }
    if (std::ranges::count(graph_.files, real) == 0) graph_.files.push_back(real);
    return real;
  }

  std::string external_bytes(const TensorProto& proto, std::int64_t count) {
    std::map<std::string, std::string> entries{{"offset", "0"}};
    for (const ::onnx::StringStringEntryProto& entry : proto.external_data())
      entries[entry.key()] = entry.value();
    const auto number = [&](const char* key) {
      const std::string& text = entries.at(key);
      std::uintmax_t value = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (error != std::errc{} || end != text.data() + text.size())
        throw UsageError(fmt::format("has the {} '{}'", key, text));
      return value;
    };
    const fs::path file = weights_file(entries["location"]);
    const std::uintmax_t size = fs::file_size(file), offset = number("offset");
    const std::uintmax_t length = entries.contains("length") ? number("length") : size - offset;
    if (offset > size || length > size - offset) {
      throw UsageError(fmt::format("lies past the end of '{}', which is cut short at {} bytes",
                                   entries["location"], size));
    }
    if (length > sizeof(double) * static_cast<std::uintmax_t>(count))
      throw UsageError(fmt::format("has {} bytes for {} values", length, count));
    std::string bytes(length, '\0');
    std::ifstream stream(file, std::ios::binary);
    if (!stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes))) {
      throw UsageError(fmt::format("is kept in '{}', which cannot be read: {}", entries["location"],
                                   std::strerror(errno)));
    }
    return bytes;
  }

  void add_attribute(AttributeProto& attribute, Node& node) {
    const std::string& name = attribute.name();
    const auto& reals = attribute.floats();
    switch (attribute.type()) {
      case AttributeProto::FLOAT:
        node.numbers[name] = scalar_of(attribute.f());
        break;
      case AttributeProto::FLOATS:
        node.numbers[name] = tensor_of({reals.size()}, {reals.begin(), reals.end()});
        break;
      case AttributeProto::INT:
        node.numbers[name] = reshaped(list_of({attribute.i()}), {});
        break;
      case AttributeProto::INTS:
        node.numbers[name] = list_of({attribute.ints().begin(), attribute.ints().end()});
        break;
      case AttributeProto::TENSOR:
        node.numbers[name] = tensor_from(*attribute.mutable_t());
        break;
      default:
        node.words[name] = attribute.s();
    }
  }

  void add_node(::onnx::NodeProto& proto, std::int64_t opset) {
    Node node{.op = is_standard(proto.domain()) ? proto.op_type()
                                                : proto.domain() + "." + proto.op_type(),
              .name = proto.name(),
              .inputs = {proto.input().begin(), proto.input().end()},
              .outputs = {proto.output().begin(), proto.output().end()},
              .opset = opset};
    if (node.outputs.empty()) throw UsageError("the node " + node.title() + " has no output");
    if (node.name.empty()) node.name = node.outputs.front();
    for (AttributeProto& attribute : *proto.mutable_attribute()) add_attribute(attribute, node);
    graph_.nodes.push_back(std::move(node));
  }

  Graph graph_;
  std::int64_t values_ = 0;
};

/// An input's sizes, with 0 for one that the file leaves open.
Tensor declared(const ::onnx::ValueInfoProto& input) {
  const ::onnx::TypeProto::Tensor& type = input.type().tensor_type();
  if (!type.has_shape()) throw UsageError("is no tensor of a known rank");
  Tensor tensor{.type = type_numbered(type.elem_type())};
  Names texts;
  for (const ::onnx::TensorShapeProto::Dimension& dim : type.shape().dim()) {
    tensor.dims.push_back(std::max<std::int64_t>(dim.dim_value(), 0));
    texts.push_back(dim.dim_value() > 0 ? std::to_string(dim.dim_value()) : "?");
  }
  if (tensor.rank() > 1 && std::count(tensor.dims.begin() + 1, tensor.dims.end(), 0) > 0) {
    throw UsageError(
        fmt::format("has the shape {}, and only its batch may be left open; export "
                    "the network with the sizes that you will use",
                    fmt::join(texts, "x")));
  }
  return tensor;
}

void add_input(const ::onnx::ValueInfoProto& input, Graph& graph) {
  try {
    Tensor tensor = declared(input);
    if (!tensor.dims.empty()) {
      // An image without a batch, of three axes, starts with its channels or its rows.
      std::int64_t& first = tensor.dims.front();
      if (input.name() == graph.inputs.front() && (tensor.rank() == 2 || tensor.rank() > 3))
        graph.batch = std::max<std::int64_t>(first, 1);
      if (first == 0 || first == graph.batch) first = 1;
    }
    count_of(tensor.dims);
    if (input.name() == graph.inputs.front()) graph.takes_bytes = tensor.type == Type::uint8;
    // Pixels reach a DPU as int8 whatever their type, so a cast to floats costs nothing.
    if (tensor.type == Type::uint8) tensor.type = Type::real;
    graph.tensors[input.name()] = tensor;
  } catch (const UsageError& fault) {
    throw UsageError(fmt::format("the input '{}' {}", input.name(), fault.what()));
  }
}

}  // namespace

Graph read_file(const fs::path& file) {
  auto model = parsed<ModelProto>(file);
  if (const std::int64_t opset = FileReader::opset_of(model);
      opset < oldest_opset || opset > newest_opset) {
    throw UsageError(
        fmt::format("it has opset {}, and those from {} to {} are read; export it with "
                    "one of those, or convert it with onnx.version_converter",
                    opset, oldest_opset, newest_opset));
  }
  Graph graph = FileReader(file).read(model);
  for (const ::onnx::ValueInfoProto& input : model.graph().input()) {
    if (!graph.tensors.contains(input.name())) add_input(input, graph);
  }
  return graph;
}

Tensor read_tensor_file(const fs::path& file) {
  auto proto = parsed<TensorProto>(file);
  return FileReader(file).tensor_from(proto);
}

Graph read_nodes(const fs::path& file) {
  auto model = parsed<ModelProto>(file);
  return FileReader(file).read(model);
}

}  // namespace kerngauge::models::onnx
