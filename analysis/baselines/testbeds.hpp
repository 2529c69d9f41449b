// Names and finds testbeds: the folders under baselines/, each with the runs of one kind of
// machine.
#pragma once

#include <filesystem>

#include "analysis/gate/ledger.hpp"

namespace kerngauge {

/// A testbed name from the hardware in a result's `context`: "amd-epyc-2c_nvidia-h100".
std::string default_testbed(const RunContext& context);

/// Throws UsageError unless the name is empty or fit for a folder.
void require_testbed_name(const std::string& name);

/// The name of a run's file in a testbed, such as "0007-2026-01-31-3f2a91c.json".
std::string saved_file_name(RunNumber number, const RunContext& context);

/// The folders under `root` that hold runs, or cannot be looked into, by name.
std::vector<std::filesystem::path> testbeds_in(const std::filesystem::path& root);

struct FoundTestbed {
  std::filesystem::path folder;    ///< Empty if this hardware has no testbed.
  std::filesystem::path namesake;  ///< If so, a testbed with its default name but other hardware.
  /// Why a testbed that may be this machine's could not be read. Empty if `folder` was found.
  std::string doubt;
};

/// A run is saved only with runs of its own kind, timed or only counted. It can be judged by
/// others.
enum class Purpose : std::uint8_t { judge, save };

/// The testbed with the run's hardware that has most of its cases; of equals, the one with the
/// default name. The run needs no times. Damage in another machine's testbed does not matter.
FoundTestbed find_testbed(const std::filesystem::path& root, const RunResult& run,
                          Purpose purpose = Purpose::judge);

/// A new testbed's folder: the default name, with a number after it if other hardware has that.
std::filesystem::path new_testbed(const std::filesystem::path& root, const RunContext& context);

/// The policy that belongs to a base: its folder's policy.json, or the one beside a testbed. `root`
/// is where the testbeds are said to be. Empty if there is none.
std::filesystem::path policy_of(const std::filesystem::path& base,
                                const std::filesystem::path& root);

}  // namespace kerngauge
