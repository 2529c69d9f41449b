#include "kernels/mean3d/gpu_plan.hpp"

#include "kernels/mean3d/gpu_source.hpp"
#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {
namespace {

/// Such a product may outgrow an int.
std::size_t times(std::size_t count, std::same_as<int> auto... factors) {
  return (count * ... * static_cast<std::size_t>(factors));
}

/// Rows start on a whole run. An ellipsoid's input also has zeros between its rows and between its
/// slices, so that the kernel needs no tests in x or y, and there a run's window starts on a
/// vector.
Placements padded_placements(const Task& task, int run) {
  const auto vector = static_cast<std::size_t>(run);
  const std::size_t aligned = round_up(task.width(), vector);
  const Placement output{0, aligned, task.height(), aligned * task.height() * task.depth()};
  if (task.is_box) return {output, output};
  const auto left = static_cast<std::size_t>(task.radius.x);
  const auto above = static_cast<std::size_t>(task.radius.y);
  const std::size_t pitch = round_up(task.width() + left, vector), rows = task.height() + above;
  // After the last slice come the zeros that stand for those beyond it, with room for whole
  // vectors.
  const std::size_t spare = (((3 * above) + most_ellipsoid_rows + 1) * pitch) + (4 * vector);
  return {{(above * pitch) + left, pitch, rows, (rows * task.depth() * pitch) + spare}, output};
}

/// The kernels that pad count the bytes of a slice in an int.
bool is_worth_padding(const Task& task) {
  const auto [input, output] = padded_placements(task, 8);
  const std::size_t padding = input.voxels + output.voxels - (2 * task.outputs());
  return padding <= std::max<std::size_t>(task.outputs() / 2, 1U << 20U) &&
         input.start + ((input.rows + 256) * input.pitch) < largest_extent / sizeof(float);
}

Plan empty_plan(const Task& task, const Placements& placements, const char* strategy) {
  const auto as_int = [](std::size_t value) { return static_cast<int>(value); };
  const auto& [input, output] = placements;
  return {strategy,
          placements,
          {task.size.x, task.size.y, task.size.z, as_int(input.pitch), as_int(input.rows),
           as_int(input.start), as_int(output.pitch)}};
}

Plan tiles_plan(const Task& task, const Tiling& tiling, const Gpu& gpu) {
  Plan plan = empty_plan(task, padded_placements(task, tiling.run), "one pass");
  Source source(task, plan, tiling, {task.voxel_bytes, 4, 4, task.voxel_bytes}, gpu);
  if (task.is_box) {
    plan.passes = {{"box", source.of_box(), tiling}};
  } else {
    plan.table = ellipsoid_run_counts(task, tiling.run);
    plan.passes = {{"ellipsoid", source.of_ellipsoid(plan.table), tiling}};
  }
  const Triple size = task.size;
  const std::size_t blocks =
      times(1, over(size.x, tiling.width), over(size.y, tiling.height), over(size.z, tiling.piece));
  plan.launches = {{0, blocks, {0, size.z, 0, size.y, tiling.piece}}};
  return plan;
}

int along(char axis, const Triple& triple) {
  return std::array{triple.x, triple.y, triple.z}.at(static_cast<std::size_t>(axis - 'x'));
}

/// A box as passes along its axes, with sums between them, for a slab at a time.
class LinesPlanner {
 public:
  LinesPlanner(const Task& task, const Gpu& gpu) : task_(task), gpu_(gpu) {}

