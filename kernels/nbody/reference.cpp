#include "kernels/nbody/reference.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>

namespace kerngauge::nbody {
namespace {

enum class Quantity : std::uint8_t { acceleration, position, velocity };

struct Place {
  Quantity quantity;
  std::size_t body, component;
};

template <class T>
Place locate(const NBody<T>& problem, std::size_t index) {
  if (index < problem.positions_at()) return {Quantity::acceleration, index / 3, index % 3};
  const bool position = index < problem.velocities_at();
  index -= position ? problem.positions_at() : problem.velocities_at();
  return {position ? Quantity::position : Quantity::velocity, index / 4, index % 4};
}

template <class T>
using Wide = std::conditional_t<sizeof(T) == 4, double, long double>;

template <class T>
std::array<Wide<T>, 4> widened(const Quad<T>& quad) {
  return {quad.x, quad.y, quad.z, quad.w};
}

template <class T>
struct Force {
  std::array<Wide<T>, 3> sum{}, sizes{};
};

template <class T>
Force<T> force_on(const Quad<T>& body, const std::vector<Quad<T>>& sources) {
  using W = Wide<T>;
  Force<T> force;
  for (const Quad<T>& source : sources) {
    const W dx = W{source.x} - body.x, dy = W{source.y} - body.y, dz = W{source.z} - body.z;
    const W square = (dx * dx) + (dy * dy) + (dz * dz) + (W{softening} * softening);
    const W pull = source.w / (square * std::sqrt(square));
    const auto add = [&](std::size_t axis, W term) {
      force.sum[axis] += term;
      force.sizes[axis] += std::abs(term);
    };
    add(0, dx * pull);
    add(1, dy * pull);
    add(2, dz * pull);
  }
  return force;
}

template <class T>
Expected expected_at(const Place& place, const State<T>& state, const Force<T>& force) {
  const Wide<T> position = widened(state.positions[place.body]).at(place.component);
  const Wide<T> velocity = widened(state.velocities[place.body]).at(place.component);
  if (place.component == 3) {  // Carried over unchanged.
    return {static_cast<double>(place.quantity == Quantity::position ? position : velocity), 0};
  }
  Wide<T> value = force.sum.at(place.component);
  Wide<T> scale = force.sizes.at(place.component);
  const auto integrate_from = [&](Wide<T> start) {
    value = start + (value * time_step);
    scale = std::abs(start) + (scale * time_step);
  };
  if (place.quantity != Quantity::acceleration) integrate_from(velocity);
  if (place.quantity == Quantity::position) integrate_from(position);
  return {static_cast<double>(value), static_cast<double>(scale)};
}

}  // namespace

template <class T>
std::vector<Expected> reference(const NBody<T>& problem, const State<T>& state,
                                std::span<const std::size_t> indices) {
  std::vector<Expected> expected;
  expected.reserve(indices.size());
  std::size_t summed_body = problem.bodies;
  Force<T> force;
  for (const std::size_t index : indices) {
    const Place place = locate(problem, index);
    if (place.body != summed_body) force = force_on(state.positions[place.body], state.positions);
    summed_body = place.body;
    expected.push_back(expected_at(place, state, force));
  }
  return expected;
}

template <class T>
std::vector<std::size_t> outputs_of(const NBody<T>& problem, std::span<const std::size_t> bodies) {
  std::vector<std::size_t> indices;
  for (const std::size_t body : bodies) {
    for (std::size_t k = 0; k < 3; ++k) indices.push_back((3 * body) + k);
    for (const std::size_t start : {problem.positions_at(), problem.velocities_at()}) {
      for (std::size_t k = 0; k < 4; ++k) indices.push_back(start + (4 * body) + k);
    }
  }
  return indices;
}

template <class T>
std::string output_name(const NBody<T>& problem, std::size_t index) {
  constexpr std::array quantities{"acceleration", "position", "velocity"};
  const Place place = locate(problem, index);
  return fmt::format("{} {} of body {}", quantities.at(static_cast<std::size_t>(place.quantity)),
                     std::string_view("xyzw").at(place.component), place.body);
}

using Indices = std::span<const std::size_t>;
template std::vector<Expected> reference(const NBody<float>&, const State<float>&, Indices);
template std::vector<Expected> reference(const NBody<double>&, const State<double>&, Indices);
template std::vector<std::size_t> outputs_of(const NBody<float>&, Indices);
template std::vector<std::size_t> outputs_of(const NBody<double>&, Indices);
template std::string output_name(const NBody<float>&, std::size_t);
template std::string output_name(const NBody<double>&, std::size_t);

}  // namespace kerngauge::nbody
