#include "models/tables.hpp"

namespace kerngauge::models {

std::vector<Row> published_table(const std::string& name) {
  static const std::map<std::string, const char*> files{
#include <span>

#include "models/tables.inc"
  };
  const std::vector<std::string> lines = tokens(files.at(name), "\n");
  const std::vector<std::string> titles = split(lines.front(), ',');
  std::vector<Row> rows;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = split(line, ',');
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < titles.size(); ++i) row[titles[i]] = cells.at(i);
  }
  return rows;
}

}  // namespace kerngauge::models
