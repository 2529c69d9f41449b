// An accelerator's settings, as a user spells them.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace kerngauge::models {

/// Names with their values.
using Choices = std::vector<std::pair<std::string, std::string>>;

/// Of things that have a `name`.
std::vector<std::string> names_of(const auto& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.emplace_back(thing.name);
  return names;
}

/// A setting exists by being asked for. Every fault is a UsageError that says what is
/// valid.
class SettingReader {
 public:
  explicit SettingReader(Choices given) : given_(std::move(given)) {}

  /// The place of the value among the valid ones, in any case.
  std::size_t choice(const std::string& name, const std::string& fallback,
                     const std::vector<std::string>& valid);
  double number(const std::string& name, double fallback, double least, double most);
  unsigned count(const std::string& name, unsigned fallback, unsigned most);
  /// A number of values, which may be written as a product: 227x227x3.
  double size(const std::string& name, const std::string& fallback);

  /// All that were asked for. It refuses any other that was given.
  [[nodiscard]] Choices finish() const;

 private:
  std::string& text(const std::string& name, const std::string& fallback);

  Choices given_, used_;
};

}  // namespace kerngauge::models
