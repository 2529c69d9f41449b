// Lets runs that want the same hardware take turns, whoever started them.
#pragma once

#include <set>
#include <string>

namespace kerngauge {

/// Waits, with a message, for each named device, and holds its lock until this process ends.
void wait_for_hardware(const std::set<std::string>& names);

}  // namespace kerngauge
