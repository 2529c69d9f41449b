#include "benchmarks/dpu.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/peak/peak.hpp"
#include "models/finding.hpp"
#include "models/names.hpp"
#include "models/published.hpp"
#include "models/zoo/zoo.hpp"

namespace kerngauge::dpu {
namespace {

using models::Model;
using Path = std::filesystem::path;

std::vector<AxisValue> axis_values_of(const auto& rows) {
  std::vector<AxisValue> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.emplace_back(row.name.c_str());
  return names;
}

Model from_zoo(const std::string& name) {
  const models::PublishedModel* const row = models::find_published(name);
  if (row != nullptr && models::find_in_zoo(name) == nullptr) {
    throw UsageError(
        fmt::format("the zoo has no graph of {0}; where its compiled files are installed, '--input "
                    "{0}' runs them. {1}",
                    name, where_to_get(*row)));
  }
  return models::zoo_model(name);
}

Model installed(const std::string& name) {
  const models::Files files = models::installed_files(name);
  if (!files.empty()) return models::read_model(name, files);
  if (models::find_published(name) == nullptr) models::refuse_model(name);
  throw Unavailable("a DPU needs compiled files, and this model's are not in " +
                    models::model_folders());
}

Point inspect(const Path& input) {
  Point point;
  for (const auto& [name, files] : models::find_models(input)) {
    if (!std::filesystem::is_directory(input)) models::read_model(name, files);
    point.values.emplace_back("model", name);
  }
  return point;
}

std::size_t batch_at(const Point& at) {
  constexpr std::size_t most = 65535;
  const std::size_t batch = at.has("batch") ? at.size("batch") : 1;
  if (batch > most) throw UsageError(fmt::format("batch is {}; the limit is {}", batch, most));
  return batch;
}

template <class P>
Workload<P> workload(Model (*by_name)(const std::string&),
                     const std::vector<AxisValue>& published) {
  return {.axes = {{.name = "model",
                    .quick = {"mobilenet_v2", "resnet50"},
                    .full = {"inception_v1", "mobilenet_v2", "resnet18", "resnet50", "squeezenet",
                             "ssd_mobilenet_v2_coco_tf", "vgg_16_tf", "yolov3_voc"},
                    .published = published}},
          .problem =
              [by_name](const Point& at) {
                const std::string& name = at.text("model");
                return P{{std::make_shared<Model>(
                              at.input.empty() ? by_name(name)
                                               : models::read_model(
                                                     name, models::find_models(at.input).at(name))),
                          batch_at(at)}};
              },
          .cost = cost,
          .input = [](const P& problem) { return seeded_frames(problem.model, problem.batch); },
          .reference = reference,
          .dump_shape =
              [](const P& problem) {
                const models::Layer& first = first_output(*problem.model);
                const auto& [height, width, channels] = first.shape;
                const std::array<int, 4> sizes{1, height, width, channels};
                return std::vector<std::size_t>(sizes.end() - std::clamp(first.rank, 1, 4),
                                                sizes.end());
              },
          .inspect_file = inspect,
          .files = [](const P& problem) { return problem.model->files; },
          .obstacle = obstacle,
          .layout = {.transfers = false, .always_copies = true, .has_gpu_sizes = false}};
}

const ExtraModule gpu_module{.backend = "cuda", .variant = "vart", .module = "gpu_vart"};

Workload<OnGpu> gpu_workload() {
  Workload<OnGpu> gpu = workload<OnGpu>(from_zoo, axis_values_of(models::zoo()));
  gpu.axes.push_back({.name = "batch", .quick = {1, 64}});
  gpu.cost = cost_on_gpu;
  gpu.repeats = repeated_frames;
  gpu.ceiling = [](const OnGpu& /*problem*/, const Device& device) {
    return peak::obstacle({peak::What::tensor_i8}, device).empty() ? "tensor_i8" : "i8";
  };
  gpu.layout = {.modules = {gpu_module}};
  return gpu;
}

}  // namespace

Workload<FramesOnGpu> gpu_frames_workload() {
  Workload<FramesOnGpu> gpu = workload<FramesOnGpu>(from_zoo, {});
  gpu.layout.modules = {gpu_module};
  return gpu;
}

Workload<OnHost> host_workload() {
  Workload<OnHost> host = workload<OnHost>(from_zoo, axis_values_of(models::zoo()));
  host.layout.modules = {{.backend = "cpu", .variant = "vart", .module = "vart"}};
  return host;
}

Workload<OnBoard> board_workload() {
  Workload<OnBoard> board =
      workload<OnBoard>(installed, axis_values_of(models::published_models()));
  board.tolerance.advisory = true;
  return board;
}

namespace {
const bool added = add_workload("dpu", host_workload(), gpu_workload(), board_workload());
}  // namespace

}  // namespace kerngauge::dpu
