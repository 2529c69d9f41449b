// Lets runs that want the same hardware take turns, whoever started them.
#pragma once

#include <set>
#include <string>

namespace kerngauge {

/// Waits for each, with a message, and holds them until this process ends, however it does.
void wait_for_hardware(const std::set<std::string>& names);

}  // namespace kerngauge
