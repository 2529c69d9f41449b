#include "models/names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <stdexcept>
#include <utility>

#include "models/published.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {
namespace {

/// The fewest edits that turn `given` into some stretch of `valid`, in any case. A name that was
/// only cut short is then near all that it could have meant.
std::size_t distance(const std::string& given, const std::string& valid) {
  std::vector<std::size_t> row(valid.size() + 1);
  for (const char typed : given) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(static_cast<unsigned char>(typed)) ==
                        std::tolower(static_cast<unsigned char>(valid[j - 1]));
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return std::ranges::min(row);
}

}  // namespace

void refuse_name(const std::string& kind, const std::string& given,
                 std::vector<std::string> valid) {
  constexpr std::size_t few = 8;
  const bool all = valid.size() <= few;
  std::map<std::string, std::pair<std::size_t, std::size_t>> ranks;
  for (const std::string& each : valid) ranks[each] = {distance(given, each), each.size()};
  std::ranges::stable_sort(valid, {}, [&](const std::string& each) { return ranks[each]; });
  if (!all) valid.resize(few / 2);
  throw UsageError(fmt::format("unknown {} '{}'; {} {}", kind, given,
                               all ? "there are" : "the nearest are", fmt::join(valid, ", ")));
}

void refuse_model(const std::string& name) {
  std::vector<std::string> names;
  std::ranges::transform(published_models(), std::back_inserter(names), &PublishedModel::name);
  refuse_name("model", name, names);
}

}  // namespace kerngauge::models
