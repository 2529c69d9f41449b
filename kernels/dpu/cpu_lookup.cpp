#include "kernels/dpu/lookup.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dpu/cpu_lookup.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

#include "kernels/dpu/lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {
namespace {

void look_up_signed(const std::int8_t* table, std::span<const std::int8_t> values,
                    std::int8_t* out) {
  using Byte = std::uint8_t;
  look_up_bytes(reinterpret_cast<const Byte*>(table), 128,
                reinterpret_cast<const Byte*>(values.data()), values.size(),
                reinterpret_cast<Byte*>(out));
}

}  // namespace
}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::dpu {

HWY_EXPORT(look_up_signed);

void look_up(std::span<const std::int8_t> table, std::span<const std::int8_t> values,
             std::int8_t* out) {
  HWY_DYNAMIC_DISPATCH(look_up_signed)(table.data(), values, out);
}

}  // namespace kerngauge::dpu
#endif
