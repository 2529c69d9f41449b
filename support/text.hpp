// Text: its encoding, its parts, and numbers with units.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerngauge {

/// The bytes of a text file as UTF-8, without a byte-order mark. UTF-16 and UTF-32 are converted;
/// if they are broken, that is a UsageError that names the `source`. Other bytes stay as they are.
std::string decoded_text(std::string bytes, const std::string& source);
/// How many of the first bytes are valid UTF-8.
std::size_t valid_utf8_length(std::string_view text);
inline bool is_utf8(std::string_view text) { return valid_utf8_length(text) == text.size(); }

/// The parts between the separators, empty ones too.
std::vector<std::string> split(std::string_view text, char separator);
/// The lines or words between any of the separators, without empty ones.
std::vector<std::string> tokens(std::string_view text, std::string_view separators);
/// The columns that it takes on a terminal, where the codes of colours take none.
std::size_t columns_of(std::string_view text);
/// The words in lines of up to `limit` columns. Each line starts with `indent`, but the first with
/// only half of it. A longer word stays whole.
std::string wrapped(std::string_view paragraph, const std::string& indent, std::size_t limit);
/// In lines of up to 100 columns, or those of the terminal.
std::string wrapped(std::string_view paragraph, const std::string& indent = "");
/// Breaks each longer line at its blanks. One that starts with a blank is something to copy, and
/// stays whole.
std::string with_lines_broken(std::string_view text, std::size_t limit);

/// Replaces control characters, so that text from a file cannot drive the terminal, and what XML
/// does not allow: broken UTF-8, U+FFFE and U+FFFF.
std::string printable(std::string_view text);

/// At most 40 bytes of a layer's name. An exported one is a whole path, whose end tells the most.
/// Of a list with commas, it keeps the first name and says how many follow.
std::string brief_name(const std::string& name);
/// "Mul+Add+Relu and 5 more"
std::string brief_ops(const std::string& ops);

std::string lower_case(std::string text);
std::string upper_case(std::string text);

/// These format with three significant digits or more: "12.3 ms", "2.13 T", "1.50 GiB".
std::string format_seconds(double seconds);
std::string format_joules(double joules);
std::string format_metric(double value);
std::string format_bytes(double bytes);
/// The count with its noun: "1 case", "3 cases".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace kerngauge
