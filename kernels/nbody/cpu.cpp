// n-body on the processor: how the work is cut up and shared among threads.
#include <cmath>
#include <mutex>

#include "devices/cpu/queue.hpp"
#include "kernels/nbody/cpu_tiles.hpp"
#include "kernels/nbody/nbody.hpp"

namespace kerngauge::nbody {
namespace {

template <class T>
void advance(const Job<NBody<T>>& job, std::size_t body, T ax, T ay, T az) {
  constexpr auto dt = static_cast<T>(time_step);
  const Quad<T> old_v = job.input.velocities[body];
  const Quad<T> old_p = job.input.positions[body];
  const Quad<T> v{old_v.x + (ax * dt), old_v.y + (ay * dt), old_v.z + (az * dt), old_v.w};
  const Quad<T> p{old_p.x + (v.x * dt), old_p.y + (v.y * dt), old_p.z + (v.z * dt), old_p.w};
  std::ranges::copy(std::array{ax, ay, az}, &job.problem.accelerations(job.output)[3 * body]);
  std::memcpy(&job.problem.positions(job.output)[4 * body], &p, sizeof p);
  std::memcpy(&job.problem.velocities(job.output)[4 * body], &v, sizeof v);
}

template <class T>
Steps scalar(Job<NBody<T>> job, cpu::Queue& /*queue*/) {
  const auto update = [job](std::size_t body) {
    const Quad<T> own = job.input.positions[body];
    const std::span<const Quad<T>> sources = job.input.positions;
    T ax = 0, ay = 0, az = 0;
    for (std::size_t base = 0; base < sources.size(); base += tile_length) {
      T sum_x = 0, sum_y = 0, sum_z = 0;  // One long sum would lose too much in fp32.
      for (const Quad<T>& source :
           sources.subspan(base, std::min(tile_length, sources.size() - base))) {
        const T dx = source.x - own.x, dy = source.y - own.y, dz = source.z - own.z;
        const T square = (dx * dx) + (dy * dy) + (dz * dz) + softening_squared<T>;
        const T scale = source.w / (square * std::sqrt(square));
        sum_x += dx * scale;
        sum_y += dy * scale;
        sum_z += dz * scale;
      }
      ax += sum_x;
      ay += sum_y;
      az += sum_z;
    }
    advance(job, body, ax, ay, az);
  };
  return {.launch = [=] { cpu::Queue::for_each(job.problem.bodies, update); }};
}

/// The bodies and their forces as tiles. Packing them is part of each step.
template <class T>
class Tiles {
 public:
  explicit Tiles(const Job<NBody<T>>& job)
      : job_(job),
        kernels_(std::get<TileKernels<T>>(tile_kernels())),
        bodies_(divide_up(job.problem.bodies, tile_length)),
        forces_(bodies_.size()),
        locks_(bodies_.size()) {}

  [[nodiscard]] const char* instruction_set() const { return kernels_.instruction_set; }

  void step_tiled() {
    pack();
    cpu::Queue::for_each(divide_up(job_.problem.bodies, strip_length), [&](std::size_t strip) {
      const std::size_t tile = strip * strip_length / tile_length;
      const std::size_t first = strip * strip_length % tile_length;
      for (const BodyTile<T>& sources : bodies_) {
        kernels_.pull(bodies_[tile], first, sources, forces_[tile]);
      }
      integrate(tile, first, strip_length);
    });
  }

  /// Each tile meets itself and the half of the others that follow it, counting round the end.
  void step_symmetric() {
    pack();
    const std::size_t tiles = bodies_.size();
    cpu::Queue::for_each(tiles * (tiles + 1) / 2, [&](std::size_t pair) {
      const std::size_t row = pair % tiles;
      meet(row, (row + (pair / tiles)) % tiles);
    });
    cpu::Queue::for_each(tiles, [&](std::size_t tile) { integrate(tile, 0, tile_length); });
  }

 private:
  void pack() {
    cpu::Queue::for_each(bodies_.size(), [&](std::size_t index) {
      BodyTile<T>& tile = bodies_[index];
      tile.count = std::min(tile_length, job_.problem.bodies - (index * tile_length));
      for (std::size_t k = 0; k < tile.count; ++k) {
        const Quad<T>& body = job_.input.positions[(index * tile_length) + k];
        tile.x[k] = body.x;
        tile.y[k] = body.y;
        tile.z[k] = body.z;
        tile.mass[k] = body.w;
      }
      forces_[index] = {};
    });
  }

  /// Sums on the stack and adds under a lock, so that memory does not grow with the threads.
  void meet(std::size_t row, std::size_t column) {
    auto [on_row, on_column] = std::array<ForceTile<T>, 2>{};
    if (row == column) {
      for (std::size_t first = 0; first < tile_length; first += strip_length) {
        kernels_.pull(bodies_[row], first, bodies_[row], on_row);
      }
    } else {
      kernels_.pull_both(bodies_[row], bodies_[column], on_row, on_column);
      add(column, on_column);
    }
    add(row, on_row);
  }

  void add(std::size_t tile, const ForceTile<T>& part) {
    const std::scoped_lock lock(locks_[tile]);
    ForceTile<T>& total = forces_[tile];
    for (std::size_t k = 0; k < tile_length; ++k) {
      total.x[k] += part.x[k];
      total.y[k] += part.y[k];
      total.z[k] += part.z[k];
    }
  }

  void integrate(std::size_t tile, std::size_t first, std::size_t length) {
    const ForceTile<T>& force = forces_[tile];
    for (std::size_t k = first; k < std::min(first + length, bodies_[tile].count); ++k) {
      advance(job_, (tile * tile_length) + k, force.x[k], force.y[k], force.z[k]);
    }
  }

  Job<NBody<T>> job_;
  TileKernels<T> kernels_;
  std::vector<BodyTile<T>> bodies_;
  std::vector<ForceTile<T>> forces_;
  std::vector<std::mutex> locks_;
};

template <class T>
Steps tiled(Job<NBody<T>> job, cpu::Queue& /*queue*/) {
  const auto tiles = std::make_shared<Tiles<T>>(job);
  return {.launch = [=] { tiles->step_tiled(); }, .notes = {{"simd", tiles->instruction_set()}}};
}

template <class T>
Steps symmetric(Job<NBody<T>> job, cpu::Queue& /*queue*/) {
  const auto tiles = std::make_shared<Tiles<T>>(job);
  return {.launch = [=] { tiles->step_symmetric(); },
          .notes = {{"simd", tiles->instruction_set()}, {"caveat", symmetric_caveat}}};
}

template <class T>
Steps simulate(Job<Simulation<T>> job, cpu::Queue& queue) {
  const NBody<T> step = job.problem.step;
  const auto state = std::make_shared<State<T>>(job.input);
  return {.upload =
              [=] {
                std::ranges::copy(job.input.positions, state->positions.begin());
                std::ranges::copy(job.input.velocities, state->velocities.begin());
              },
          .launch =
              [=, launch = tiled<T>({step, *state, job.output}, queue).launch] {
                launch();
                const std::size_t bytes = step.bodies * sizeof(Quad<T>);
                std::memcpy(state->positions.data(), step.positions(job.output).data(), bytes);
                std::memcpy(state->velocities.data(), step.velocities(job.output).data(), bytes);
              }};
}

const bool added = add_variant("scalar", scalar<float>, scalar<double>) &&
                   add_variant("tiled", tiled<float>, tiled<double>) &&
                   add_variant("symmetric", symmetric<float>, symmetric<double>) &&
                   add_variant("tiled", simulate<float>, simulate<double>);

}  // namespace
}  // namespace kerngauge::nbody