  Plan plan() && {
    const Triple radius = task_.radius;
    const int in_z = radius.z > 0 ? scratch_bytes({0, 0, radius.z}) : 0;
    const int in_y = scratch_bytes({0, radius.y, radius.z}), row_sums = std::max(in_y, 4);
    const std::optional<Tiling> rows =
        is_worth_padding(task_) ? rows_tiling(task_, task_.size, row_sums, gpu_) : std::nullopt;
    if (rows) {
      plan_ = empty_plan(task_, padded_placements(task_, rows->run),
                         in_z > 0 ? "two passes" : "one pass");
      choose_slab(in_z);
      if (in_z > 0) add_lines('z', in_z);
      add_pass('y', rows_tiling(task_, slab_, row_sums, gpu_).value_or(*rows), row_sums, 0);
    } else {
      plan_ = empty_plan(task_, dense_placements(task_), "a pass for each axis");
      choose_slab(in_z + (radius.y > 0 ? in_y : 0));
      if (in_z > 0) add_lines('z', in_z);
      if (radius.y > 0) add_lines('y', in_y);
      add_lines('x', 0);
    }
    const Triple size = task_.size;
    for (int z = 0; z < size.z; z += slab_.z) {
      for (int y = 0; y < size.y; y += slab_.y)
        add_launches({z, std::min(z + slab_.z, size.z), y, std::min(y + slab_.y, size.y)});
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] int scratch_bytes(const Triple& summed) const {
    const double voxels = voxels_in_box(summed);
    return task_.voxel_bytes == 1 && voxels <= 257 ? 2 : sum_bytes(task_, voxels);
  }

  /// The sums take a quarter of input and output, or 256 MiB, below which slabs would be slow. A
  /// slab of rows must also sum its neighbours' in z, which costs more than to read those in z.
  void choose_slab(int bytes_a_voxel) {
    const Triple size = task_.size, reach = task_.reach();
    slab_ = size;
    if (bytes_a_voxel == 0) return;
    const std::size_t room =
        std::max<std::size_t>(times(task_.outputs(), task_.voxel_bytes) / 2, 256U << 20U);
    const double rows =
        std::floor(static_cast<double>(room) /
                   static_cast<double>(times(plan_.placements.input.pitch, bytes_a_voxel)));
    if (rows >= 1.0 * size.y * size.z) return;
    const double slices = std::max(1.0, rows / size.y), own_rows = (rows / size.z) - (2 * reach.y);
    const auto evenly = [](int extent, double most) {
      return over(extent, over(extent, static_cast<int>(most)));
    };
    if (own_rows >= 1 && 2 * reach.y / own_rows < reach.z / slices) {
      slab_.y = evenly(size.y, own_rows);
      plan_.layout.rows = std::min(slab_.y + (2 * reach.y), size.y);
    } else {
      slab_.z = evenly(size.z, slices);
    }
  }

  [[nodiscard]] std::size_t lines(char axis, const Range& slab) const {
    const std::size_t pitch = plan_.placements.input.pitch;
    const int reach = task_.reach().y;
    if (axis == 'z')
      return times(pitch,
                   std::min(slab.bottom + reach, task_.size.y) - std::max(slab.top - reach, 0));
    return times(axis == 'y' ? pitch : static_cast<std::size_t>(slab.bottom - slab.top),
                 slab.back - slab.front);
  }

  /// `scratch` is the bytes of the sums that it leaves, or 0 for the last pass.
  void add_lines(char axis, int scratch) {
    const int sums =
        scratch > 0 ? std::max(scratch, 4) : sum_bytes(task_, voxels_in_box(task_.radius));
    const Tiling tiling = lines_tiling(task_, lines(axis, {0, slab_.z, 0, slab_.y}),
                                       along(axis, slab_), along(axis, task_.reach()), sums, gpu_);
    add_pass(axis, tiling, sums, scratch);
  }

  void add_pass(char axis, const Tiling& tiling, int sums, int scratch) {
    const std::size_t index = plan_.passes.size();
    const int radius = along(axis, task_.radius), reach = along(axis, task_.reach());
    const int total = scratch > 0 ? sums : sum_bytes(task_, voxels_in_box(task_.radius));
    Source source(task_, plan_, tiling,
                  {input_bytes_, sums, total, scratch > 0 ? scratch : task_.voxel_bytes}, gpu_);
    source.define("AXIS", fmt::format("'{}'", axis))
        .define("REACH", reach)
        .define("BEYOND", radius - reach);
    source.define("FROM_SCRATCH", index > 0).define("TO_SCRATCH", scratch > 0);
    // Wide sums never pass for small ones.
    source.define_marching(holds_window(reach, sums) ? reach : 0, sums == 4 ? summed_ : 0x1p24);
    plan_.passes.push_back({fmt::format("lines in {}{}", axis, tiling.run > 0 ? " and x" : ""),
                            source.of_lines(), tiling,
                            index == 0 ? input_buffer : plan_.passes.back().to,
                            scratch > 0 ? first_scratch_buffer + index : output_buffer});
    if (scratch > 0)
      plan_.scratch_bytes.at(index) =
          times(plan_.placements.input.pitch, plan_.layout.rows, slab_.z, scratch);
    plan_.needs_doubles = task_.is_float() && total == 8;
    axes_.push_back(axis);
    input_bytes_ = scratch;
    summed_ *= (2.0 * radius) + 1;
  }

  void add_launches(Range slab) {
    const Triple size{task_.size.x, slab.bottom - slab.top, slab.back - slab.front};
    for (std::size_t pass = 0; pass < axes_.size(); ++pass) {
      const Tiling& tiling = plan_.passes[pass].tiling;
      const std::size_t in_piece =
          tiling.run > 0
              ? times(1, over(size.x, tiling.width), size.z)
              : divide_up(lines(axes_[pass], slab), static_cast<std::size_t>(tiling.threads));
      slab.piece = tiling.piece;
      plan_.launches.push_back(
          {pass, times(in_piece, over(along(axes_[pass], size), tiling.piece)), slab});
    }
  }

  const Task& task_;
  const Gpu& gpu_;
  Plan plan_;
  std::string axes_;
  Triple slab_;
  int input_bytes_ = task_.voxel_bytes;
  double summed_ = 1;  // The voxels in each term of the next pass.
};

}  // namespace

std::array<std::size_t, 4> Plan::bytes(const Task& task) const {
  const auto voxel = static_cast<std::size_t>(task.voxel_bytes);
  return {placements.input.voxels * voxel, placements.output.voxels * voxel, scratch_bytes[0],
          scratch_bytes[1]};
}

std::optional<Plan> plan_for(Task task, const Gpu& gpu) {
  task.radius = task.effective_radius();
  if (is_worth_padding(task)) {
    const std::optional<Tiling> tiling =
        task.is_box ? box_tiling(task, gpu) : ellipsoid_tiling(task, gpu);
    if (tiling) return tiles_plan(task, *tiling, gpu);
  }
  if (task.is_box) return LinesPlanner(task, gpu).plan();
  return std::nullopt;
}

}  // namespace kerngauge::mean3d
