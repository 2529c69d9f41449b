// The fastest tiling depends on the radii and on how the volume divides among the multiprocessors.
// Timing candidates would make a case differ from run to run, so a model chooses. Its figures were
// fitted to thousands of tilings on an H100, and only their proportions matter.
#include "kernels/mean3d/gpu_tiling.hpp"

#include <array>
#include <cmath>

namespace kerngauge::mean3d {
namespace {

constexpr int warp = 32, most_registers = 255;
/// Of device memory, for a multiprocessor.
constexpr double bytes_a_cycle = 12.3;

constexpr int up_to_multiple(int value, int step) { return over(value, step) * step; }

/// The size of the fewest equal parts that are no larger than `most`.
constexpr int even_part(int extent, int most, int step) {
  return up_to_multiple(over(extent, over(extent, most)), step);
}

/// How many fit a multiprocessor's registers. Each quarter of it holds whole warps.
int blocks_at_once(int threads, int registers) {
  const int warps = 4 * (512 / up_to_multiple(std::min(registers, most_registers), 8));
  return std::min(warps * warp, 1536) / threads;
}

/// Of a thread, if so many blocks are to fit.
int register_limit(const Tiling& tiling) {
  return std::min(512 / over(tiling.threads * tiling.blocks, 4 * warp) / 8 * 8, most_registers);
}

/// The work of a tiling whose piece is still to be chosen.
struct March {
  double tiles;
  int length, overlap;   ///< Of the axis, and the terms before a piece's first output.
  double instructions;   ///< That the warps of a block issue in a step.
  double latency;        ///< The cycles of a step that other blocks do not lengthen.
  double read, written;  ///< The bytes of device memory at one place on the axis.
  /// Over so long a piece, tiles drift so far apart that each reads as much again: they no longer
  /// find their neighbours' voxels in the cache.
  double drifting = 1e9;
  double drift_in_one_wave = 0;  ///< Blocks that start together stay closer.
  /// In steps: what a step before a piece's first output costs, and starting the piece.
  double warming = 0.7, starting = 0;
  int first_overlap = overlap;  ///< That of the first piece.
};

/// What makes memory slower for tiles than for a copy, each as a share of that copy's time.
struct MemoryCosts {
  double plain;
  double cut, cut_in_a_line;  ///< Over the bytes of a tile's row, where that is not the volume's.
  double half_sectors;        ///< That a thread stores.
  double waiting;             ///< For the square of the 64 KiB that have been asked for.
  double drifting, drift_in_one_wave;
};
constexpr MemoryCosts of_a_box{0.69, 19, 37, 0.3, 0.17, 380, 0},
    of_an_ellipsoid{1, 9, 14, 0.13, 0.1, 190, 0.5};

double cycles(const March& march, const Tiling& tiling, const Gpu& gpu) {
  const int pieces = over(march.length, tiling.piece);
  const double blocks = march.tiles * pieces, at_once = 1.0 * gpu.multiprocessors * tiling.blocks;
  const double steps =
      over(tiling.piece, tiling.step) + march.starting +
      (march.warming * over(pieces > 1 ? march.overlap : march.first_overlap, tiling.step));
  const double in_one_wave = tiling.blocks > 1 ? march.drift_in_one_wave : 0;
  const double drift = (blocks > at_once ? 1 : in_one_wave) * tiling.piece / march.drifting;
  const double bytes =
      (march.written * march.length) +
      (march.read * (march.length + (march.overlap * (pieces - 1.0))) * (1 + drift));
  const auto wave = [&](double count) {
    const double step =
        (std::ceil(count / gpu.multiprocessors) * march.instructions / 4) + march.latency;
    const double memory = bytes * count / blocks / (bytes_a_cycle * gpu.multiprocessors);
    return count > 0 ? std::cbrt(std::pow(steps * step, 3) + std::pow(memory, 3)) : 0;
  };
  return (std::floor(blocks / at_once) * wave(at_once)) + wave(std::fmod(blocks, at_once));
}

class Fastest {
 public:
  explicit Fastest(const Gpu& gpu) : gpu_(gpu) {}

  /// With the pieces that just fill each count of waves.
  void consider(Tiling tiling, const March& march) {
    if (tiling.blocks < 1 || tiling.threads > gpu_.largest_block) return;
    const double in_wave = gpu_.multiprocessors * tiling.blocks / march.tiles;
    for (const double waves : {0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 20.0, 40.0}) {
      const auto pieces = static_cast<int>(std::clamp(waves * in_wave, 1.0, 1.0 * march.length));
      const int piece = up_to_multiple(over(march.length, pieces), tiling.step);
      if (std::exchange(tiling.piece, piece) == piece) continue;
      const double time = cycles(march, tiling, gpu_);
      if (best_ && time >= cycles_) continue;
      best_ = tiling;
      cycles_ = time;
    }
  }

