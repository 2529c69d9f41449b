// A function of one byte, applied to many by its table.
#pragma once

#include <cstdint>
#include <span>

namespace kerngauge::dpu {

/// The table has what -128 to 127 become. It is in the `cpu` module.
void look_up(std::span<const std::int8_t> table, std::span<const std::int8_t> values,
             std::int8_t* out);

}  // namespace kerngauge::dpu
