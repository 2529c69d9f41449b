// Helps with a word that was mistyped.
#pragma once

#include <string>
#include <vector>

namespace kerngauge {

/// The valid word that is fewest slips away, in any case, or one that it is the start of. Empty if
/// none is near.
std::string nearest_word(const std::string& given, const std::vector<std::string>& valid);

/// " (did you mean 'run'?)", or nothing.
std::string suggestion(const std::string& given, const std::vector<std::string>& valid);

}  // namespace kerngauge
