#include "tests/helpers/devices.hpp"

#include "support/pattern.hpp"

namespace kerngauge::test {
namespace {

struct KnownVariants {
  const char *workload, *backend;
  Words names;
  const char* module = "cpu";  ///< Beside their back end's.
};

// A test names those that take only some types or shapes, such as softmax's peers.
const std::vector<KnownVariants> known_variants{
    {"nbody", "cpu", {"scalar", "tiled", "symmetric"}},
    {"nbody", "opencl", {"classic", "tiled"}},
    {"nbody", "cuda", {"classic", "tiled", "symmetric"}},
    {"multiply", "cpu", {"tuned", "fused"}},
    {"multiply", "cpu", {"mat"}, "opencv"},
    {"multiply", "opencl", {"tuned", "fused"}},
    {"multiply", "opencl", {"umat_mul", "umat_multiply"}, "umat"},
    {"multiply", "cuda", {"tuned", "fused"}},
    {"mean3d", "cpu", {"convolve", "separable", "tuned"}},
    {"mean3d", "opencl", {"convolve", "separable", "tuned"}},
    {"mean3d", "cuda", {"convolve", "separable", "tuned"}},
    {"softmax", "cpu", {"c", "tuned"}},
    {"softmax", "opencl", {"tuned"}},
    {"softmax", "cuda", {"tuned"}},
    {"peak", "cpu", {"tuned"}},
    {"peak", "opencl", {"tuned"}},
    {"peak", "cuda", {"tuned"}}};

/// The word after --device, or else the processor, which every selection then has.
std::string device_of(const std::string& selection) {
  std::istringstream words(selection);
  for (std::string word; words >> word;) {
    if (word == "--device" && words >> word) return word;
  }
  return "cpu";
}

}  // namespace

void expect_verified(const std::string& selection, const std::string& environment,
                     const Words& further) {
  const Outcome outcome = kerngauge("verify " + selection, environment);
  ASSERT_EQ(outcome.status, 0) << environment << outcome;
  const Pattern selected(selection.substr(0, selection.find(' ')));
  const std::string device = device_of(selection);
  Words expected = further;
  for (const auto& [workload, backend, names, module] : known_variants) {
    if (!device.starts_with(backend) || !has_module(module)) continue;
    for (const std::string& name : names) {
      if (selected(fmt::format("{}/{}/", workload, name)))
        expected.push_back(fmt::format("{}/{}", workload, name));
    }
  }
  EXPECT_FALSE(expected.empty()) << selection;
  for (const std::string& variant : expected) {
    const Pattern passed(fmt::format("^{}/{}/\\S+ +ok ", variant, device));
    EXPECT_TRUE(std::ranges::any_of(outcome.lines(), passed))
        << variant << " did not run: " << selection;
  }
}

}  // namespace kerngauge::test
