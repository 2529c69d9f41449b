#include <fmt/format.h>

#include <charconv>
#include <set>

#include "fixtures/workload.hpp"
#include "kernels/softmax/reference.hpp"
#include "support/arrays/npy.hpp"

namespace kerngauge::softmax {
namespace {

using arrays::NumberType;

Point inspect(const InputPath& path) {
  const arrays::NpyFile file(path);
  if (file.shape().empty())
    throw UsageError(path.string() + ": it holds one number, and no axis of classes");
  static std::set<std::filesystem::path> sound;
  if (!sound.contains(path)) file.read(file.type(), {});
  sound.insert(path);
  const std::size_t classes = file.shape().back();
  Point point{
      {{"rows", std::to_string(file.elements() / classes)}, {"classes", std::to_string(classes)}}};
  const std::string type = file.type().name();
  if (!path.settings.contains("dtype"))
    point.values.emplace_back("dtype", type == "f16" || type == "i8" ? type : "f32");
  return point;
}

template <class T>
bool holds(const arrays::NpyFile& file) {
  return !std::is_same_v<T, BFloat16> && file.type() == NumberType::of<T>();
}

/// An int8 logit is its value over 2^fix_point, so those of another type are scaled to suit.
template <class T>
arrays::Array<T> logits_of(const Softmax<T>& problem) {
  if (problem.file.empty()) return seeded_logits<T>(problem);
  const arrays::NpyFile file(problem.file);
  arrays::Array<T> logits(problem.outputs());
  const std::span bytes = std::as_writable_bytes(std::span(logits));
  if (holds<T>(file)) {
    file.read(file.type(), bytes);
    return logits;
  }
  std::vector<float> values(logits.size());
  file.read(NumberType::of<float>(), std::as_writable_bytes(std::span(values)));
  if constexpr (std::is_same_v<T, I8>) {
    for (float& value : values) value /= problem.scale();
    convert(NumberType::of<float>(), std::as_bytes(std::span(values)), NumberType::of<I8>(), bytes);
  } else {
    std::ranges::transform(values, logits.begin(), [](float value) { return T(value); });
  }
  return logits;
}

template <class T>
InputFacts input_facts(const Softmax<T>& problem) {
  const arrays::NpyFile file(problem.file);
  std::string note = conversion_note(file.type(), NumberType::of<T>());
  if (std::is_same_v<T, BFloat16>)
    note =
        fmt::format("its {} values are converted to bf16, which rounds them", file.type().name());
  if (std::is_same_v<T, I8> && !note.empty())
    note += fmt::format(", after they are multiplied by 2^{}", problem.fix_point);
  return {{problem.file}, {note}};
}

int parse_fix_point(const std::string& text) {
  constexpr int limit = 64;
  int value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || text != std::to_string(value) || value < -limit || value > limit) {
    throw UsageError(
        fmt::format("fix_point must be a whole number from -{0} to {0}, not '{1}'", limit, text));
  }
  return value;
}

template <class T>
Softmax<T> problem_at(const Point& at) {
  const std::size_t rows = at.size("rows"), classes = at.size("classes");
  require_countable({rows, classes});
  if (classes > most_classes)
    throw UsageError(fmt::format("classes is {}; the limit is {}", classes, most_classes));
  return {rows, classes, at.has("fix_point") ? parse_fix_point(at.text("fix_point")) : 0, at.input};
}

template <class T>
Cost cost(const Softmax<T>& problem) {
  const auto logits = static_cast<double>(problem.outputs());
  return {.items = logits,
          .unit = "logits",
          .operations = 5 * logits,
          .bytes = logits * (sizeof(T) + sizeof(Probability<T>)),
          .ceiling = "copy",
          .input_bytes = logits * sizeof(T),
          .largest_buffer = logits * sizeof(Probability<T>)};
}

/// A 16-bit result may be off by one in its last place. A device may flush a float's denormals.
template <class T>
Tolerance tolerance() {
  constexpr double least_normal = std::numeric_limits<float>::min();
  if (std::is_same_v<T, Half>) return {.relative = 0x1p-10, .absolute = 0x1p-24};
  return {.relative = std::is_same_v<T, BFloat16> ? 0x1p-7 : 1e-5, .absolute = 2 * least_normal};
}

template <class T>
Workload<Softmax<T>> workload(const char* dtype) {
  Workload<Softmax<T>> made{
      .axes = {Axis::only("dtype", dtype, sizeof(T) != 2),
               {.name = "rows", .quick = {4096}, .full = {1, 1024}, .published = {4096, 65536}},
               {.name = "classes",
                .quick = {4, 21, 1000},
                .full = {2, 4, 21, 128, 1000, 8192, 131072},
                .published = {2, 4, 21, 1000}}},
      .problem = problem_at<T>,
      .cost = cost<T>,
      .input = logits_of<T>,
      .reference = reference<T>,
      .tolerance = tolerance<T>(),
      .sample = [](const Softmax<T>& problem) { return sampled_runs(problem.outputs(), 0x1p22); },
      .output_name =
          [](const Softmax<T>& problem, std::size_t index) {
            return fmt::format("row {}, class {}", index / problem.classes,
                               index % problem.classes);
          },
      .dump_shape =
          [](const Softmax<T>& problem) { return std::vector{problem.rows, problem.classes}; },
      .inspect_file = inspect,
      .input_facts = input_facts<T>,
      .variants = {"c", "hardware", "auto", "onednn", "cudnn", "tuned"}};
  if (std::is_same_v<T, I8>) {
    made.axes.push_back({.name = "fix_point", .quick = {4}, .is_size = false});
  } else {
    made.layout.modules = {{.backend = "cpu", .variant = "onednn", .module = "onednn"},
                           {.backend = "cuda", .variant = "cudnn", .module = "cudnn"}};
  }
  return made;
}

const bool added = add_workload("softmax", workload<float>("f32"), workload<Half>("f16"),
                                workload<BFloat16>("bf16"), workload<I8>("i8"));

}  // namespace
}  // namespace kerngauge::softmax
