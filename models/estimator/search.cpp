#include "models/estimator/search.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "models/estimator/dpu_hardware.hpp"

namespace kerngauge::models {
namespace {

/// Less is better in each.
std::array<double, 4> costs(const Estimate& estimate) {
  const Resources& takes = estimate.resources;
  return {-estimate.fps, takes.dsp, takes.memory(), takes.lut};
}

bool dominates(const Estimate& one, const Estimate& other) {
  return one.board == other.board && costs(one) != costs(other) &&
         std::ranges::equal(costs(one), costs(other), std::less_equal{});
}

/// The mean share of the default board's DSP slices, memory and LUTs. One yardstick serves all
/// boards, or the largest board would always seem to have the smallest design.
double size_of(const Resources& takes) {
  const Resources& has = boards.front().has;
  return ((takes.dsp / has.dsp) + (takes.memory() / has.memory()) + (takes.lut / has.lut)) / 3;
}

/// Less is better. Speed beyond the target does not count before size.
auto rank(const Estimate& estimate, double fps) {
  const std::size_t lacking = estimate.lacking().size();
  const double useful_fps = lacking > 0 ? 0 : std::min(fps, estimate.fps);
  return std::tuple(lacking, -useful_fps, size_of(estimate.resources), estimate.threads,
                    -estimate.fps);
}

std::vector<std::string> as_text(std::initializer_list<unsigned> numbers) {
  std::vector<std::string> texts;
  for (const unsigned number : numbers) texts.push_back(std::to_string(number));
  return texts;
}

}  // namespace

std::vector<bool> pareto_front(std::span<const Estimate> estimates) {
  std::vector<std::size_t> order(estimates.size());
  std::iota(order.begin(), order.end(), 0);
  // In this order, nothing is dominated by what comes after it.
  std::ranges::sort(order, {}, [&](std::size_t i) { return costs(estimates[i]); });
  std::vector<bool> on_front(estimates.size());
  std::vector<const Estimate*> front;
  for (const std::size_t i : order) {
    const Estimate& next = estimates[i];
    on_front[i] =
        std::ranges::none_of(front, [&](const Estimate* each) { return dominates(*each, next); });
    if (on_front[i]) front.push_back(&next);
  }
  return on_front;
}

std::map<std::string, std::vector<std::string>> search_space(Processor processor) {
  if (processor == Processor::dpu) {
    return {{"arch", names_of(architectures)},
            {"cores", as_text({1, 2, 3, most_dpu_cores})},
            {"dsp", {"high", "low"}},
            {"threads", as_text({1, 2, 3, 4, 6, 8})}};
  }
  const std::vector<std::string> types{"single", "int8"};
  const std::vector<std::string> memories{"64x64x3", "227x227x3"};
  return {{"conv.InputMemorySize", memories},
          {"conv.OutputMemorySize", memories},
          {"conv.ConvThreadNumber", as_text({4, 9, 16, 25, 36, 49, 64, 256})},
          {"conv.KernelDataType", types},
          {"fc.FCThreadNumber", as_text({4, 8, 16, 32, 64})},
          {"fc.KernelDataType", types},
          {"adder.KernelDataType", types}};
}

std::vector<Estimate> best_of_each_board(std::span<const Estimate> estimates, double fps) {
  std::map<double, const Estimate*> by_size;
  for (const Estimate& each : estimates) {
    const Estimate*& best = by_size[size_of(each.board->has)];
    if (best == nullptr || rank(each, fps) < rank(*best, fps)) best = &each;
  }
  std::vector<Estimate> rows;
  rows.reserve(by_size.size());
  for (const auto& [size, best] : by_size) rows.push_back(*best);
  return rows;
}

const Estimate& on_smallest_board(std::span<const Estimate> best, double fps) {
  const auto found =
      std::ranges::find_if(best, [&](const Estimate& each) { return each.reaches(fps); });
  if (found != best.end()) return *found;
  return *std::ranges::min_element(best, {}, [&](const Estimate& each) { return rank(each, fps); });
}

}  // namespace kerngauge::models
