// The gate of `run --against`.
#pragma once

#include "cli/gate.hpp"
#include "cli/measurement.hpp"

namespace kerngauge::cli {

class BaselineGate {
 public:
  /// Finds and reads the base, so that a fault there shows before anything is measured.
  BaselineGate(const RunOptions& options, const Measurement& measurement);

  /// Measures a case again before it lets that case fail the gate.
  Comparison judge(Measurement& measurement) const;

 private:
  const RunOptions& options_;
  StoredBase base_;
  GateOptions gate_;
};

}  // namespace kerngauge::cli
