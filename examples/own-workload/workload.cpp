#include "fixtures/workload.hpp"

#include "scale.hpp"

using namespace kerngauge;

static Cost cost(const Scale& problem) {
  const auto n = static_cast<double>(problem.length);
  return {.bytes = 12 * n, .ceiling = "triad", .input_bytes = 8 * n};
}

static Scale::Input input(const Scale& problem) {
  return {.x = seeded_values<float>(problem.length), .y = seeded_values<float>(problem.length)};
}

static Expected exact(const Scale&, const Scale::Input& in, std::size_t i) {
  const double x = in.x[i], y = in.y[i];
  return {3 * x + y, std::abs(3 * x) + std::abs(y)};
}

static const Workload<Scale> scale{
    .axes = {{.name = "length", .quick = {1 << 24}}},
    .problem = [](const Point& at) { return Scale{at.size("length")}; },
    .cost = cost,
    .input = input,
    .reference = each_output(exact),
    .tolerance = {.relative = 2e-7}};
static const bool added = add_workload("scale", scale);
