#include "benchmarks/nbody.hpp"

#include <limits>

#include "kernels/nbody/inputs.hpp"
#include "kernels/nbody/reference.hpp"

namespace kerngauge::nbody {
namespace {

template <class T>
constexpr const char* dtype = sizeof(T) == 4 ? "f32" : "f64";

template <class T>
Cost cost(const NBody<T>& problem) {
  const auto bodies = static_cast<double>(problem.bodies);
  const double column = bodies * sizeof(T);
  const double partial_sums = 3 * column * static_cast<double>(most_partial_sums(problem.bodies));
  return {.items = bodies * bodies,
          .unit = "interactions",
          .operations = bodies * bodies * flops_per_interaction<T>,
          .bytes = (8 + 11) * column,
          .ceiling = dtype<T>,
          .input_bytes = 8 * column,
          .scratch_bytes = std::max(7 * column, partial_sums),
          .largest_buffer = std::max(4 * column, partial_sums)};
}

/// The outputs to check: those of every body up to 5792 bodies, and of at least 1024 beyond that.
template <class T>
std::vector<std::size_t> sample(const NBody<T>& problem) {
  constexpr std::size_t interactions = std::size_t{1} << 25U;
  const std::size_t count = std::max<std::size_t>(1024, interactions / problem.bodies);
  return outputs_of(problem, seeded_sample(problem.bodies, count));
}

}  // namespace

template <class T>
Workload<NBody<T>> workload() {
  return {.axes = {Axis::choice("dtype", {dtype<T>}),
                   {.name = "bodies",
                    .quick = {4096, 65536},
                    .full = {1024, 4096, 16384, 65536, 204800},
                    .published = {20480, 204800, 2048000}}},
          .problem = [](const Point& at) { return NBody<T>{at.size("bodies")}; },
          .cost = cost<T>,
          .input = shell<T>,
          .reference = reference<T>,
          // GPUs flush denormals to zero.
          .tolerance = {.relative = tolerance<T>, .absolute = std::numeric_limits<T>::min()},
          .sample = sample<T>,
          .output_name = output_name<T>,
          .dump_shape =
              [](const NBody<T>& problem) { return std::vector<std::size_t>{problem.bodies, 3}; },
          .inspect_file =
              [](const std::filesystem::path& file) {
                return Point{{{"bodies", std::to_string(inspect_tipsy(file))}}};
              },
          .read_file = read_tipsy<T>,
          .variants = {"scalar", "classic", "tiled", "symmetric"},
          // A pair costs one interaction, and a product and three multiply-adds for the reaction.
          .layout = {.operations_made = {{"symmetric", (flops_per_interaction<T> + 7) /
                                                           (2.0 * flops_per_interaction<T>)}}}};
}

template Workload<NBody<float>> workload();
template Workload<NBody<double>> workload();

namespace {
const bool added = add_workload("nbody", workload<float>(), workload<double>());
}  // namespace

}  // namespace kerngauge::nbody
