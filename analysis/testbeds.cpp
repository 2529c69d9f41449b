// Naming and finding the folders under baselines/.
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>

#include "analysis/baselines.hpp"
#include "analysis/table.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;

/// "intel-xeon-gold-6338" of "Intel(R) Xeon(R) Gold 6338 CPU @ 2.00GHz".
std::string slug(std::string text) {
  static const std::set<std::string> filler{"r", "tm", "cpu", "processor"};
  text = lower_case(text.substr(0, text.find('@')));
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::istringstream stream(text);
  std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  std::erase_if(words, [](const std::string& word) { return filler.contains(word); });
  return fmt::format("{}", fmt::join(words, "-"));
}

}  // namespace

std::string default_testbed(const Json& context) {
  const Json& processor = device_named(context, "cpu");
  const std::string model = slug(processor["model"].text());
  const std::string cores = slug(processor["facts"]["cores"].get_or(context["num_cpus"].compact()));
  std::vector<std::string> parts{fmt::format("{}-{}c", model.empty() ? "cpu" : model, cores)};
  for (const Json& device : context["kerngauge"]["devices"].elements()) {
    const std::string name = slug(device["model"].text());
    if (device["kind"].text() == "gpu" && std::ranges::count(parts, name) == 0)
      parts.push_back(name);
  }
  return fmt::format("{}", fmt::join(parts, "_"));
}

std::vector<fs::path> testbeds_in(const fs::path& root) {
  std::vector<fs::path> found;
  std::error_code absent;
  for (const fs::path& folder : fs::directory_iterator(root, absent)) {
    if (folder.filename() != "published" && !run_files_in(folder).empty()) found.push_back(folder);
  }
  std::ranges::sort(found);
  return found;
}

fs::path find_testbed(const fs::path& root, const Json& context,
                      const std::set<std::string>& case_names) {
  fs::path best;
  std::pair<std::size_t, bool> best_score{0, true};
  for (const fs::path& testbed : testbeds_in(root)) {
    const StoredRun newest = read_runs(testbed).back();
    std::set<std::string> devices;
    std::size_t covered = 0;
    for (const StoredCase& each : newest.cases) {
      if (!case_names.contains(each.name)) continue;
      devices.insert(each.device);
      ++covered;
    }
    const std::pair score{covered, testbed.filename() == default_testbed(context)};
    if (score > best_score && same_hardware(newest.context, context, devices)) {
      best = testbed;
      best_score = score;
    }
  }
  // Its own testbed is the baseline even if every case has changed, so that they count as missing.
  const fs::path own = root / default_testbed(context);
  return best.empty() && !run_files_in(own).empty() ? own : best;
}

fs::path policy_of(const fs::path& testbed) {
  for (const fs::path& folder : {testbed, (testbed / "..").lexically_normal()}) {
    const bool is_ours =
        folder == testbed || fs::weakly_canonical(folder).filename() == "baselines";
    if (is_ours && fs::is_directory(testbed) && fs::exists(folder / "policy.json"))
      return folder / "policy.json";
  }
  return {};
}

}  // namespace kerngauge
