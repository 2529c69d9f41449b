#include "support/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "support/terminal.hpp"

namespace kerngauge {

std::string painted(std::string_view text, Tone tone, bool colour) {
  constexpr std::array codes{"", "1", "32", "31", "33"};
  if (!colour || tone == Tone::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text);
}

/// Decides where each column goes: into the grid, a heading, or a line of its own.
class Table::Layout {
 public:
  Layout(Table table, std::size_t limit)
      : columns_(std::move(table.columns_)),
        rows_(std::move(table.rows_)),
        limit_(limit),
        grid_(columns_.size()) {
    std::iota(grid_.begin(), grid_.end(), 0);
    measure();
    if (limit > 0) fit();
  }

  [[nodiscard]] std::string render(bool colour) const {
    std::string text =
        constant_.empty() ? "" : wrapped(named(rows_[1], constant_) + ':', "", limit_);
    std::string section;
    for (const Row& row : rows_) {
      const bool is_title = &row == rows_.data();
      if (const std::string own = is_title ? "" : named(row, sections_); own != section)
        text += wrapped((section = own) + ':', "", limit_);
      for (const std::string& line : lines_of(row, is_title))
        text += painted(line, row.tone, colour) + '\n';
    }
    return text;
  }

 private:
  using Indices = std::vector<std::size_t>;
  static constexpr std::size_t gap = 2, longest_word = 12;

  [[nodiscard]] bool runs_on(const Row& row, std::size_t i) const {
    return i + 1 == row.cells.size() && i + 1 < columns_.size();
  }
  [[nodiscard]] std::string cell(const Row& row, std::size_t i) const {
    return i < row.cells.size() && !runs_on(row, i) ? row.cells[i] : "";
  }

  void measure() {
    widths_.assign(columns_.size(), 0);
    for (const Row& row : rows_) {
      for (std::size_t i = 0; i < row.cells.size(); ++i)
        widths_[i] = std::max(widths_[i], columns_of(cell(row, i)));
    }
  }

  /// A last column of text takes no room unless it is short, since a cell of it can go to the next
  /// line.
  [[nodiscard]] bool is_free_text(std::size_t i) const {
    return i > 0 && i + 1 == columns_.size() && columns_[i].align == Align::left;
  }
  [[nodiscard]] bool is_too_wide(std::size_t saved = 0) const {
    std::size_t width = indent_.size();
    for (const std::size_t i : grid_)
      width += is_free_text(i) && (widths_[i] > longest_word || columns_[i].title.empty())
                   ? 0
                   : widths_[i] + gap;
    return width > limit_ + gap + saved;
  }

  [[nodiscard]] bool is_constant(std::size_t i) const {
    return rows_.size() > 1 && std::all_of(rows_.begin() + 1, rows_.end(), [&](const Row& row) {
             return cell(row, i) == cell(rows_[1], i);
           });
  }

  /// Makes a unit such as "voxels/s" the title, if every cell of the column ends with it.
  void raise_unit(std::size_t i) {
    std::string unit;
    for (const Row& row : std::span(rows_).subspan(1)) {
      const std::string text = cell(row, i), last = text.substr(text.rfind(' ') + 1);
      if (text.empty()) continue;
      if (last == text || last.find('/') == std::string::npos || (!unit.empty() && last != unit))
        return;
      unit = last;
    }
    if (unit.empty()) return;
    for (Row& row : std::span(rows_).subspan(1)) {
      if (!cell(row, i).empty()) row.cells[i].resize(row.cells[i].size() - unit.size() - 1);
    }
    rows_[0].cells[i] = unit;
  }

  void move_out(std::size_t i, Indices& to) {
    std::erase(grid_, i);
    to.push_back(i);
  }

  void fit() {
    for (std::size_t i = 1; i < columns_.size(); ++i) {
      if (columns_[i].role != Role::value && is_constant(i)) move_out(i, constant_);
    }
    if (!is_too_wide()) return;
    for (const std::size_t i : grid_) {
      if (columns_[i].align == Align::right) raise_unit(i);
    }
    measure();
    for (const std::size_t i : Indices(grid_)) {
      if (i == 0 || columns_[i].role != Role::key || !is_too_wide()) continue;
      move_out(i, sections_);
      indent_ = "  ";
    }
    if (is_too_wide() &&
        (widths_[0] > limit_ / 3 || (sections_.empty() && !is_too_wide(widths_[0])))) {
      std::erase(grid_, 0);
      indent_ = "  ";
    }
    while (is_too_wide() && grid_.size() > 1) move_out(grid_.back(), overflow_);
    std::ranges::reverse(overflow_);
  }

  /// "dtype u16, radius 3"
  [[nodiscard]] std::string named(const Row& row, const Indices& indices) const {
    std::vector<std::string> parts;
    for (const std::size_t i : indices) {
      const std::string &title = rows_[0].cells[i], text = cell(row, i);
      if (!text.empty() && text != "-")
        parts.push_back(title.empty() ? text : fmt::format("{} {}", title, text));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  [[nodiscard]] std::vector<std::string> lines_of(const Row& row, bool is_title) const {
    std::vector<std::string> lines;
    if (grid_.empty() || grid_[0] != 0) lines.push_back(row.cells[0]);
    std::string line = indent_, rest = is_title ? "" : named(row, overflow_);
    const std::size_t last = row.cells.size() - 1;
    const bool has_text =
        runs_on(row, last) || (is_free_text(last) && std::ranges::count(grid_, last) > 0);
    for (const std::size_t i : grid_) {
      if (i > last || (i == last && has_text)) break;
      const std::string padding(widths_[i] - columns_of(row.cells[i]), ' ');
      line += (columns_[i].align == Align::left ? row.cells[i] + padding : padding + row.cells[i]) +
              "  ";
    }
    if (has_text && (limit_ == 0 || columns_of(line) + columns_of(row.cells[last]) <= limit_)) {
      line += row.cells[last];
    } else if (has_text && !row.cells[last].empty()) {
      rest += (rest.empty() ? "" : ", ") + row.cells[last];
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) lines.push_back(line);
    constexpr std::size_t inset = 4;
    for (const std::string& more : tokens(wrapped(rest, "", std::max(limit_, inset) - inset), "\n"))
      lines.push_back(std::string(inset, ' ') + more);
    return lines;
  }

  std::vector<Column> columns_;
  std::vector<Row> rows_;  // The titles first.
  std::size_t limit_;
  Indices grid_, constant_, sections_, overflow_, widths_;
  std::string indent_;
};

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

std::string Table::render(bool colour) const { return render(colour, output_columns()); }

std::string Table::render(bool colour, std::size_t limit) const {
  return Layout(*this, limit).render(colour);
}

}  // namespace kerngauge
