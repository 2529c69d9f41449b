// Text for people: aligned columns, and numbers with units.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kerngauge {

enum class Tone : std::uint8_t { plain, heading, good, bad, warning };

/// Wraps the text in the tone's terminal colour, if `colour` is set.
std::string painted(std::string_view text, Tone tone, bool colour);

/// Replaces control characters, so that text from a file cannot drive the terminal, and what XML
/// does not allow: broken UTF-8, U+FFFE and U+FFFF.
std::string printable(std::string_view text);

std::string lower_case(std::string text);
std::string upper_case(std::string text);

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

/// Three significant digits or more: "12.3 ms", "2.13 T", "1.50 GiB".
std::string format_seconds(double seconds);
std::string format_joules(double joules);
std::string format_metric(double value);
std::string format_bytes(double bytes);
/// "1 case", "3 cases".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace kerngauge
