// Vitis AI's table of measured models. baselines/published/ has it, with its credit.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kerngauge::models {

struct PublishedFps {
  double single, multi;
};

struct PublishedModel {
  std::string name;
  double input_pixels;
  double operations;
  std::map<std::string, PublishedFps> on_board;

  /// The names of its .xmodel files, without the extension.
  [[nodiscard]] std::vector<std::string> files() const;
};

std::span<const PublishedModel> published_models();
/// Null if the table has no such row.
const PublishedModel* find_published(std::string_view name);

/// A whole sentence, with the address of each of the row's compiled files.
std::string where_to_get(const PublishedModel& row);

}  // namespace kerngauge::models
