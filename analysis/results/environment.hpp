// What differs between the places where two runs were made.
#pragma once

#include <set>
#include <span>

#include "support/json.hpp"

namespace kerngauge {

/// In the `context` of both files that `ab` writes, with one value. Their repetitions are pairs.
inline constexpr const char* interleaved_key = "interleaved";
/// In those files too: why `ab` did not get as far as a pass needs, if it did not.
inline constexpr const char* unfinished_key = "unfinished";
/// And a digest of the side's program, for `accept` rules where it names no commit.
inline constexpr const char* program_digest_key = "program_digest";

struct Difference {
  std::string field, base, newer;
  bool is_hardware = false;
  bool is_software = false;  ///< The build, a library or a driver. What is neither is a setting.

  bool operator==(const Difference&) const = default;
};

struct Fact {
  std::string field, value;
  bool is_hardware = false, is_software = false;
};

/// All that a `context` records of the machine and the build. Only the named devices count.
std::vector<Fact> environment_of(const Json& context, const std::set<std::string>& devices);
/// The names of all its devices.
std::set<std::string> devices_in(const Json& context);

/// Null if the `context` has no such device.
const Json& device_named(const Json& context, const std::string& name);

/// From a `commit` label, kerngauge's own build, or --benchmark_context=commit=... Else empty.
std::string commit_of(const Json& context);

/// Takes two `context`s. Of kerngauge's devices, only those named count. A field that one side
/// does not record is no difference.
std::vector<Difference> differences(const Json& base, const Json& newer,
                                    const std::set<std::string>& devices);

/// So many nodes must have the same hardware, for each to be held against the others.
inline constexpr std::size_t fewest_alike = 3;

/// For each `context`, where it departs from most of those that have its hardware; or, if those are
/// too few, from the most common hardware. Their value is the base.
std::vector<std::vector<Difference>> departures(std::span<const Json* const> contexts);

/// One text for all that counts as hardware.
std::string hardware_of(const Json& context, const std::set<std::string>& devices);
bool same_hardware(const Json& base, const Json& newer, const std::set<std::string>& devices);

}  // namespace kerngauge
