#include "support/nearest.hpp"

#include <algorithm>
#include <numeric>

#include "support/text.hpp"

namespace kerngauge {
namespace {

/// A slip adds, drops or changes a letter, or swaps two neighbours.
std::size_t slips_between(const std::string& one, const std::string& other) {
  std::vector<std::size_t> before, above, row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= one.size(); ++i) {
    before = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j < row.size(); ++j) {
      row[j] = std::min(
          {above[j] + 1, row[j - 1] + 1, above[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

std::string bare(const std::string& word) {
  return lower_case(word.substr(std::min(word.find_first_not_of('-'), word.size())));
}

}  // namespace

std::string nearest_word(const std::string& given, const std::vector<std::string>& valid) {
  const std::string typed = bare(given);
  std::string best;
  std::size_t fewest = 2 + (typed.size() > 5 ? 1 : 0) + (typed.size() > 9 ? 1 : 0);
  for (const std::string& each : valid) {
    const std::string word = bare(each);
    const bool shares_start = std::min(typed.size(), word.size()) > 2 &&
                              (word.starts_with(typed) || typed.starts_with(word));
    const std::size_t slips = slips_between(typed, word);
    if (slips < fewest || (shares_start && best.empty())) {
      fewest = std::min(fewest, slips);
      best = each;
    }
  }
  return best;
}

std::string suggestion(const std::string& given, const std::vector<std::string>& valid) {
  const std::string word = nearest_word(given, valid);
  return word.empty() || word == given ? "" : " (did you mean '" + word + "'?)";
}

}  // namespace kerngauge
