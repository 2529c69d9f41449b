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
  struct Column {
    std::string title;
    Align align = Align::left;
  };

  explicit Table(std::vector<Column> columns);
  /// A row may stop early. Its last cell then runs on, without widening its column.
  void add(std::vector<std::string> cells, Tone tone = Tone::plain);
  [[nodiscard]] std::string render(bool colour) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Tone tone;
  };
  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace kerngauge
