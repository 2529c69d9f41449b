#include "analysis/gate/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace kerngauge {
namespace {

constexpr std::size_t fewest_runs = 3;
constexpr std::size_t shortest_window = 40;
constexpr std::size_t neighbourhood = 40;  // The runs on each side that give a step's two levels.
constexpr std::size_t event_reach = 3;

struct Split {
  std::size_t at = 0;
  double surprise = 0;
};

/// Ranks scaled to lie between -1 and 1. Equal values share theirs.
std::vector<double> centred_ranks(Samples values) {
  std::vector<double> order(values.begin(), values.end()), ranks;
  std::ranges::sort(order);
  for (const double value : values) {
    const auto equal = std::ranges::equal_range(order, value);
    const auto twice =
        static_cast<double>((equal.begin() - order.begin()) + (equal.end() - order.begin()));
    ranks.push_back((twice / static_cast<double>(order.size())) - 1);
  }
  return ranks;
}

/// About minus the logarithm of the chance that so many random ranks have this sum. The normal
/// approximation would overlook a few extreme runs, such as those since a recent change.
double surprise_of(double sum, std::size_t count) {
  const double square = std::pow(sum / static_cast<double>(count), 2);
  return static_cast<double>(count) * ((square / 2) - std::log1p(-square));
}

Split best_split(Samples values) {
  const std::vector<double> ranks = centred_ranks(values);
  Split best;
  double sum = 0;
  for (std::size_t at = 1; at + fewest_runs <= ranks.size(); ++at) {
    sum += ranks[at - 1];
    if (at < fewest_runs) continue;
    const double surprise = surprise_of(sum, at) + surprise_of(sum, ranks.size() - at);
    if (surprise > best.surprise) best = {at, surprise};
  }
  return best;
}

/// The best split of the whole or of overlapping parts, since steps up and down hide each other.
Split best_split_of_windows(Samples values) {
  Split best = best_split(values);
  for (std::size_t size = values.size() / 2; size >= shortest_window; size /= 2) {
    for (std::size_t start = 0; start + size <= values.size(); start += size / 2) {
      const Split split = best_split(values.subspan(start, size));
      if (split.surprise > best.surprise) best = {start + split.at, split.surprise};
    }
  }
  return best;
}

/// Adds the places where `values`, which start at `offset`, split, in order.
void split_up(Samples values, std::size_t offset, double least_surprise,
              std::vector<std::size_t>& places) {
  const Split split = best_split_of_windows(values);
  if (split.surprise < least_surprise) return;
  split_up(values.first(split.at), offset, least_surprise, places);
  places.push_back(offset + split.at);
  split_up(values.subspan(split.at), offset + split.at, least_surprise, places);
}

/// The levels just before and just after a place in the stretch between its neighbours.
Interval levels_around(Samples stretch, std::size_t at) {
  const std::size_t before = std::min(at, neighbourhood),
                    after = std::min(stretch.size() - at, neighbourhood);
  return {median(stretch.subspan(at - before, before)), median(stretch.subspan(at, after))};
}

/// Ranks show that there is a step; the values show better where. A wild run has only one vote.
std::size_t best_place(Samples stretch, std::size_t at) {
  const auto [before, after] = levels_around(stretch, at);
  if (before == after) return at;
  const std::size_t first = std::max(at, neighbourhood + fewest_runs) - neighbourhood;
  const std::size_t last = std::min(at + neighbourhood, stretch.size() - fewest_runs);
  std::size_t best = first;
  double votes = 0, fewest = 0;
  for (std::size_t place = first + 1; place <= last; ++place) {
    votes += std::clamp((stretch[place - 1] - std::midpoint(before, after)) / (after - before),
                        -0.5, 0.5);
    if (votes < fewest) std::tie(best, fewest) = std::pair(place, votes);
  }
  return best;
}

/// Whether every run near the place is far closer to its own level than to the other.
bool is_sharp(Samples stretch, std::size_t at, const Interval& levels) {
  for (std::size_t run = at - std::min(at, 2 * event_reach);
       run < std::min(at + (2 * event_reach), stretch.size()); ++run) {
    if (std::abs(stretch[run] - (run < at ? levels.low : levels.high)) >
        std::abs(levels.high - levels.low) / 6)
      return false;
  }
  return true;
}

struct Step {
  std::size_t index;  ///< The index of the step's case.
  ChangePoint point;
};

/// The run with the most steps takes those near it whose place is in doubt, and so on.
void add_events(std::map<std::size_t, std::vector<Step>> by_run, std::vector<Event>& events) {
  while (!by_run.empty()) {
    const std::size_t run = std::ranges::max_element(by_run, {}, [](const auto& each) {
                              return each.second.size();
                            })->first;
    std::map<std::size_t, double> ratios;
    for (auto near = by_run.lower_bound(run - std::min(run, event_reach));
         near != by_run.end() && near->first <= run + event_reach;) {
      std::erase_if(near->second, [&](const Step& step) {
        if (step.point.is_sharp && step.point.run != run) return false;
        ratios.try_emplace(step.index, 1).first->second *= step.point.ratio;
        return true;
      });
      near = near->second.empty() ? by_run.erase(near) : std::next(near);
    }
    events.push_back({run, {ratios.begin(), ratios.end()}});
  }
}

}  // namespace

std::vector<ChangePoint> change_points(Samples times, double threshold) {
  std::vector<double> logs;
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < times.size(); ++run) {
    if (times[run] <= 0) continue;
    logs.push_back(std::log(times[run]));
    runs.push_back(run);
  }
  if (logs.empty()) return {};
  // Fitted so that a history of any length, shuffled, has a change point under 1% of the time.
  const double least_surprise = 1.3 + (1.5 * std::log(static_cast<double>(logs.size())));
  std::vector<std::size_t> places{0};
  split_up(logs, 0, least_surprise, places);
  places.push_back(logs.size());
  std::vector<ChangePoint> found;
  for (std::size_t i = 1; i + 1 < places.size(); ++i) {
    const Samples stretch = Samples(logs).subspan(places[i - 1], places[i + 1] - places[i - 1]);
    const std::size_t at = best_place(stretch, best_place(stretch, places[i] - places[i - 1]));
    places[i] = places[i - 1] + at;
    const auto [before, after] = levels_around(stretch, at);
    if (std::abs(after - before) > std::log1p(threshold))
      found.push_back(
          {runs[places[i]], std::exp(after - before), is_sharp(stretch, at, {before, after})});
  }
  return found;
}

std::vector<Event> group_into_events(const std::vector<std::vector<ChangePoint>>& cases) {
  std::vector<Event> events;
  for (const bool slower : {true, false}) {
    std::map<std::size_t, std::vector<Step>> by_run;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      for (const ChangePoint& point : cases[index]) {
        if ((point.ratio > 1) == slower) by_run[point.run].push_back({index, point});
      }
    }
    add_events(std::move(by_run), events);
  }
  std::ranges::stable_sort(events, {}, &Event::run);
  return events;
}

}  // namespace kerngauge
