// The limits on what kerngauge accepts. docs/limits.md gives them to users.
#pragma once

#include <cstddef>

namespace kerngauge {

inline constexpr std::size_t most_file_bytes = std::size_t{256} << 20U;
inline constexpr std::size_t deepest_nesting = 64;  ///< Values are read and written by recursion.
inline constexpr std::size_t most_cases = 100'000;  ///< In a selection, or in one file.
inline constexpr std::size_t most_name_bytes = 4096;
inline constexpr std::size_t most_runs = 10'000;  ///< In one folder.
inline constexpr std::size_t most_rules = 1000;
inline constexpr unsigned most_shards = 10'000;

}  // namespace kerngauge
