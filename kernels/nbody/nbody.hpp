// One step of direct-sum gravity, with G = 1:
//   a_i = sum over all j of m_j d / (|d|^2 + eps^2)^1.5, where d = x_j - x_i
//   v_i = v_i + a_i dt, then x_i = x_i + v_i dt
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace kerngauge::nbody {

inline constexpr double softening = 0.1;
inline constexpr double time_step = 0.016;
template <class T>
inline constexpr T softening_squared = static_cast<T>(softening * softening);

/// The CUDA sample's convention. It is a unit for comparison, not a count of instructions.
template <class T>
inline constexpr int flops_per_interaction = sizeof(T) == 4 ? 20 : 30;

/// A position with the mass in `w`, or a velocity with 0 there.
template <class T>
struct alignas(16) Quad {
  T x, y, z, w;
};

template <class T>
struct State {
  std::vector<Quad<T>> positions, velocities;
};

template <class T>
struct NBody {
  using Input = State<T>;
  using Output = T;
  std::size_t bodies;

  // The output is the accelerations (N x 3), then the new positions and velocities (N x 4 each).
  [[nodiscard]] std::size_t positions_at() const { return 3 * bodies; }
  [[nodiscard]] std::size_t velocities_at() const { return 7 * bodies; }
  [[nodiscard]] std::size_t outputs() const { return 11 * bodies; }

  [[nodiscard]] std::span<T> accelerations(std::span<T> output) const {
    return output.first(positions_at());
  }
  [[nodiscard]] std::span<T> positions(std::span<T> output) const {
    return output.subspan(positions_at(), 4 * bodies);
  }
  [[nodiscard]] std::span<T> velocities(std::span<T> output) const {
    return output.subspan(velocities_at(), 4 * bodies);
  }
};

/// Steps that follow on from each other, for `kerngauge nbody`. Each launch is one step.
template <class T>
struct Simulation {
  using Input = State<T>;
  using Output = T;
  NBody<T> step;
  std::vector<int> devices;  ///< A CUDA device for each partition of the bodies.
  bool host_memory = false;
  unsigned block_size = 0;  ///< 0 leaves it to the kernel.
};

/// How many sets of partial sums a variant may keep, to share the sources among work-groups.
constexpr std::size_t most_partial_sums(std::size_t bodies) {
  return std::clamp<std::size_t>((std::size_t{1} << 23U) / bodies, 1, 64);
}

/// GPU kernels count bodies in 32 bits.
inline constexpr std::size_t most_bodies = std::size_t{1} << 30U;

/// The note that every `symmetric` variant carries.
inline constexpr const char* symmetric_caveat =
    "computes each pair once; its rate counts both interactions, and its share of the peak only "
    "the operations made";

}  // namespace kerngauge::nbody
