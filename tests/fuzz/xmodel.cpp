// A sound graph whose attributes the input changes. XIR's own parser, which aborts on a damaged
// file, runs in a process of its own in the program, and is not under test here.
#include <glog/logging.h>

#include <algorithm>
#include <bit>
#include <xir/attrs/attrs.hpp>

#include "models/builder.hpp"
#include "models/reference.hpp"
#include "models/xir/read_graph.hpp"
#include "models/xir/subgraph.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace kerngauge {
namespace {

using models::Map;
using models::Network;

class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool are_left() const { return !rest_.empty(); }
  std::size_t below(std::size_t limit) {
    if (rest_.empty()) return 0;
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return byte % limit;
  }
  template <class T>
  T among(const std::vector<T>& values) {
    return values[below(values.size())];
  }
  /// Mostly small, since those get furthest.
  std::int32_t number() {
    if (below(4) > 0) return static_cast<int>(below(48)) - 8;
    std::uint32_t bits = 0;
    for (int i = 0; i < 4; ++i) bits = (bits << 8U) | static_cast<std::uint32_t>(below(256));
    return std::bit_cast<std::int32_t>(bits);
  }

 private:
  std::string_view rest_;
};

Network every_kind_of_layer() {
  const Map input = Map::image(4, 4, models::Activation::leaky, 2);
  const Map same = input.conv(2, 3);
  Network network = models::finish({same.depthwise({3, 2}).max_pool(2).average_pool(2),
                                    input.transposed_conv(2, 2, 2).space_to_depth(2),
                                    models::concat({input.add(same), same}).upsample(2)});
  models::seed_weights(network);
  return network;
}

using Undoing = std::vector<std::function<void()>>;

/// `holder` is an op, a tensor or a subgraph. A value may have any type, as in a file.
void change(auto& holder, Choices& choices, Undoing& undoing) {
  undoing.emplace_back([&holder, saved = std::shared_ptr(holder.get_attrs())] {
    holder.set_attrs(xir::Attrs::clone(saved.get()));
  });
  const auto name = choices.among<std::string>({"kernel",
                                                "stride",
                                                "dilation",
                                                "pad",
                                                "group",
                                                "axis",
                                                "reverse",
                                                "nonlinear",
                                                "type",
                                                "mode",
                                                "align_corners",
                                                "prelu_in",
                                                "prelu_shift",
                                                "LEAKYRELU_alpha",
                                                "data",
                                                "fix_point",
                                                "reg_id",
                                                "ddr_addr",
                                                "reg_id_to_parameter_value",
                                                "device",
                                                "dpu_name",
                                                "dpu_fingerprint"});
  const std::vector<char> bytes(choices.below(64), 'x');
  std::vector<std::int32_t> numbers(choices.below(6));
  switch (choices.below(7)) {
    case 0:
      holder.set_attr(name, choices.number());
      break;
    case 1:
      holder.set_attr(name, std::bit_cast<float>(choices.number()));
      break;
    case 2:
      holder.set_attr(name, choices.below(2) == 0);
      break;
    case 3:
      holder.set_attr(name, bytes);
      break;
    case 4:
      holder.set_attr(name, std::map<std::string, std::vector<char>>{{"REG_0", bytes}});
      break;
    case 5:
      holder.set_attr(
          name, choices.among<std::string>({"", "RELU", "RELU6", "PRELU", "LEAKYRELU", "MAX", "AVG",
                                            "ADD", "MUL", "NEAREST", "DPU", "other"}));
      break;
    default:
      std::ranges::generate(numbers, [&] { return choices.number(); });
      holder.set_attr(name, numbers);
  }
}

}  // namespace

void fuzz(std::string_view bytes) {
  FLAGS_minloglevel = google::GLOG_ERROR;
  // Making a graph takes far longer than reading it, so the last input's changes are undone.
  static const std::shared_ptr<xir::Graph> graph = models::write_graph(every_kind_of_layer());
  static Undoing undoing;
  for (; !undoing.empty(); undoing.pop_back()) undoing.back()();
  xir::Subgraph& subgraph = *graph->get_subgraph(models::dpu_subgraphs(*graph).at(0)->get_name());
  const std::set<xir::Op*> unordered = graph->get_ops();
  std::vector ops(unordered.begin(), unordered.end());
  std::ranges::sort(ops, {}, &xir::Op::get_name);
  for (Choices choices(bytes); choices.are_left();) {
    xir::Op& op = *choices.among(ops);
    const std::size_t place = choices.below(8);
    if (place == 0) change(subgraph, choices, undoing);
    if (place == 1 || place == 2) change(*op.get_output_tensor(), choices, undoing);
    if (place > 2) change(op, choices, undoing);
  }
  const models::Model model = models::read_graph(graph);
  if (!(model.operations() >= 0)) throw std::logic_error("the operations are no number");
  if (!model.host_obstacle.empty()) return;
  const Network& network = model.stages.front().network;
  models::run_reference(network,
                        {models::Values(network.layers[network.inputs.at(0)].shape.size(), -77)});
}

}  // namespace kerngauge
