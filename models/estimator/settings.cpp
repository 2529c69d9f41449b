#include "models/estimator/settings.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "models/names.hpp"
#include "models/tables.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {
namespace {

constexpr auto name_of = &Choices::value_type::first;

/// NaN for what is not a number.
double parsed(const std::string& text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && stop == end ? value : NAN;
}

bool is_count(double value) {
  return value >= 1 && std::isfinite(value) && value == std::floor(value);
}

[[noreturn]] void refuse_value(const std::string& name, const std::string& text,
                               const std::string& range) {
  throw UsageError(fmt::format("{} is '{}', but must be {}", name, text, range));
}

}  // namespace

std::string& SettingReader::text(const std::string& name, const std::string& fallback) {
  const auto given = std::ranges::find(given_, name, name_of);
  return used_.emplace_back(name, given == given_.end() ? fallback : given->second).second;
}

std::size_t SettingReader::choice(const std::string& name, const std::string& fallback,
                                  const std::vector<std::string>& valid) {
  std::string& given = text(name, fallback);
  const auto found = std::ranges::find_if(
      valid, [&](const std::string& each) { return strcasecmp(each.c_str(), given.c_str()) == 0; });
  if (found == valid.end()) refuse_name(name, given, valid);
  given = *found;
  return static_cast<std::size_t>(found - valid.begin());
}

double SettingReader::number(const std::string& name, double fallback, double least, double most) {
  const std::string& given = text(name, fmt::format("{}", fallback));
  const double value = parsed(given);
  if (value >= least && value <= most) return value;
  refuse_value(name, given, fmt::format("a number from {} to {}", least, most));
}

unsigned SettingReader::count(const std::string& name, unsigned fallback, unsigned most) {
  const std::string& given = text(name, std::to_string(fallback));
  const double value = parsed(given);
  if (is_count(value) && value <= most) return static_cast<unsigned>(value);
  refuse_value(name, given, fmt::format("a whole number from 1 to {}", most));
}

double SettingReader::size(const std::string& name, const std::string& fallback) {
  const std::string& given = text(name, fallback);
  double product = 1;
  for (const std::string& side : split(given, 'x')) {
    product *= parsed(side);
    if (!is_count(parsed(side)) || !is_count(product)) {
      refuse_value(name, given, "a whole number from 1 up, or a product such as 227x227x3");
    }
  }
  return product;
}

Choices SettingReader::finish() const {
  for (const auto& [name, value] : given_) {
    if (std::ranges::count(used_, name, name_of) > 0) continue;
    std::vector<std::string> names;
    std::ranges::transform(used_, std::back_inserter(names), name_of);
    refuse_name("setting", name, names);
  }
  return used_;
}

}  // namespace kerngauge::models
