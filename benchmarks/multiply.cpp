#include <fmt/format.h>

#include "benchmarks/stack_input.hpp"
#include "kernels/multiply/reference.hpp"

namespace kerngauge::multiply {
namespace {

template <class T>
Multiply<T> problem_at(const Point& at) {
  const std::size_t width = at.size("width"), height = at.size("height");
  const std::size_t repeats = at.has("repeats") ? at.size("repeats") : 1;
  constexpr std::size_t most_repeats = 1000000;
  if (repeats > most_repeats) {
    throw UsageError(fmt::format("repeats is {}; the limit is {}", repeats, most_repeats));
  }
  require_countable({width, height});
  return {width, height, static_cast<unsigned>(repeats), source_at(at)};
}

/// The cost of one multiply, even where a launch makes many.
template <class T>
Cost cost(const Multiply<T>& problem) {
  const auto pixels = static_cast<double>(problem.outputs());
  return {.items = pixels,
          .unit = "pixels",
          .operations = pixels,
          .bytes = 3 * pixels * sizeof(T) / problem.repeats,
          .ceiling = "triad",
          .input_bytes = 2 * pixels * sizeof(T),
          .largest_buffer = pixels * sizeof(T)};
}

/// The axes that an input fixes. A stack counts as one image, its slices one below the other.
Point inspect(const InputPath& file) {
  return stack_point(file, [](const arrays::StackLayout& layout) -> AxisValues {
    return {{"width", std::to_string(layout.width)},
            {"height", std::to_string(layout.height * layout.depth)}};
  });
}

template <class T>
std::vector<std::size_t> dump_shape(const Multiply<T>& problem) {
  const arrays::Source& source = problem.source;
  const std::size_t depth = source.file.empty() ? 1 : arrays::inspect_stack(source).layout.depth;
  if (depth == 1) return {problem.height, problem.width};
  return {depth, problem.height / depth, problem.width};
}

template <class P, class T = typename P::Output>
Workload<P> workload() {
  return {.axes = {dtype_axis<T>(std::is_same_v<T, U8>),
                   {.name = "width", .quick = {5000}, .full = {500, 5000}},
                   {.name = "height", .quick = {4000}},
                   {.name = "channel"},
                   {.name = "frame"}},
          .problem = [](const Point& at) { return P{problem_at<T>(at)}; },
          .cost = cost<T>,
          .input = operands<T>,
          .reference = reference<T>,
          // A device may flush denormals to zero.
          .tolerance = {.absolute = std::is_integral_v<T> ? 0 : std::numeric_limits<float>::min()},
          .output_name =
              [](const P& problem, std::size_t index) {
                const std::vector<std::size_t> shape = dump_shape(problem);
                const std::size_t row = index / problem.width, rows = shape[shape.size() - 2];
                return fmt::format("x {}, y {}, z {}", index % problem.width, row % rows,
                                   row / rows);
              },
          .dump_shape = dump_shape<T>,
          .inspect_file = inspect,
          .input_facts = stack_facts<P>};
}

template <class T>
Workload<Multiply<T>> once() {
  auto single = workload<Multiply<T>>();
  single.scratch = [](const Multiply<T>& problem, const std::string& variant, const Device&) {
    // The new product exists beside the last one.
    return Scratch{variant == "umat_mul" ? cost(problem).largest_buffer : 0};
  };
  single.variants = {"mat", "umat_mul", "umat_multiply", "tuned"};
  single.layout.modules = {{.backend = "cpu", .variant = "mat", .module = "opencv"},
                           {.backend = "opencl", .variant = "umat_mul", .module = "umat"},
                           {.backend = "opencl", .variant = "umat_multiply", .module = "umat"}};
  return single;
}

template <class T>
Workload<Fused<T>> fused() {
  auto many = workload<Fused<T>>();
  many.axes.insert(many.axes.begin() + 3, {.name = "repeats", .quick = {20}, .published = {1000}});
  many.cost = [](const Fused<T>& problem) {
    Cost one = cost(problem);
    one.ceiling = "";  // Neither memory nor any peak's instructions bound the fused kernel.
    return one;
  };
  many.sample = [](const Fused<T>& problem) {
    return sampled_runs(problem.outputs(), 0x1p26 / problem.repeats);
  };
  return many;
}

const bool added = add_workload("multiply", once<U8>(), fused<U8>(), once<U16>(), fused<U16>(),
                                once<float>(), fused<float>());

}  // namespace
}  // namespace kerngauge::multiply
