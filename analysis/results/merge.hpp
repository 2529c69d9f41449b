// Joins the shards of a run.
#pragma once

#include "support/json.hpp"

namespace kerngauge {

struct ShardFile {
  std::string source;
  Json document;
};

struct Merged {
  Json document;
  std::vector<std::string> warnings;
  std::vector<std::string> failures;  ///< One line for each shard in which a case failed.
};

/// A missing, repeated or mismatched shard is a std::invalid_argument.
Merged merge_shards(std::vector<ShardFile> files);

}  // namespace kerngauge
