#include <fmt/format.h>

#include "benchmarks/stack_input.hpp"
#include "kernels/mean3d/reference.hpp"
#include "kernels/mean3d/slabs.hpp"
#include "kernels/mean3d/sums.hpp"

namespace kerngauge::mean3d {
namespace {

Triple as_triple(const std::array<std::size_t, 3>& numbers) {
  return {static_cast<int>(numbers[0]), static_cast<int>(numbers[1]), static_cast<int>(numbers[2])};
}

Triple parse_radius(const std::string& text) {
  const bool one_for_all = text.find('x') == std::string::npos;
  try {
    return as_triple(
        parse_triple("", one_for_all ? fmt::format("{0}x{0}x{0}", text) : text, 0, largest_radius));
  } catch (const UsageError&) {
    throw UsageError(
        fmt::format("radius must be R or XxYxZ, in whole numbers from 0 to {}, not '{}'",
                    largest_radius, text));
  }
}

Filter filter_at(const Point& at) {
  const auto size = parse_triple("size", at.text("size"), 1, largest_extent);
  require_countable({size[0], size[1], size[2]});
  return {as_triple(size), parse_radius(at.text("radius")), source_at(at)};
}

template <class T>
Cost cost(const Filter& filter) {
  const auto voxels = static_cast<double>(filter.outputs());
  return {.items = voxels,
          .unit = "voxels",
          .operations = voxels * voxels_in_box(filter.reach()),
          .bytes = 2 * voxels * sizeof(T),
          .ceiling = "copy",
          .input_bytes = voxels * sizeof(T),
          .largest_buffer = voxels * sizeof(T)};
}

template <class P>
Scratch scratch(const P& problem, const std::string& variant, const Device& device) {
  using T = typename P::Output;
  const double sum = with_sum_type(problem, [](auto zero) -> double { return sizeof zero; });
  const double volume = sum * static_cast<double>(problem.outputs());
  const double weights = sum * voxels_in_box(problem.reach());
  if (variant == "separable") return {2 * volume, volume};
  if (variant == "convolve") return {weights, weights};
  const double slice = sizeof(double) * static_cast<double>(problem.slice());
  if (variant == "opencv") return {slice * std::min(2 * problem.radius.z + 3, problem.size.z + 2)};
  if (device.has_arena) return {};  // A few rows for each thread.
  const Task task(problem);
  if (const std::optional<Slabs> slabs = slabs_for(task, device)) {
    const Footprint each = footprint_of(slabs->each, device);
    return {slabs->lanes * each.total, each.largest_buffer, true};
  }
  const Footprint whole = footprint_of(task, device);
  return {whole.total - cost<T>(problem).bytes, whole.largest_buffer};
}

Point inspect(const InputPath& file) {
  return stack_point(file, [](const arrays::StackLayout& layout) -> AxisValues {
    return {{"size", fmt::format("{}x{}x{}", layout.width, layout.height, layout.depth)}};
  });
}

template <class P, class T = typename P::Output>
Workload<P> workload() {
  constexpr bool is_float = std::is_floating_point_v<T>;
  return {.axes = {dtype_axis<T>(std::is_same_v<T, U16>),
                   {.name = "size",
                    .quick = {"128x128x32", "256x256x129"},
                    .full = {"256x256x129", "1024x1024x256"},
                    .published = {"256x256x129"}},
                   {.name = "radius", .quick = {3}, .full = {1, 3, 10}},
                   Axis::choice("shape", {P::is_box ? "box" : "ellipsoid"}),
                   {.name = "channel"},
                   {.name = "frame"}},
          .problem = [](const Point& at) { return P{filter_at(at)}; },
          .cost = cost<T>,
          .input = volume<T>,
          .reference =
              [](const P& problem, const typename P::Input& input,
                 std::span<const std::size_t> indices) {
                return reference<T>(problem, P::is_box, input, indices);
              },
          .tolerance = {.relative = is_float ? 1e-5 : 0,
                        .absolute = is_float ? std::numeric_limits<float>::min() : 0},
          .scratch = scratch<P>,
          .sample =
              [](const P& problem) {
                return sampled_runs(problem.outputs(),
                                    0x1p31 / (50 + reference_effort(problem, P::is_box)));
              },
          .output_name =
              [](const P& problem, std::size_t index) {
                return fmt::format("x {}, y {}, z {}", index % problem.width(),
                                   index / problem.width() % problem.height(),
                                   index / problem.slice());
              },
          .dump_shape =
              [](const P& problem) {
                return std::vector{problem.depth(), problem.height(), problem.width()};
              },
          .inspect_file = inspect,
          .input_facts = stack_facts<P>,
          .variants = {"convolve", "separable", "opencv", "tuned"},
          .layout = {.brute_force = "convolve",
                     .modules = std::vector<ExtraModule>(
                         P::is_box ? 1 : 0,
                         {.backend = "cpu", .variant = "opencv", .module = "opencv"})}};
}

const bool added =
    add_workload("mean3d", workload<Box<U8>>(), workload<Ellipsoid<U8>>(), workload<Box<U16>>(),
                 workload<Ellipsoid<U16>>(), workload<Box<float>>(), workload<Ellipsoid<float>>());

}  // namespace
}  // namespace kerngauge::mean3d
