// The measuring that `run` does: the selected cases, and the ceilings that they need.
#pragma once

#include <set>

#include "cli/verbs.hpp"
#include "fixtures/cases/shard.hpp"
#include "fixtures/run/context.hpp"
#include "fixtures/run/soak.hpp"

namespace kerngauge::cli {

class Measurement {
 public:
  /// Finds the cases, and measures nothing yet.
  explicit Measurement(const RunOptions& options);

  void measure();
  /// Adds rounds to the named cases and to their ceilings.
  void measure_again(const std::set<std::string>& names, unsigned rounds);
  /// Loads the devices together, if that was asked for. It comes last, since it heats them.
  void soak();
  /// To --out. If that fails, --resume can still do it.
  void save() const;

  [[nodiscard]] const CaseList& listing() const { return listing_; }
  /// The selected cases, and any ceiling that failed.
  [[nodiscard]] std::vector<CaseResult> results() const;
  [[nodiscard]] const std::vector<Soaked>& soaked() const { return soaked_; }
  [[nodiscard]] bool is_in_another_shard(const std::string& case_name) const {
    return shard_ && shard_->is_elsewhere(case_name);
  }
  [[nodiscard]] Json context() const;
  [[nodiscard]] RunResult run() const;

 private:
  const RunOptions& options_;
  Schedule schedule_;
  Labels labels_;
  CaseList listing_;
  std::optional<Shard> shard_;
  std::vector<Case> cases_;
  std::vector<CaseResult> results_;
  std::vector<Soaked> soaked_;
};

}  // namespace kerngauge::cli
