#include "tests/dpu/support.hpp"

#include <hwy/targets.h>

#include <xir/attrs/attrs.hpp>

#include "devices/module.hpp"
#include "devices/random.hpp"
#include "models/reference.hpp"

namespace kerngauge::test {

std::unique_ptr<vart::RunnerExt> host_runner(const xir::Subgraph* subgraph,
                                             const std::string& mode) {
  const auto attributes = xir::Attrs::create();
  attributes->set_attr("mode", mode);
  attributes->set_attr("lib",
                       std::map<std::string, std::string>{
                           {"DPU", module_folder().parent_path() / "libvart-kerngauge-runner.so"}});
  return vart::RunnerExt::create_runner(subgraph, attributes.get());
}

std::vector<Values> run_through_vart(const models::Network& network,
                                     const std::vector<Values>& inputs, const std::string& mode) {
  const std::unique_ptr<xir::Graph> graph = models::write_graph(network);
  const auto runner = host_runner(&dpu_part(*graph), mode);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    runner->get_inputs().at(i)->copy_from_host(0, inputs[i].data(), inputs[i].size(), 0);
  }
  const auto [job, status] = runner->execute_async(runner->get_inputs(), runner->get_outputs());
  EXPECT_EQ(status | runner->wait(static_cast<int>(job), -1), 0);
  std::vector<Values> outputs;
  for (vart::TensorBuffer* buffer : runner->get_outputs()) {
    Values& values =
        outputs.emplace_back(static_cast<std::size_t>(buffer->get_tensor()->get_element_num()));
    buffer->copy_to_host(0, values.data(), values.size(), 0);
  }
  return outputs;
}

void for_each_simd_target(const std::function<void()>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::DisableTargets(target - 1);
    check();
  }
  hwy::DisableTargets(0);
}

Values random_values(std::size_t count, std::uint64_t seed) {
  Values values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<std::int8_t>(random_bits(seed, i));
  return values;
}

models::Network small_classifier(int classes) {
  const models::Map features = models::Map::image(12, 16).conv(8, {3, 2}).max_pool({2, 2});
  models::Network network = finish({features.dense(classes, models::linear)});
  models::seed_weights(network);
  return network;
}

xir::Subgraph& dpu_part(xir::Graph& graph) {
  return *graph.get_subgraph(models::dpu_subgraphs(graph).at(0)->get_name());
}

std::unique_ptr<xir::Graph> compiled(const models::Network& network) {
  std::unique_ptr<xir::Graph> graph = models::write_graph(network);
  dpu_part(*graph).set_attr<std::string>("dpu_name", "DPUCZDX8G_ISA1_B4096");
  dpu_part(*graph).set_attr<std::uint64_t>("dpu_fingerprint", 0x101000016010407);
  return graph;
}

std::string WithModels::save(const std::string& name, const xir::Graph& graph) {
  fs::create_directories(fs::path(path(name)).parent_path());
  graph.serialize(path(name));
  return path(name);
}

xir::Op* add_op(xir::Graph& graph, const std::string& type, xir::Op* input,
                std::unique_ptr<xir::Attrs> attributes, xir::Subgraph* part) {
  std::map<std::string, std::vector<xir::Op*>> inputs;
  if (input != nullptr) inputs["input"] = {input};
  xir::Op* const op = graph.add_op(fmt::format("{}_{}", graph.get_op_num(), type), type,
                                   std::move(attributes), inputs, part);
  op->get_output_tensor()->set_attr("fix_point", models::attribute_or(*op, "fix_point", 3));
  return op;
}

std::unique_ptr<xir::Attrs> attributes_of(const std::map<std::string, xir::any>& values) {
  std::unique_ptr<xir::Attrs> attributes = xir::Attrs::create();
  for (const auto& [name, value] : values) attributes->set_attr(name, value);
  return attributes;
}

std::unique_ptr<xir::Graph> two_subgraphs(const std::string& further_op) {
  std::unique_ptr<xir::Graph> graph = xir::Graph::create("two");
  const auto pool = [] {
    return attributes_of({{"kernel", std::vector{2, 1}},
                          {"stride", std::vector{2, 1}},
                          {"type", std::string("MAX")},
                          {"fix_point", 3}});
  };
  const auto conversion = [](int fix_point) {
    return attributes_of({{"fix_point", fix_point},
                          {"bit_width", 8},
                          {"if_signed", true},
                          {"round_mode", std::string("DPU_ROUND")}});
  };
  xir::Op* op = add_op(
      *graph, "data-fix", nullptr,
      attributes_of({{"shape", std::vector{1, 1, 8, 1}}, {"data_type", std::string("XINT8")}}));
  op = add_op(*graph, "fix2float", add_op(*graph, "pool-fix", op, pool()), conversion(3));
  if (!further_op.empty()) op = add_op(*graph, further_op, op, xir::Attrs::create());
  add_op(*graph, "pool-fix", add_op(*graph, "float2fix", op, conversion(1)), pool());
  graph->get_root_subgraph()->create_children();
  for (xir::Subgraph* part : graph->get_root_subgraph()->get_children()) {
    part->set_attr<std::string>(
        "device", (*part->get_ops().begin())->get_type() == "pool-fix" ? "DPU" : "CPU");
    part->set_attr("runner", std::map<std::string, std::string>{{"run", "no-such-library.so"}});
  }
  return graph;
}

}  // namespace kerngauge::test
