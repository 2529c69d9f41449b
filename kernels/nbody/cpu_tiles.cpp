#include "kernels/nbody/cpu_tiles.hpp"

#include "kernels/nbody/nbody.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nbody/cpu_tiles.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::nbody::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;

constexpr bool has_32_registers = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64;
/// x86 estimates a reciprocal root to 11 bits or more, and the others to 8.
constexpr bool has_fine_estimate = HWY_TARGET <= HWY_SSSE3;

/// What `inverse_cube` leaves out, to be applied once to each sum.
template <class T>
constexpr T inverse_cube_scale = 1;
template <>
constexpr float inverse_cube_scale<float> = has_fine_estimate ? 1.5F : 1.875F;

// From an estimate y, with e = 1 - square y^2:
//   square^-1.5 = y^3 (1 + 1.5 e + 1.875 e^2 + 2.1875 e^3 + ...)
// Dividing by the last coefficient that is needed saves an instruction.
HWY_INLINE Vector<float> inverse_cube(Vector<float> square) {
  const Tag<float> tag;
  const auto root = hn::ApproximateReciprocalSqrt(square);
  const auto root_squared = root * root;
  if constexpr (has_fine_estimate) {
    return root * root_squared * hn::NegMulAdd(square, root_squared, hn::Set(tag, 5.0F / 3));
  } else {
    const auto shifted = hn::NegMulAdd(square, root_squared, hn::Set(tag, 1.4F));
    return root * root_squared * hn::MulAdd(shifted, shifted, hn::Set(tag, 28.0F / 75));
  }
}

HWY_INLINE Vector<double> inverse_cube(Vector<double> square) {
  const Tag<double> tag;
  const auto one = hn::Set(tag, 1.0);
#if HWY_TARGET <= HWY_AVX3
  const Vector<double> root{_mm512_maskz_rsqrt14_pd(0xFF, square.raw)};
  const auto root_squared = root * root;
  const auto e = hn::NegMulAdd(square, root_squared, one);
  const auto upper = hn::MulAdd(e, hn::Set(tag, 2.1875), hn::Set(tag, 1.875));
  return root * root_squared * hn::MulAdd(e, hn::MulAdd(e, upper, hn::Set(tag, 1.5)), one);
#else
  return one / (square * hn::Sqrt(square));
#endif
}

template <class T>
struct Vectors {
  Vector<T> x, y, z;
};

template <class T, template <class> class Tile>
HWY_INLINE Vectors<T> load(const Tile<T>& tile, std::size_t at) {
  const Tag<T> tag;
  return {hn::Load(tag, &tile.x[at]), hn::Load(tag, &tile.y[at]), hn::Load(tag, &tile.z[at])};
}

template <class T>
HWY_INLINE Vectors<T> broadcast(const BodyTile<T>& tile, std::size_t at) {
  const Tag<T> tag;
  return {hn::Set(tag, tile.x[at]), hn::Set(tag, tile.y[at]), hn::Set(tag, tile.z[at])};
}

template <class T>
HWY_INLINE void store(const Vectors<T>& v, ForceTile<T>& tile, std::size_t at) {
  hn::Store(v.x, Tag<T>(), &tile.x[at]);
  hn::Store(v.y, Tag<T>(), &tile.y[at]);
  hn::Store(v.z, Tag<T>(), &tile.z[at]);
}

template <class T>
HWY_INLINE Vectors<T> separation(const Vectors<T>& from, const Vectors<T>& to) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

template <class T>
HWY_INLINE Vector<T> softened_square(const Vectors<T>& d) {
  const auto softened = hn::MulAdd(d.x, d.x, hn::Set(Tag<T>(), softening_squared<T>));
  return hn::MulAdd(d.z, d.z, hn::MulAdd(d.y, d.y, softened));
}

template <class T>
HWY_INLINE Vectors<T> add_scaled(const Vectors<T>& sum, const Vectors<T>& d, Vector<T> scale) {
  return {hn::MulAdd(d.x, scale, sum.x), hn::MulAdd(d.y, scale, sum.y),
          hn::MulAdd(d.z, scale, sum.z)};
}

template <class T>
HWY_INLINE T sum_of_lanes(Vector<T> v) {
  return hn::GetLane(hn::SumOfLanes(Tag<T>(), v));
}

constexpr std::size_t held = has_32_registers ? 4 : 2;

