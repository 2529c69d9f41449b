// For tests that run on each device and instruction set of this machine.
#pragma once

#include <sstream>

#include "tests/helpers/program.hpp"

namespace kerngauge::test {

/// Null if there is none.
inline Json device(const std::string& name) {
  const Json found = kerngauge("devices --json -").json();
  for (const Json& each : found["devices"].elements()) {
    if (each["name"].text() == name) return each;
  }
  return {};
}

inline Words simd_targets() {
  std::istringstream names(device("cpu")["facts"]["simd_targets"].text());
  const Words targets{std::istream_iterator<std::string>(names), {}};
  EXPECT_FALSE(targets.empty());
  return targets;
}

/// The selection starts with a pattern. Every variant that it should have must be among those that
/// pass, so that one cannot vanish unnoticed. `further` has more of them, as "softmax/auto".
void expect_verified(const std::string& selection, const std::string& environment = "",
                     const Words& further = {});

/// Its parameter is a back end, on whose first device it runs.
class Accelerator : public InFolder, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (device(GetParam() + ":0").is_null())
      GTEST_SKIP() << "there is no " << GetParam() << " device";
  }
  static std::string on_device() { return " --device " + GetParam() + ":0"; }
};

}  // namespace kerngauge::test
