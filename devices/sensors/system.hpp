// The operating system's settings that bear on timings.
#pragma once

#include "devices/sensors/sensor.hpp"

namespace kerngauge {

/// os, kernel, governor, boost, smt, hugepages, cpu_quota and virtual_machine, where they are
/// known.
Facts system_facts();

}  // namespace kerngauge
