// The initial state: seeded, or from a tipsy snapshot. A snapshot has either byte order, a header
// of 32 or 28 bytes, and single-precision records of gas, dark and star particles. Its faults are
// UsageErrors.
#pragma once

#include <filesystem>

#include "kernels/nbody/nbody.hpp"

namespace kerngauge::nbody {

/// The number of bodies. It checks the whole file, and holds none of it in memory.
std::size_t inspect_tipsy(const std::filesystem::path& path);

/// All particles, in the file's order. Their own softening lengths are not used.
template <class T>
State<T> read_tipsy(const std::filesystem::path& path);

/// A spinning shell, of the CUDA sample's size and speed for that many bodies. Masses lie between
/// 0.5 and 1.5, since unit masses would hide a kernel that takes the wrong body's mass.
template <class T>
State<T> shell(const NBody<T>& problem);

}  // namespace kerngauge::nbody
