#include "fixtures/workload.hpp"

#include "scale.hpp"

using namespace kerngauge;

static const Workload<Scale> scale{
    .axes = {{.name = "length", .quick = {1 << 24}}},
    .problem = [](const Point& at) { return Scale{at.size("length")}; },
    .cost =
        [](const Scale& problem) {
          const auto n = static_cast<double>(problem.length);
          return Cost{.bytes = 8 * n, .ceiling = "copy", .input_bytes = 4 * n};
        },
    .input = [](const Scale& problem) { return seeded_values<float>(problem.length); },
    .reference = each_output([](const Scale&, const auto& x, std::size_t i) { return 3.0 * x[i]; }),
    .tolerance = {.relative = 1e-7}};
static const bool added = add_workload("scale", scale);
