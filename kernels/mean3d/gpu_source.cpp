#include "kernels/mean3d/gpu_source.hpp"

#include "kernels/gpu/dialect.cl.hpp"
#include "kernels/mean3d/gpu_box.cl.hpp"
#include "kernels/mean3d/gpu_common.cl.hpp"
#include "kernels/mean3d/gpu_ellipsoid.cl.hpp"
#include "kernels/mean3d/gpu_lines.cl.hpp"
#include "kernels/mean3d/gpu_windows.cl.hpp"
#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {
namespace {

std::uint64_t largest_voxel(const Task& task) { return (1UL << (8 * task.voxel_bytes)) - 1; }

bool is_small_sum(const Task& task, double voxels) {
  return !task.is_float() && voxels * static_cast<double>(largest_voxel(task)) < 0x1p24;
}

std::string recipe_for_discs(const Triple& radius) {
  std::string recipe;
  for (int height = 0; height <= radius.y; ++height) {
    recipe += fmt::format(" GROW({})", height);
    for (int d = 0; d <= radius.z; ++d) {
      for (int dx = half_width(radius, height + 1, d) + 1; dx <= half_width(radius, height, d);
           ++dx) {
        recipe += fmt::format(" TAKE({}, {})", d, dx);
      }
    }
  }
  return recipe;
}

}  // namespace

const char* type_name(bool is_float, std::size_t bytes) {
  constexpr std::array integers{"uchar", "ushort", "uint", "ulong"};
  if (is_float) return bytes == 4 ? "float" : "double";
  return integers.at(static_cast<std::size_t>(std::countr_zero(bytes)));
}

// Floats are alike in every pass. They stay floats while the headroom costs no precision, and no
// chain of additions is long enough to round by 1e-5.
int sum_bytes(const Task& task, double voxels) {
  if (!task.is_float()) return std::ldexp(voxels, 8 * task.voxel_bytes) <= 0x1p31 ? 4 : 8;
  return voxels_in_box(task.radius) <= most_float_headroom && task.radius.largest() <= 128 ? 4 : 8;
}

Source::Source(const Task& task, const Plan& plan, const Tiling& tiling, Bytes bytes,
               const Gpu& gpu)
    : task_(task), tiling_(tiling) {
  define("IS_FLOAT", task.is_float());
  define_type("INPUT", bytes.input);
  define_type("SUM", bytes.sum);
  define_type("TOTAL", bytes.total);
  define_type("OUTPUT", bytes.output);
  define("HEADROOM", std::bit_ceil(static_cast<std::uint64_t>(voxels_in_box(task.radius))));
  define("THREADS", tiling.threads).define("BLOCKS", tiling.blocks);
  define("AHEAD", tiling.ahead).define("TURNS", tiling.turns);
  define("RX", task.radius.x).define("RY", task.radius.y).define("RZ", task.radius.z);
  if (tiling.run > 0)
    define("RUN", tiling.run).define("WIDTH", tiling.width).define("HEIGHT", tiling.height);
  if (gpu.fits_each_size) {
    const Layout& at = plan.layout;
    define("LAYOUT", fmt::format("{}, {}, {}, {}, {}, {}, {}", at.width, at.height, at.depth,
                                 at.pitch, at.rows, at.start, at.output_pitch));
  }
}

void Source::define_type(std::string_view name, int bytes) {
  define(name, type_name(task_.is_float(), static_cast<std::size_t>(bytes)));
  define(fmt::format("{}_BYTES", name), bytes);
}

Source& Source::define_marching(int radius, double voxels) {
  int group = std::clamp(2 * radius, 1, tiling_.step);
  while (tiling_.step % group != 0) --group;
  define("SPAN", 2 * radius).define("GROUP", group);
  return define("SMALL_SUMS", is_small_sum(task_, ((2.0 * radius) + 1) * voxels));
}

Source& Source::define_shared_rows(int halo, int in_quad) {
  return define("HALO", halo)
      .define("IN_QUAD", in_quad)
      .define("PITCH", shared_pitch(tiling_.width, halo, in_quad));
}

void Source::define_box_mean() {
  const auto count = static_cast<std::uint64_t>(voxels_in_box(task_.radius));
  define("COUNT", count);
  if (task_.is_float() || count == 1 || sum_bytes(task_, voxels_in_box(task_.radius)) == 8) return;
  const std::uint64_t largest_sum = count * largest_voxel(task_);
  if (const std::optional<float> inverse = truncating_inverse(count, largest_sum))
    define("INVERSE", fmt::format("{}u", std::bit_cast<std::uint32_t>(*inverse)));
  const Multiplier by = Multiplier::truncating(count, largest_sum);
  define("MULTIPLIER", fmt::format("{}u", by.factor)).define("SHIFT", by.shift - 32);
}

void Source::define_rebasing() {
  const auto count = static_cast<std::uint64_t>(voxels_in_box(task_.radius));
  if (task_.is_float() || sum_bytes(task_, voxels_in_box(task_.radius)) == 4 || count >= 1UL << 28U)
    return;
  // The rest may move by a term at each step, either way, and must stay from 0 to below 2^31.
  const std::uint64_t term =
      count / static_cast<std::uint64_t>((2 * task_.radius.x) + 1) * largest_voxel(task_);
  const std::uint64_t steps = ((1UL << 30U) - count) / term;
  if (steps == 0) return;
  const Multiplier by = Multiplier::truncating(count, (1UL << 31U) - 1);
  define("REBASED", steps).define("MARGIN", fmt::format("{}u", divide_up(steps * term, count)));
  define("REST_MULTIPLIER", fmt::format("{}u", by.factor)).define("REST_SHIFT", by.shift - 32);
}

std::string Source::of_box() {
  define("SLICES", tiling_.step);
  define_shared_rows(box_halo(task_), box_in_quad(task_));
  define_marching(task_.radius.z, voxels_in_box({task_.radius.x, task_.radius.y}));
  define_box_mean();
  return defines_ + gpu::dialect_source + gpu_common_source + gpu_windows_source + gpu_box_source;
}

std::string Source::of_lines() {
  define("CHUNK", tiling_.step);
  if (tiling_.run > 0) define_shared_rows(task_.radius.x, 4).define_rebasing();
  define_box_mean();
  return defines_ + gpu::dialect_source + gpu_common_source + gpu_windows_source + gpu_lines_source;
}

std::string Source::of_ellipsoid(std::vector<std::uint32_t>& table) {
  define("ROWS", tiling_.rows).define("RECIPE", recipe_for_discs(task_.radius));
  // The sums that are pending still lack the last disc.
  define("SMALL_SUMS", is_small_sum(task_, voxels_in_ellipsoid(task_.radius) - 1));
  const auto [least, most] = std::ranges::minmax(table);
  if (task_.is_float()) {
    for (std::uint32_t& count : table)
      count = std::bit_cast<std::uint32_t>(static_cast<float>(count));
  } else if (const auto shift = Multiplier::shift_for_rounding(least, most, largest_voxel(task_))) {
    for (std::uint32_t& count : table) count = Multiplier::with_shift(count, *shift).factor;
    define("SHIFT", *shift);
  }
  return defines_ + gpu::dialect_source + gpu_common_source + gpu_ellipsoid_source;
}

}  // namespace kerngauge::mean3d