  [[nodiscard]] const std::optional<Tiling>& tiling() const { return best_; }
  [[nodiscard]] double cycles_taken() const { return cycles_; }

 private:
  const Gpu& gpu_;
  std::optional<Tiling> best_;
  double cycles_ = 0;
};

/// Rows are padded to whole runs, which must not add much.
int longest_run(const Task& task) { return task.is_float() || task.size.x < 128 ? 8 : 16; }

/// Tiles narrower than 96 bytes, or that share sectors of 32, waste the memory's bandwidth.
std::vector<int> tile_widths(const Task& task, int run, const Gpu& gpu) {
  if (!gpu.fits_each_size) return {64};
  std::vector<int> widths;
  const int sector = std::max(run, 32 / task.voxel_bytes);
  for (int most = up_to_multiple(96 / task.voxel_bytes, sector); most <= 256; most += sector) {
    const int width = even_part(task.size.x, most, most >= task.size.x ? run : sector);
    if (width * task.voxel_bytes >= 96 || most >= task.size.x)
      widths.push_back(std::min(width, 256));
    if (most * task.voxel_bytes % 128 == 0 && most < task.size.x) widths.push_back(most);
  }
  std::ranges::sort(widths);
  widths.erase(std::ranges::unique(widths).begin(), widths.end());
  return widths;
}

/// The rows of a tile with at most so many threads, in groups of `group` that have `threads` each.
int tile_height(const Task& task, int most_threads, int threads, int group, const Gpu& gpu) {
  const int most = std::max(most_threads / threads, 1) * group;
  return gpu.fits_each_size ? even_part(task.size.y, most, group) : most;
}

March of_tiles(const Task& task, const Tiling& tiling, double instructions, double latency) {
  const Triple size = task.size;
  const int row = tiling.width * task.voxel_bytes;
  const MemoryCosts& costs = task.is_box ? of_a_box : of_an_ellipsoid;
  const double waiting = tiling.ahead * tiling.blocks * row * tiling.height / 65536.0;
  const double cut =
      tiling.width >= size.x ? 0 : (row % 128 == 0 ? costs.cut : costs.cut_in_a_line) / row;
  const double slowed = costs.plain + cut +
                        (tiling.run * task.voxel_bytes > 16 ? costs.half_sectors : 0) +
                        (costs.waiting * waiting * waiting);
  const double bytes = slowed * static_cast<double>(task.slice()) * task.voxel_bytes;
  return {1.0 * over(size.x, tiling.width) * over(size.y, tiling.height),
          size.z,
          2 * task.radius.z,
          instructions,
          latency,
          bytes,
          bytes,
          costs.drifting,
          costs.drift_in_one_wave};
}

/// What the compiler would take if it had no limit, give or take a dozen.
int box_registers(const Task& task, const Tiling& tiling, int quads) {
  const auto [x, y, z] = task.radius;
  const double run = tiling.run, step = tiling.step, rows = tiling.height;
  const double unrolled = tiling.turns > 1 ? 1 : 0;
  if (task.is_float()) {
    return static_cast<int>((2 * run * z) + rows + (1.65 * y) + (0.36 * x) +
                            (0.45 * run * std::min(tiling.step, 2 * z)) + (0.25 * step * quads) +
                            37);
  }
  if (task.voxel_bytes == 1) {
    return static_cast<int>((run * ((1.94 * z) + (0.37 * step) + 1.6)) + (0.95 * rows) + (1.9 * y) +
                            (0.7 * step * quads) + (11 * unrolled) + 36);
  }
  return static_cast<int>((run * ((1.83 * z) + (0.26 * step) + 1.5)) + (0.71 * rows) + (2.4 * y) +
                          (0.9 * step * quads) + (23 * unrolled) + (3.2 * (tiling.turns - 1)) + 41);
}

void consider_box(const Task& task, Tiling tiling, const Gpu& gpu, Fastest& fastest) {
  const int halo = box_halo(task), in_quad = box_in_quad(task), bytes = task.voxel_bytes;
  const int columns = (tiling.width + (2 * halo)) * bytes / 4 * tiling.step;
  const int shared = 16 * tiling.step * tiling.height * shared_pitch(tiling.width, halo, in_quad);
  tiling.threads =
      up_to_multiple(std::max(columns, tiling.width / tiling.run * tiling.height), warp);
  const int quads = over(halo + tiling.run + task.radius.x, in_quad);
  const int registers = box_registers(task, tiling, quads);
  if (shared > gpu.shared_bytes || registers > most_registers + (task.is_float() ? 8 : 40) ||
      tiling.height > 40 || tiling.turns > 7)
    return;
  tiling.blocks = std::min({blocks_at_once(tiling.threads, registers),
                            std::max(512 / tiling.threads, 2), (160 << 10) / shared});
  // What has been asked for must stay in the cache until it is read.
  const int in_step = tiling.blocks * tiling.width * tiling.height * tiling.step * bytes;
  if (tiling.blocks < 1 || in_step > 32 << 10) return;
  tiling.ahead = (in_step > 14 << 10 ? 2 : 3) * tiling.step;

  // A spill costs so much that coming near the limit counts too, unless little is carried.
  const int margin = bytes == 1 || task.radius.largest() <= 3 ? 0 : 14;
  const int spilled = std::max(registers + margin - register_limit(tiling), 0);
  const double in_y = 2.83 * (tiling.height + (2 * task.radius.y));
  const double rest = 57 + (tiling.step * (tiling.run + (10 * quads))) +
                      (tiling.turns > 1 ? 0 : 0.9 * tiling.run * task.radius.z) + (5 * spilled);
  March march =
      of_tiles(task, tiling, (over(columns, warp) * in_y) + (over(tiling.threads, warp) * rest),
               (2.64 * (in_y + rest)) + 176);
  march.warming = 0.89;
  march.starting = 2.5;
  if (task.radius.z > tiling.step) march.first_overlap = task.radius.z + tiling.step;
  fastest.consider(tiling, march);
}

void consider_box_unrolled_or_not(const Task& task, Tiling tiling, const Gpu& gpu,
                                  Fastest& fastest) {
  consider_box(task, tiling, gpu, fastest);
  tiling.turns = over(2 * task.radius.z, tiling.step);
  // With 16 bits, unrolling takes more registers than a shallow window's moves are worth.
  const bool is_worth_it = task.voxel_bytes == 1 || (task.voxel_bytes == 2 && task.radius.z > 3);
  if (tiling.turns > 1 && is_worth_it && gpu.fits_each_size)
    consider_box(task, tiling, gpu, fastest);
}

void consider_ellipsoid(const Task& task, Tiling tiling, const Gpu& gpu, Fastest& fastest) {
  const auto [x, y, z] = task.radius;
  const int run = tiling.run, rows = tiling.rows, line = run + (2 * x), bytes = task.voxel_bytes;
  const int registers = (rows * ((run * z * 23 / 10) + (2 * run) + (2 * x))) +
                        std::min(3 * y * line * bytes / 8, 60) + 18;
  if (registers > most_registers && (run > 4 || rows > 1)) return;
  tiling.height =
      tile_height(task, std::min(128, gpu.largest_block), tiling.width / run, rows, gpu);
  tiling.threads = up_to_multiple(tiling.width / run * tiling.height / rows, warp);
  tiling.blocks = std::min(blocks_at_once(tiling.threads, registers), 8);
  // The loads, the columns, the discs, and the sums in z with the division.
  const double instructions =
      26 + (0.34 * (rows + (2 * y)) * up_to_multiple(line * bytes, std::min(16, run * bytes))) +
      (rows * ((0.6 * line * ((2 * y) + 1)) + (run * ((0.63 * (x + 1) * (z + 1)) + z + 4))));
  fastest.consider(tiling, of_tiles(task, tiling, over(tiling.threads, warp) * instructions,
                                    (1.4 * instructions) + 84));
}

/// From the shares of a copy that they reach, and two launches.
double cycles_of_lines(const Task& task, const Gpu& gpu) {
  const double share =
      std::array{0.19, 0.26, 0.0, 0.39}.at(static_cast<std::size_t>(task.voxel_bytes - 1));
  const double copy = 2.0 * task.voxel_bytes * static_cast<double>(task.outputs()) /
                      (bytes_a_cycle * gpu.multiprocessors);
  return (copy / (task.radius.z > 0 ? share : 1.9 * share)) + 16000;
}

bool beats_lines(double cycles_of_box, const Task& task, const Gpu& gpu) {
  // The best of many estimates is too good, the more so where a tile is mostly its halo.
  const double doubt = task.is_float() && task.radius.largest() > 10 ? 1.3 : 1;
  return doubt * cycles_of_box < cycles_of_lines(task, gpu) || !gpu.fits_each_size;
}

/// The bytes that the pass in z leaves for each voxel, or the voxel's own if there is none.
int bytes_after_z(const Task& task) {
  return task.radius.z > 0 ? std::min(2 * task.voxel_bytes, 4) : task.voxel_bytes;
}

/// Without the threads, which are the caller's to choose.
Tiling marching_along_lines(const Task& task, int reach, int sum_bytes) {
  const bool holds = holds_window(reach, sum_bytes);
  Tiling tiling{.step = reach > 400 ? 32 : 16};
  tiling.ahead = (task.is_float() || !holds ? 2 : 3) * tiling.step;
  return tiling;
}

int line_registers(const Tiling& tiling, int reach, int sum_bytes) {
  const int carried =
      holds_window(reach, sum_bytes) ? 2 * reach : (2 * reach / tiling.step) + tiling.step;
  return ((carried + tiling.step) * sum_bytes / 4) + tiling.step + 30;
}

}  // namespace

std::optional<Tiling> box_tiling(const Task& task, const Gpu& gpu) {
  if (std::ldexp(voxels_in_box(task.radius), task.is_float() ? 0 : 8 * task.voxel_bytes) > 0x1p31 ||
      task.radius.largest() > 32) {
    return std::nullopt;
  }
  Fastest fastest(gpu);
  for (const int run : {task.voxel_bytes == 1 ? longest_run(task) : 4, 8}) {
    const int mixed = run / box_in_quad(task);
    for (const int width : tile_widths(task, run, gpu)) {
      for (const int threads : {128, 192, 256, 384, 512}) {
        for (const int step : {1, 2, 3, 4, 6, 8}) {
          if (!gpu.fits_each_size && (run != 8 || threads != 128 || step != 2)) continue;
          Tiling tiling{.run = run, .width = width, .step = step};
          tiling.height = tile_height(task, threads, mixed * width / run, mixed, gpu);
          consider_box_unrolled_or_not(task, tiling, gpu, fastest);
        }
      }
    }
  }
  return beats_lines(fastest.cycles_taken(), task, gpu) ? fastest.tiling() : std::nullopt;
}

std::optional<Tiling> ellipsoid_tiling(const Task& task, const Gpu& gpu) {
  const Triple radius = task.radius;
  if (radius.z > 10 || radius.largest() > 15) return std::nullopt;
  Fastest fastest(gpu);
  for (const auto& [run, rows] :
       {std::pair(4, 1), {4, 2}, {4, most_ellipsoid_rows}, {8, 1}, {8, 2}}) {
    if (run == 8 && task.is_float()) break;
    for (const int width : tile_widths(task, run, gpu))
      consider_ellipsoid(task, {.run = run, .width = width, .rows = rows, .ahead = 2}, gpu,
                         fastest);
    if (!gpu.fits_each_size) break;
  }
  return fastest.tiling();
}

Tiling lines_tiling(const Task& task, std::size_t lines, int length, int reach, int sum_bytes,
                    const Gpu& gpu) {
  Tiling tiling = marching_along_lines(task, reach, sum_bytes);
  tiling.threads = std::min(128, gpu.largest_block);
  tiling.blocks = blocks_at_once(tiling.threads, line_registers(tiling, reach, sum_bytes));
  const auto count = static_cast<double>(lines);
  const double instructions = (6.0 * tiling.step) + (2 * std::min(reach, 40));
  Fastest fastest(gpu);
  fastest.consider(tiling, {std::ceil(count / tiling.threads), length, 2 * reach,
                            over(tiling.threads, warp) * instructions, 800,
                            count * task.voxel_bytes, count * bytes_after_z(task)});
  return fastest.tiling().value_or(tiling);
}

std::optional<Tiling> rows_tiling(const Task& task, const Triple& slab, int sum_bytes,
                                  const Gpu& gpu) {
  const int radius = task.radius.x, reach = task.reach().y;
  if (radius > 128) return std::nullopt;
  Tiling tiling = marching_along_lines(task, reach, sum_bytes);
  tiling.run = longest_run(task);
  const int registers = line_registers(tiling, reach, sum_bytes) + 2;
  const double in_y = (6.0 * tiling.step) + (2 * std::min(reach, 40));
  const double in_x = 30 + (7.0 * tiling.run) + (4.0 * radius);
  const double places = 1.0 * slab.x * slab.z;
  Fastest fastest(gpu);
  for (int threads = up_to_multiple((2 * radius) + 64, warp);
       threads <= std::clamp(8 * radius, 256, 512); threads += warp) {
    const int most = (threads - (2 * radius)) / tiling.run * tiling.run;
    tiling.width = gpu.fits_each_size ? even_part(slab.x, most, tiling.run) : most;
    tiling.threads = up_to_multiple(tiling.width + (2 * radius), warp);
    tiling.blocks = blocks_at_once(tiling.threads, registers);
    if (4 * sum_bytes * tiling.step * shared_pitch(tiling.width, radius, 4) > gpu.shared_bytes)
      break;
    const int tasks = tiling.step * tiling.width / tiling.run;
    fastest.consider(tiling, {1.0 * over(slab.x, tiling.width) * slab.z, slab.y, 2 * reach,
                              (over(tiling.threads, warp) * in_y) + (over(tasks, warp) * in_x),
                              (3 * (in_y + (over(tasks, tiling.threads) * in_x))) + 240,
                              places * bytes_after_z(task), places * task.voxel_bytes});
    if (!gpu.fits_each_size) break;
  }
  return fastest.tiling();
}

}  // namespace kerngauge::mean3d
