#include "models/estimator/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

#include "models/estimator/dpu.hpp"
#include "models/estimator/least_squares.hpp"
#include "models/zoo/zoo.hpp"

namespace kerngauge::models {
namespace {

const Board& zcu102 = boards[0];
const Board& zcu104 = boards[1];

/// Round figures of the right size. Every fit starts here, so that none inherits what another saw.
constexpr Constants first_guess{1, 0.5, 0.5, 1000, 1e6, 1, 10, 100};

/// Both boards have the same architecture, so a network's work is the same on them.
struct Example {
  explicit Example(const ZooEntry& entry)
      : family(entry.family),
        model(zoo_model(entry.name)),
        row(find_published(entry.name)),
        work(work_of(model, published_dpu(zcu102).architecture)) {}

  [[nodiscard]] double fps(const Dpu& dpu, unsigned threads, const Constants& constants) const {
    return throughput(time_frame(work, dpu, constants), dpu.cores, threads).fps;
  }

  std::string family;
  Model model;
  const PublishedModel* row;
  FrameWork work;
};
using Examples = std::list<Example>;  // The work points into the model, so neither may move.

double published_fps(const PublishedModel& row, const Board& board, unsigned threads) {
  const PublishedFps& figures = row.on_board.at(board.name);
  return threads == 1 ? figures.single : figures.multi;
}

/// The solver moves logarithms, which keeps each constant positive.
Constants constants_at(const Numbers& point) {
  Constants constants = first_guess;
  for (std::size_t i = 0; i < point.size(); ++i) {
    constants.*constant_names.at(i).value *= std::exp(point[i]);
  }
  return constants;
}

/// Its square grows only linearly past 5%, so that a network with costly postprocessing of its own
/// does not bend the rest.
double softened(double error) {
  constexpr double knee = 0.05;
  return std::copysign(std::sqrt(2 * knee * (std::hypot(knee, error) - knee)), error);
}

Constants fit(const Examples& examples, const std::string& left_out) {
  const Dpu dpu = published_dpu(zcu102);
  const auto residuals = [&](const Numbers& point) {
    const Constants constants = constants_at(point);
    Numbers all;
    for (const Example& example : examples) {
      if (example.family == left_out) continue;
      for (const unsigned threads : {1U, many_threads}) {
        all.push_back(softened(std::log(example.fps(dpu, threads, constants) /
                                        published_fps(*example.row, zcu102, threads))));
      }
    }
    // A constant that these networks say nothing about must not drift away. Being off by a factor
    // of e costs as much as an error of 1% in one figure.
    for (const double distance : point) all.push_back(0.01 * distance);
    return all;
  };
  return constants_at(least_squares(residuals, Numbers(constant_names.size())));
}

/// For each board, with one thread and with many.
std::vector<Predictions> check_graphs(const Examples& examples, const auto& constants_for) {
  std::vector<Predictions> checks;
  for (const Board* board : {&zcu102, &zcu104}) {
    const Dpu dpu = published_dpu(*board);
    for (const unsigned threads : {1U, many_threads}) {
      checks.push_back({board->title, threads, false});
      for (const Example& example : examples) {
        if (!example.row->on_board.contains(board->name)) continue;
        checks.back().rows.push_back({example.model.name, example.family,
                                      published_fps(*example.row, *board, threads),
                                      example.fps(dpu, threads, constants_for(example))});
      }
    }
  }
  return checks;
}

/// The later networks, by the model as it was fitted before the zoo had them. It took a segmenter's
/// scores for outputs like any other.
std::vector<Predictions> check_held_out() {
  static constexpr Constants first_fit{1.436, 0.5556, 0.4739, 959, 681700, 1.036, 14.68, 0};
  Examples later;
  for (const ZooEntry& entry : zoo()) {
    if (!entry.added_later) continue;
    FrameWork& work = later.emplace_back(entry).work;
    work.scalar_values += std::exchange(work.pixel_scores, 0);
  }
  return check_graphs(later, [](const Example&) { return first_fit; });
}

Predictions check_scaling(unsigned threads) {
  Predictions check{zcu104.title, threads, true};
  const Dpu dpu = published_dpu(zcu104);
  for (const PublishedModel& row : published_models()) {
    if (find_in_zoo(row.name) != nullptr || !row.on_board.contains(zcu104.name)) continue;
    check.rows.push_back({row.name, "", published_fps(row, zcu104, threads),
                          throughput(scale_published(row, zcu102, dpu), dpu.cores, threads).fps});
  }
  return check;
}

/// Between the two nearest ranks.
double quantile(const std::vector<Prediction>& rows, double share, const auto& measure) {
  Numbers values;
  std::ranges::transform(rows, std::back_inserter(values), measure);
  std::ranges::sort(values);
  const double rank = share * static_cast<double>(values.size() - 1);
  return std::lerp(values[static_cast<std::size_t>(std::floor(rank))],
                   values[static_cast<std::size_t>(std::ceil(rank))], rank - std::floor(rank));
}

}  // namespace

double Predictions::error_at(double share) const {
  return quantile(rows, share, [](const Prediction& row) { return std::abs(row.error()); });
}

Spread Predictions::spread() const {
  const auto ratio = [](const Prediction& row) { return row.published / row.estimated; };
  return {quantile(rows, 0.05, ratio), quantile(rows, 0.95, ratio)};
}

Validation validate() {
  const Examples examples(zoo().begin(), zoo().end());
  std::map<std::string, Constants> without;
  for (const Example& example : examples) {
    if (!without.contains(example.family)) without[example.family] = fit(examples, example.family);
  }
  const auto without_its_family = [&](const Example& example) {
    return without.at(example.family);
  };
  Validation validation{fit(examples, ""), check_graphs(examples, without_its_family),
                        check_held_out()};
  for (const unsigned threads : {1U, many_threads}) {
    validation.checks.push_back(check_scaling(threads));
  }
  return validation;
}

}  // namespace kerngauge::models
