// Aligned columns, and the colours of a terminal.
#pragma once

#include <cstdint>

#include "support/text.hpp"

namespace kerngauge {

enum class Tone : std::uint8_t { plain, heading, good, bad, warning };

/// Wraps the text in the tone's terminal colour, if `colour` is set.
std::string painted(std::string_view text, Tone tone, bool colour);

enum class Align : std::uint8_t { left, right };

class Table {
 public:
  /// On a terminal, a `key` or a `detail` that is the same in all rows goes into a heading. Where
  /// room is short, a `key` goes into a heading for each run of rows that share it.
  enum class Role : std::uint8_t { value, key, detail };
  struct Column {
    std::string title;
    Align align = Align::left;
    Role role = Role::value;
  };

  explicit Table(std::vector<Column> columns);
  /// A row may stop early. Its last cell then runs on, without widening its column.
  void add(std::vector<std::string> cells, Tone tone = Tone::plain);
  /// It fits standard output, if that is a terminal.
  [[nodiscard]] std::string render(bool colour) const;
  /// Nothing is cut to fit that many columns: what has no room goes on further lines. 0 is no
  /// limit.
  [[nodiscard]] std::string render(bool colour, std::size_t limit) const;

 private:
  class Layout;
  struct Row {
    std::vector<std::string> cells;
    Tone tone;
  };
  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace kerngauge
