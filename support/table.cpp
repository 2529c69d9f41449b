#include "support/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace kerngauge {
namespace {

std::size_t width_of(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

}  // namespace

std::string painted(std::string_view text, Tone tone, bool colour) {
  constexpr std::array codes{"", "1", "32", "31", "33"};
  if (!colour || tone == Tone::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text);
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  std::vector<std::string> titles;
  titles.reserve(columns_.size());
  for (const Column& column : columns_) titles.push_back(column.title);
  add(std::move(titles), Tone::heading);
}

void Table::add(std::vector<std::string> cells, Tone tone) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({std::move(cells), tone});
}

std::string Table::render(bool colour) const {
  const auto runs_on = [&](const Row& row, std::size_t i) {
    return i + 1 == row.cells.size() && i + 1 < columns_.size();
  };
  std::vector<std::size_t> widths(columns_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (!runs_on(row, i)) widths[i] = std::max(widths[i], width_of(row.cells[i]));
    }
  }
  std::string text;
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      const std::string padding(runs_on(row, i) ? 0 : widths[i] - width_of(cell), ' ');
      line += columns_[i].align == Align::left ? cell + padding : padding + cell;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += painted(line, row.tone, colour) + '\n';
  }
  return text;
}

}  // namespace kerngauge