/// On Neon, `{}` leaves a vector as it is.
template <class T>
HWY_INLINE std::array<Vectors<T>, held> zero_sums() {
  const auto zero = hn::Zero(Tag<T>());
  std::array<Vectors<T>, held> sums;
#pragma GCC unroll 4
  for (Vectors<T>& sum : sums) sum = {zero, zero, zero};
  return sums;
}

template <class T>
struct Pairs {
  std::array<Vectors<T>, held> separations;
  std::array<Vector<T>, held> inverse_cubes;
};

/// Stage by stage, so that the processor always sees several independent chains.
template <class T, class SeparationOf>
HWY_INLINE Pairs<T> pairs_from(SeparationOf separation_of) {
  Pairs<T> pairs{};
#pragma GCC unroll 4
  for (std::size_t k = 0; k < held; ++k) {
    pairs.separations[k] = separation_of(k);
    pairs.inverse_cubes[k] = softened_square(pairs.separations[k]);
  }
#pragma GCC unroll 4
  for (Vector<T>& square : pairs.inverse_cubes) square = inverse_cube(square);
  return pairs;
}

template <class T>
void pull(const BodyTile<T>& targets, std::size_t first, const BodyTile<T>& sources,
          ForceTile<T>& on_targets) {
  const Tag<T> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t end = std::min(first + strip_length, targets.count);
  for (std::size_t at = first; at < end; at += held * lanes) {
    auto sums = zero_sums<T>();
    for (std::size_t j = 0; j < sources.count; ++j) {
      const Vectors<T> source = broadcast(sources, j);
      const auto mass = hn::Set(tag, sources.mass[j]);
      const auto [d, cubes] = pairs_from<T>([&](std::size_t k) HWY_ATTR {
        return separation(load(targets, at + (k * lanes)), source);
      });
#pragma GCC unroll 4
      for (std::size_t k = 0; k < held; ++k) sums[k] = add_scaled(sums[k], d[k], mass * cubes[k]);
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < held; ++k) {
      const std::size_t place = at + (k * lanes);
      store(add_scaled(load(on_targets, place), sums[k], hn::Set(tag, inverse_cube_scale<T>)),
            on_targets, place);
    }
  }
}

template <class T>
void pull_both(const BodyTile<T>& rows, const BodyTile<T>& columns, ForceTile<T>& on_rows,
               ForceTile<T>& on_columns) {
  const Tag<T> tag;
  for (std::size_t i = 0; i < rows.count; i += held) {
    auto sums = zero_sums<T>();
    std::array<T, held> reactions{};
    for (std::size_t k = 0; k < held; ++k) reactions[k] = -inverse_cube_scale<T> * rows.mass[i + k];
    for (std::size_t j = 0; j < columns.count; j += hn::Lanes(tag)) {
      const Vectors<T> column = load(columns, j);
      const auto mass = hn::Load(tag, &columns.mass[j]);
      Vectors<T> on_column = load(on_columns, j);
      const auto [d, cubes] = pairs_from<T>(
          [&](std::size_t k) HWY_ATTR { return separation(broadcast(rows, i + k), column); });
#pragma GCC unroll 4
      for (std::size_t k = 0; k < held; ++k) {
        sums[k] = add_scaled(sums[k], d[k], cubes[k] * mass);
        on_column = add_scaled(on_column, d[k], cubes[k] * hn::Set(tag, reactions[k]));
      }
      store(on_column, on_columns, j);
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < held; ++k) {
      on_rows.x[i + k] += inverse_cube_scale<T> * sum_of_lanes<T>(sums[k].x);
      on_rows.y[i + k] += inverse_cube_scale<T> * sum_of_lanes<T>(sums[k].y);
      on_rows.z[i + k] += inverse_cube_scale<T> * sum_of_lanes<T>(sums[k].z);
    }
  }
}

// Highway dispatches to plain functions, and not to templates.
AllTileKernels all_kernels() {
  const char* const name = hwy::TargetName(HWY_TARGET);
  return {{name, pull<float>, pull_both<float>}, {name, pull<double>, pull_both<double>}};
}

}  // namespace
}  // namespace kerngauge::nbody::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::nbody {

HWY_EXPORT(all_kernels);

AllTileKernels tile_kernels() { return HWY_DYNAMIC_DISPATCH(all_kernels)(); }

}  // namespace kerngauge::nbody
#endif
