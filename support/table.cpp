#include "support/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "support/json.hpp"

namespace kerngauge {
namespace {

std::size_t width_of(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string scaled(double value, double step, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= step;
  const int decimals = static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995);
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string painted(std::string_view text, Tone tone, bool colour) {
  constexpr std::array codes{"", "1", "32", "31", "33"};
  if (!colour || tone == Tone::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text);
}

std::string printable(std::string_view text) {
  return map_characters(text, [](std::optional<char32_t> character) -> char32_t {
    const char32_t code = character.value_or(0xFFFF);
    if (code == 0xFFFE || code == 0xFFFF) return 0xFFFD;
    return code < 0x20 || (code >= 0x7F && code < 0xA0) ? U' ' : code;
  });
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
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

std::string format_seconds(double seconds) {
  return scaled(seconds * 1e9, 1000, std::array{"ns", "us", "ms", "s"});
}

std::string format_joules(double joules) {
  return scaled(joules * 1e9, 1000, std::array{"nJ", "uJ", "mJ", "J", "kJ"});
}

std::string format_metric(double value) {
  return scaled(value, 1000, std::array{"", "k", "M", "G", "T", "P"});
}

std::string format_bytes(double bytes) {
  return scaled(bytes, 1024, std::array{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace kerngauge
