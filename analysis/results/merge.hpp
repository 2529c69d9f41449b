// Joins the shards of a run.
#pragma once

#include "analysis/results/result.hpp"

namespace kerngauge {

struct Merged {
  RunResult run;
  std::vector<std::string> failures;  ///< One line for each shard in which a case failed.
};

/// A missing, repeated or mismatched shard is a UsageError.
Merged merge_shards(std::vector<RunResult> files);

}  // namespace kerngauge
