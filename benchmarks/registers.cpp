#include "kernels/registers/registers.hpp"

#include <fmt/format.h>

#include "fixtures/workload.hpp"

namespace kerngauge::registers {
namespace {

Registers problem_at(const Point& at) {
  constexpr std::size_t most = 1U << 31U;
  const std::size_t matrices = at.size("matrices");
  if (matrices > most)
    throw UsageError(fmt::format("matrices is {}; the limit is {}", matrices, most));
  return {matrices};
}

Cost cost(const Registers& problem) {
  const auto count = static_cast<double>(problem.matrices);
  return {.items = count * products,
          .unit = "products",
          .operations = 2 * count * products * order * order,
          .bytes = count * sizeof(Word),
          .ceiling = "i32",
          .input_bytes = sizeof(Word) * order * order * period,
          .largest_buffer = count * sizeof(Word)};
}

std::vector<Expected> reference(const Registers& /*problem*/, const Registers::Input& entries,
                                std::span<const std::size_t> indices) {
  const std::vector<Word> of_period = digests(entries);
  std::vector<Expected> expected;
  for (const std::size_t index : indices)
    expected.emplace_back(of_period[index % period] + static_cast<Word>(index));
  return expected;
}

const bool added = add_workload(
    "registers", Workload<Registers>{.axes = {{.name = "matrices", .quick = {1024, 270336}}},
                                     .problem = problem_at,
                                     .cost = cost,
                                     .input = [](const Registers&) { return seeded_matrices(); },
                                     .reference = reference,
                                     .tolerance = {},
                                     .layout = {.on_request = true}});

}  // namespace
}  // namespace kerngauge::registers
