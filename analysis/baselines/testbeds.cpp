#include "analysis/baselines/testbeds.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "analysis/gate/ledger.hpp"
#include "analysis/results/context.hpp"
#include "analysis/results/reader.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;

/// Turns "Intel(R) Xeon(R) Gold 6338 CPU @ 2.00GHz" into "intel-xeon-gold-6338".
std::string slug(std::string text) {
  static const std::set<std::string> filler{"r", "tm", "cpu", "processor"};
  text = lower_case(text.substr(0, text.find('@')));
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::vector<std::string> words = tokens(text, " ");
  std::erase_if(words, [](const std::string& word) { return filler.contains(word); });
  return fmt::format("{}", fmt::join(words, "-"));
}

/// How well a testbed suits a run.
struct Fit {
  bool has_hardware = false;
  std::size_t cases = 0;      ///< How many of the run's cases the testbed has.
  bool is_same_kind = false;  ///< Whether its runs would have given it the run's default name.
  std::string fault;          ///< Why none of its runs could be read.
};

/// A damaged file is passed over: it is for whoever takes this testbed to complain of it.
Fit fit_of(const fs::path& testbed, const RunResult& run, Purpose purpose) {
  std::set<std::string> devices;
  for (const CaseResult& each : run.cases) devices.insert(each.id.device);
  Fit fit;
  std::unordered_set<std::string> names;
  std::optional<std::time_t> newest;
  for (const fs::path& file : run_files_in(testbed)) {
    try {
      RunResult old = parse_run(read_file(file), file);
      for (CaseResult& each : old.cases) names.insert(std::move(each.name));
      fit.is_same_kind =
          fit.is_same_kind || default_testbed(old.context) == default_testbed(run.context);
      if (old.moment < newest) continue;
      newest = old.moment;
      const bool has_what_is_needed =
          old.context.only_counts == run.context.only_counts ||
          (purpose == Purpose::judge && run.context.only_counts && has_counts(old.context.metrics));
      fit.has_hardware = has_what_is_needed && same_hardware(old.context, run.context, devices);
    } catch (const UsageError& fault) {
      fit.fault = fault.what();
    }
  }
  if (newest) fit.fault.clear();
  for (const CaseResult& each : run.cases) fit.cases += names.count(each.name);
  return fit;
}

bool is_readable(const fs::path& folder) { return access(folder.c_str(), R_OK | X_OK) == 0; }

/// Whether `baseline save` has written into the folder.
bool is_testbed(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / ledger_file, unreadable) ||
         (is_readable(folder) && std::ranges::any_of(run_files_in(folder), number_of));
}

}  // namespace

std::string default_testbed(const RunContext& context) {
  if (const Json& counting = context.json[counting_key]; context.only_counts)
    return slug(fmt::format("counts {} {}", counting["features"].text(), counting["libc"].text()));
  const RecordedDevice& processor = context.device("cpu");
  if (processor.name.empty() && context.json["num_cpus"].is_null() &&
      !context.json["suite"].is_null())
    return slug("history " + context.json["suite"].text());
  const std::string model = slug(processor.model + context.json[machine_key]["processor"].text());
  const std::string cores =
      slug(processor.cores.empty() ? context.json["num_cpus"].compact() : processor.cores);
  std::vector<std::string> parts{fmt::format("{}-{}c", model.empty() ? "cpu" : model, cores)};
  for (const RecordedDevice& device : context.devices) {
    const std::string name = slug(device.model);
    if (device.is_gpu && std::ranges::count(parts, name) == 0) parts.push_back(name);
  }
  return fmt::format("{}", fmt::join(parts, "_"));
}

void require_testbed_name(const std::string& name) {
  if (name.empty() || Pattern(R"(^\w[\w.+-]*$)")(name)) return;
  throw UsageError(
      fmt::format("a testbed's name has only letters, digits and _ . + -, unlike '{}'", name));
}

std::string saved_file_name(RunNumber number, const RunContext& context) {
  const std::string date = context.date.substr(0, 10), commit = context.commit.substr(0, 7);
  return fmt::format("{:04}-{}{}.json", number,
                     Pattern(R"(^\d{4}-\d\d-\d\d$)")(date) ? date : "0000-00-00",
                     Pattern(R"(^\w+$)")(commit) ? "-" + commit : "");
}

std::vector<fs::path> testbeds_in(const fs::path& root) {
  std::vector<fs::path> found;
  std::error_code error;
  const fs::directory_iterator entries(root, error);
  if (error && error != std::errc::no_such_file_or_directory)
    throw UsageError(fmt::format("cannot read {}: {}", root.string(), error.message()));
  for (const fs::directory_entry& each : entries) {
    const fs::path& folder = each.path();
    if (folder.filename() == "published" || !each.is_directory(error)) continue;
    if (!is_readable(folder) || is_testbed(folder) || !run_files_in(folder).empty())
      found.push_back(folder);
  }
  std::ranges::sort(found);
  return found;
}

FoundTestbed find_testbed(const fs::path& root, const RunResult& run, Purpose purpose) {
  const fs::path own = root / default_testbed(run.context);
  FoundTestbed found;
  std::optional<std::pair<std::size_t, bool>> best;
  fs::path closed;
  for (const fs::path& testbed : testbeds_in(root)) {
    if (!is_readable(testbed) && testbed != own) {
      closed = testbed;
      continue;
    }
    const Fit fit = fit_of(testbed, run, purpose);
    if (!fit.fault.empty()) {
      if (testbed == own) throw UsageError(fit.fault);
      found.doubt =
          fmt::format("{} may be this machine's testbed, but {}", testbed.string(), fit.fault);
    }
    if (testbed == own) found.namesake = own;
    // The machine's own testbed is the baseline even if every case has changed, so that the old
    // cases count as missing.
    const std::pair score{fit.cases, testbed == own};
    if (fit.has_hardware && (fit.cases > 0 || fit.is_same_kind) && score > best) {
      found.folder = testbed;
      best = score;
    }
  }
  if (best) return {found.folder};
  if (!closed.empty())
    throw UsageError(closed.string() + " cannot be read, and may be this machine's testbed");
  return found;
}

fs::path new_testbed(const fs::path& root, const RunContext& context) {
  const std::string name = default_testbed(context);
  fs::path folder = root / name;
  for (int number = 2; !run_files_in(folder).empty(); ++number)
    folder = root / fmt::format("{}-{}", name, number);
  return folder;
}

fs::path policy_of(const fs::path& base, const fs::path& root) {
  std::error_code absent;
  const bool is_file = fs::is_regular_file(base, absent);
  const fs::path folder = is_file ? (base / "..").lexically_normal() : base;
  if (is_file && !is_testbed(folder)) return {};
  const auto has_policy = [&](const fs::path& place) {
    return fs::exists(fs::symlink_status(place / "policy.json", absent));
  };
  if (has_policy(folder)) return (folder / "policy.json").lexically_normal();
  const fs::path parent = (folder / "..").lexically_normal();
  const bool is_among_baselines = is_same_file(parent, root) || is_testbed(folder) ||
                                  fs::weakly_canonical(parent, absent).filename() == "baselines";
  return is_among_baselines && has_policy(parent) ? (parent / "policy.json").lexically_normal()
                                                  : fs::path();
}

}  // namespace kerngauge
