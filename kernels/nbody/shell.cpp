#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "devices/random.hpp"
#include "kernels/nbody/inputs.hpp"

namespace kerngauge::nbody {
namespace {

constexpr std::uint64_t seed = 0x6E626F6479;

struct Scales {
  std::size_t up_to;
  double size, speed;
};
constexpr std::array scales{Scales{1024, 1.52, 2},
                            Scales{2048, 1.56, 2.64},
                            Scales{4096, 1.68, 2.98},
                            Scales{8192, 1.98, 2.9},
                            Scales{16384, 1.54, 8},
                            Scales{32768, 1.44, 11},
                            Scales{std::numeric_limits<std::size_t>::max(), 1.54, 8}};

}  // namespace

template <class T>
State<T> shell(const NBody<T>& problem) {
  const Scales& scale = *std::ranges::lower_bound(scales, problem.bodies, {}, &Scales::up_to);
  std::uint64_t draws = 0;
  const auto draw = [&](double low, double high) {
    return random_between(low, high, seed, draws++);
  };
  const auto radius = [&] { return draw(2.5 * scale.size, 4 * scale.size); };
  State<T> state;
  state.positions.reserve(problem.bodies);
  state.velocities.reserve(problem.bodies);
  for (std::size_t body = 0; body < problem.bodies; ++body) {
    const double height = draw(-1, 1);
    const double angle = draw(0, 2 * std::numbers::pi);
    const double ring = std::sqrt(1 - (height * height));
    const double x = ring * std::cos(angle) * radius();
    const double y = ring * std::sin(angle) * radius();
    const double z = height * radius();
    const double spin = scale.size * scale.speed;
    state.positions.push_back({T(x), T(y), T(z), T(draw(0.5, 1.5))});
    state.velocities.push_back({T(y * spin), T(-x * spin), 0, 0});
  }
  return state;
}

template State<float> shell(const NBody<float>&);
template State<double> shell(const NBody<double>&);

}  // namespace kerngauge::nbody
