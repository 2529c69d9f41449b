#include "models/published.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "models/boards.hpp"
#include "models/tables.hpp"

namespace kerngauge::models {
namespace {

PublishedModel model_of(const Row& row) {
  const std::vector<std::string> sides = split(row.at("input"), 'x');
  PublishedModel model{row.at("model"), std::stod(sides[0]) * std::stod(sides[1]),
                       std::stod(row.at("gops")) * 1e9};
  for (const Board& board : boards) {
    const std::string name = board.name;
    if (const auto single = row.find(name + "_single");
        single != row.end() && !single->second.empty()) {
      model.on_board[name] = {std::stod(single->second), std::stod(row.at(name + "_multi"))};
    }
  }
  return model;
}

}  // namespace

std::vector<std::string> PublishedModel::files() const {
  std::vector<std::string> parts = split(name, '+');
  // The table names this pipeline where its sample program names the first of its three models.
  if (parts.front() == "pointpainting") parts.front() = "semanticfpn_nuimage_576_320_pt";
  if (parts.front() == "plate_detection") parts.front() = "plate_detect";
  return parts;
}

std::span<const PublishedModel> published_models() {
  static const std::vector<PublishedModel> models = [] {
    std::vector<PublishedModel> all;
    std::ranges::transform(published_table("vitis-ai-1.4"), std::back_inserter(all), model_of);
    return all;
  }();
  return models;
}

const PublishedModel* find_published(std::string_view name) {
  const std::span<const PublishedModel> models = published_models();
  const auto found = std::ranges::find(models, name, &PublishedModel::name);
  return found == models.end() ? nullptr : &*found;
}

std::string where_to_get(const PublishedModel& row) {
  std::vector<std::string> links = row.files();
  for (std::string& link : links) {
    link = fmt::format(
        "https://www.xilinx.com/bin/public/"
        "openDownload?filename={}-zcu102_zcu104_kv260-r1.4.0.tar.gz",
        link);
  }
  // A full stop straight after an address would be copied with it.
  return fmt::format("Vitis AI 1.4's model list gives {} for the compiled {}.",
                     fmt::join(links, " and "), links.size() == 1 ? "file" : "files");
}

}  // namespace kerngauge::models
