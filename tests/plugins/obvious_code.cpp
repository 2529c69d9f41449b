// Workloads as a newcomer would write them, with variants that have the usual mistakes.
#include <numeric>

#include "devices/cpu/queue.hpp"
#include "fixtures/workload.hpp"

namespace kerngauge::obvious {
namespace {

template <class T>
struct Dot {
  using Input = std::pair<std::vector<T>, std::vector<T>>;
  using Output = double;
  std::size_t length;
  [[nodiscard]] static std::size_t outputs() { return 1; }
};

template <class T>
double dot(const std::vector<T>& a, const std::vector<T>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <class T>
Workload<Dot<T>> dot_workload(const char* dtype) {
  return {.axes = {Axis::choice("dtype", {dtype}), {.name = "length", .quick = {64}}},
          .problem = [](const Point& at) { return Dot<T>{at.size("length")}; },
          .cost = [](const Dot<T>&) { return Cost{.bytes = 1}; },
          .input =
              [](const Dot<T>& problem) {
                return typename Dot<T>::Input{seeded_values<T>(problem.length),
                                              seeded_values<T>(problem.length)};
              },
          .reference = each_output([](const Dot<T>&, const auto& input, std::size_t) {
            return dot(input.first, input.second);
          }),
          .layout = {.modules = {{"cpu", "apart", "own_module"}}}};
}

template <class T, bool is_right>
Steps dot_variant(Job<Dot<T>> job, cpu::Queue& /*queue*/) {
  return {.launch = [job] {
    job.output[0] = dot(job.input.first, is_right ? job.input.second : job.input.first);
  }};
}

struct Copy {
  using Input = std::vector<float>;
  using Output = float;
  std::size_t rows, columns;
  [[nodiscard]] std::size_t outputs() const { return rows * columns; }
};

const Workload<Copy> copy_workload{
    .axes = {{.name = "rows", .quick = {64}}, {.name = "columns", .quick = {64}}},
    .problem =
        [](const Point& at) {
          if (at.size("rows") % 2 != 0) throw std::invalid_argument("rows must be even");
          if (at.size("rows") == 2) throw std::out_of_range("a slip of the author");
          return Copy{at.size("rows"), at.size("columns")};
        },
    .cost = [](const Copy&) { return Cost{.bytes = 1}; },
    .input = [](const Copy& problem) { return seeded_values<float>(problem.outputs()); },
    .reference =
        each_output([](const Copy&, const auto& input, std::size_t i) { return input[i]; })};

Steps no_tail(Job<Copy> job, cpu::Queue& /*queue*/) {
  return {.launch = [job] {
    for (std::size_t start = 0; start < job.input.size(); start += job.problem.columns)
      std::copy_n(&job.input[start], job.problem.columns / 16 * 16, &job.output[start]);
  }};
}

const bool added = add_workload("dot", dot_workload<float>("f32"), dot_workload<int>("i32")) &&
                   add_variant("right", dot_variant<float, true>, dot_variant<int, true>) &&
                   add_variant("square", dot_variant<float, false>, dot_variant<int, false>) &&
                   add_workload("copy", copy_workload) && add_variant("no_tail", no_tail);

}  // namespace
}  // namespace kerngauge::obvious
