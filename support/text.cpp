#include "support/text.hpp"

#include <fmt/ranges.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "support/errors.hpp"
#include "support/terminal.hpp"

namespace kerngauge {
namespace {

std::string scaled(double value, double step, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= step;
  const int decimals = static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995);
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string decoded_text(std::string bytes, const std::string& source) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> stream(memory);
  if (stream.GetType() == rapidjson::kUTF8)
    return std::move(bytes.erase(0, stream.HasBOM() ? 3 : 0));
  rapidjson::StringBuffer text;
  while (stream.Peek() != 0 || memory.Tell() < bytes.size()) {
    if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(stream,
                                                                                           text))
      throw UsageError(source + " is not UTF-8 or UTF-16 text");
  }
  return {text.GetString(), text.GetSize()};
}

std::size_t valid_utf8_length(std::string_view text) {
  const bool is_ascii = std::reduce(text.begin(), text.end(), '\0', std::bit_or<>()) >> 7 == 0;
  rapidjson::MemoryStream bytes(text.data(), text.size());
  std::size_t length = is_ascii ? text.size() : 0;
  for (unsigned code = 0; length < text.size() && rapidjson::UTF8<>::Decode(bytes, &code);)
    length = bytes.Tell();
  return length;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.emplace_back(text.substr(start, text.find(separator, start) - start));
  return parts;
}

std::vector<std::string> tokens(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t start = 0;
       (start = text.find_first_not_of(separators, start)) != std::string::npos;
       start += parts.back().size())
    parts.emplace_back(text.substr(start, text.find_first_of(separators, start) - start));
  return parts;
}

std::size_t columns_of(std::string_view text) {
  std::size_t count = 0;
  bool in_code = false;
  for (const char byte : text) {
    if (byte == '\x1b' || in_code) {
      in_code = byte != 'm';
    } else if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U) {
      ++count;
    }
  }
  return count;
}

namespace {

std::string words_in_lines(std::string_view paragraph, std::string line, const std::string& indent,
                           std::size_t limit) {
  std::string text;
  for (const std::string& word : tokens(paragraph, " ")) {
    const bool has_word = line.find_first_not_of(' ') != std::string::npos;
    if (has_word && columns_of(line) + columns_of(word) >= limit) {
      text += std::exchange(line, indent + word) + '\n';
    } else {
      line += (has_word ? " " : "") + word;
    }
  }
  return text + line;
}

}  // namespace

std::string wrapped(std::string_view paragraph, const std::string& indent, std::size_t limit) {
  return words_in_lines(printable(paragraph), indent.substr(indent.size() / 2), indent, limit) +
         '\n';
}

std::string wrapped(std::string_view paragraph, const std::string& indent) {
  constexpr std::size_t widest = 100;
  return wrapped(paragraph, indent,
                 output_columns() > 0 ? std::min(output_columns(), widest) : widest);
}

std::string with_lines_broken(std::string_view text, std::size_t limit) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    if (columns_of(line) > limit && !line.starts_with(' '))
      line = words_in_lines(line, "", "  ", limit);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string printable(std::string_view text) {
  rapidjson::StringBuffer shown;
  while (!text.empty()) {
    rapidjson::MemoryStream bytes(text.data(), text.size());
    unsigned code = 0;
    const bool is_whole = rapidjson::UTF8<>::Decode(bytes, &code);
    if (!is_whole || code == 0xFFFE || code == 0xFFFF) code = 0xFFFD;
    rapidjson::UTF8<>::Encode(shown, code < 0x20 || (code >= 0x7F && code < 0xA0) ? ' ' : code);
    text.remove_prefix(is_whole ? bytes.Tell() : 1);
  }
  return {shown.GetString(), shown.GetSize()};
}

std::string brief_name(const std::string& name) {
  constexpr std::size_t longest = 40;
  if (name.size() <= longest) return name;
  const std::vector<std::string> parts = split(name, ',');
  const std::string more = parts.size() > 1 ? fmt::format(" and {} more", parts.size() - 1) : "";
  const std::string& first = parts.front();
  if (first.size() + more.size() <= longest) return first + more;
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  const auto start =
      std::find_if(first.end() - static_cast<std::ptrdiff_t>(longest - 3 - more.size()),
                   first.end(), starts_character);
  return "..." + std::string(start, first.end()) + more;
}

std::string brief_ops(const std::string& ops) {
  constexpr std::size_t most = 3;
  const std::vector<std::string> parts = split(ops, '+');
  if (parts.size() <= most) return ops;
  return fmt::format("{}+{} and {} more", parts[0], parts[1], parts.size() - 2);
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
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
