// Chooses among estimates.
#pragma once

#include <map>
#include <span>

#include "models/estimator/estimate.hpp"

namespace kerngauge::models {

/// For each, whether no other on its board is as fast and as small, and better in one of them.
std::vector<bool> pareto_front(std::span<const Estimate> estimates);

/// The values that a search for a speed tries, of the settings that were not given.
std::map<std::string, std::vector<std::string>> search_space(Processor processor);

/// For each board, the smallest board first: of the designs that fit it, the smallest that reaches
/// the speed, or else the fastest. If none fits, the one that comes nearest to fitting.
std::vector<Estimate> best_of_each_board(std::span<const Estimate> estimates, double fps);

/// The first of those that reaches the speed, or else the best of them. There must be at least one.
const Estimate& on_smallest_board(std::span<const Estimate> best, double fps);

}  // namespace kerngauge::models
