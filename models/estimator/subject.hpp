// What is estimated: a graph, or else a row of the published table.
#pragma once

#include "models/boards.hpp"
#include "models/model.hpp"
#include "models/published.hpp"

namespace kerngauge::models {

struct Subject {
  Model model;
  const PublishedModel* row = nullptr;  ///< Only where there is no graph.
};

/// A network of the zoo, an .xmodel or .onnx file, an installed model, or a row of the published
/// table.
Subject find_subject(const std::string& given);

/// The board itself if the row has figures for it, or else the ZCU102.
const Board& nearest_published(const PublishedModel& row, const Board& board);

}  // namespace kerngauge::models
