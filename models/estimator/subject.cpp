#include "models/estimator/subject.hpp"

#include <fmt/format.h>

#include "models/finding.hpp"
#include "models/names.hpp"
#include "models/zoo/zoo.hpp"

namespace kerngauge::models {

Subject find_subject(const std::string& given) {
  if (find_in_zoo(given) != nullptr) return {zoo_model(given)};
  const PublishedModel* const row = find_published(given);
  if (const Files files = installed_files(given); !files.empty()) {
    return {read_model(given, files, Reading::any_graph)};
  }
  if (row != nullptr) return {{.name = given}, row};
  if (!looks_like_a_path(given)) refuse_model(given);
  const auto [name, files] = find_one_model(given);
  return {read_model(name, files, Reading::any_graph)};
}

const Board& nearest_published(const PublishedModel& row, const Board& board) {
  return row.on_board.contains(board.name) ? board : boards.front();
}

}  // namespace kerngauge::models
