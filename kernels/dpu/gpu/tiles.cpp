#include "kernels/dpu/gpu/tiles.hpp"

#include <numeric>

namespace kerngauge::dpu::gpu {
namespace {

using Section = Convolution::Section;

constexpr int shared_for_the_driver = 1024;

/// For several taps, the widest box that a tap fills, or else that pads it by no more than a third.
int box_for(int pieces, const Matrices& matrices) {
  constexpr int widest = Convolution::pieces_in_step, narrowest = Convolution::pieces_in_slice;
  const int whole = std::clamp(static_cast<int>(std::bit_ceil(size_of(pieces))), narrowest, widest);
  if (matrices.taps == 1) return whole;
  if (const int aligned = std::gcd(matrices.room, whole); aligned > narrowest) return aligned;
  for (int box = whole; box > narrowest; box /= 2) {
    if (3 * steps_in(pieces, box) * box <= 4 * pieces) return box;
  }
  return narrowest;
}

/// Gives blocks to whichever section would end last. A block stays with one panel only if a
/// section's blocks are a multiple of its panels. False if there are too few for each section.
bool share_out(Tiling& tiling, int blocks, bool in_whole_rows) {
  constexpr int pieces_for_a_finish = 12;
  const auto lot = [&](const Section& section) {
    return in_whole_rows ? static_cast<int>(section.panels.value) : 1;
  };
  for (Section& section : tiling.sections) blocks -= section.blocks = lot(section);
  if (blocks < 0) return false;
  const auto load = [](const Section& section) {
    return section.blocks < section.tiles
               ? 1.0 * section.tiles / section.blocks * (section.pieces + pieces_for_a_finish)
               : 0;
  };
  while (true) {
    Section& last = *std::ranges::max_element(tiling.sections, {}, load);
    if (last.blocks == last.tiles || lot(last) > blocks) break;
    last.blocks += lot(last);
    blocks -= lot(last);
  }
  tiling.blocks = 0;
  for (Section& section : tiling.sections) {
    section.first_block = tiling.blocks;
    tiling.blocks += section.blocks;
  }
  return true;
}

/// The steps that the busiest block goes through.
std::int64_t longest_walk(const Tiling& tiling) {
  std::int64_t most = 0;
  for (const Section& section : tiling.sections)
    most = std::max(most, std::int64_t{section.steps} * steps_in(section.tiles, section.blocks));
  return most;
}

/// Shares out the blocks and the shared memory. Even a lone block leaves half, for the next
/// kernel's early start.
void plan_streaming(Tiling& tiling, const Matrices& matrices, const Gpu& gpu) {
  constexpr int swizzled_bytes = 1024;
  constexpr int most_stages = 12, fewest_stages = 3, barrier_bytes = 256;
  const Tile& tile = tiles.at(tiling.tile);
  const int together = std::clamp(steps_in(tiling.count, gpu.multiprocessors),
                                  std::min(2, tile.resident), tile.resident);
  const int room = (gpu.shared_bytes / together) - shared_for_the_driver - barrier_bytes;
  Convolution::Streaming& streaming = tiling.streaming;
  const bool shares = streaming.overhang > 0;
  const int left = streaming.left_bytes =
      shares ? steps_in((tile.rows + streaming.overhang) * streaming.box_pieces * piece,
                        swizzled_bytes) *
                   swizzled_bytes
             : tile.rows * Convolution::step_bytes;
  const int right = tile.lines() * Convolution::step_bytes;
  const int weights = std::ranges::max(tiling.sections, {}, &Section::steps).steps * right;
  const int blocks = together * gpu.multiprocessors;
  share_out(tiling, std::max(blocks, Convolution::most_sections), false);
  Tiling keeping = tiling;
  if (room - weights >= fewest_stages * left && share_out(keeping, blocks, true) &&
      100 * longest_walk(keeping) <= (shares ? 200 : 105) * longest_walk(tiling)) {
    tiling = keeping;
    streaming.keeps_weights = true;
  }
  const int kept = streaming.keeps_weights ? weights : 0;
  const int in_stage = streaming.keeps_weights ? left : left + right;
  streaming.stages = std::min((room - kept) / in_stage, most_stages);
  tiling.shared_bytes = kept + (streaming.stages * in_stage) + barrier_bytes;
  for (int first = 0; int& slice : streaming.slices) {
    const int in_box = first % streaming.box_pieces;
    slice = ((first - in_box) * (shares ? matrices.dilation : tile.rows)) + in_box;
    first += Convolution::pieces_in_slice;
  }
}

/// A section for each run of panels that skip the same taps. One for all if they may not skip any.
std::vector<Section> sections_of(const Tiling& tiling, const Matrices& matrices, bool skips) {
  const Tile& tile = tiles.at(tiling.tile);
  constexpr int slice = Convolution::pieces_in_slice, step = Convolution::pieces_in_step;
  const int in_step = tiling.streaming.overhang > 0 ? step / tiling.streaming.box_pieces : 1;
  const auto skipped_by = [&](int panel) {
    return skips ? matrices.skipped(panel * tile.columns, tile.columns) : Skipped{};
  };
  std::vector<Section> sections;
  for (int first = 0, end = 0; first < tiling.panels; first = end) {
    const Skipped skipped = skipped_by(first);
    while (end < tiling.panels && skipped_by(end) == skipped) ++end;
    const int rows = (matrices.taps / matrices.taps_across) - skipped.rows;
    const int taps = matrices.taps_across - skipped.taps;
    const int across = steps_in(taps, in_step) * in_step;
    const int pieces = steps_in(rows * across * tiling.pieces_in_tap, slice) * slice;
    sections.push_back({.first_panel = first,
                        .tiles = steps_in(tiling.rows, tile.rows) * (end - first),
                        .panels = end - first,
                        .skipped_rows = skipped.rows,
                        .skipped_taps = skipped.taps,
                        .window_rows = rows,
                        .taps_in_row = taps,
                        .taps_across = across,
                        .pieces = pieces,
                        .steps = steps_in(pieces, step)});
  }
  return sections;
}

/// None if the kernel cannot do the work so.
std::optional<Tiling> tiling_with(std::size_t index, int overhang, bool skips,
                                  const Matrices& matrices, const Gpu& gpu) {
  const Tile& tile = tiles.at(index);
  Tiling tiling{.tile = index,
                .pieces_in_tap = matrices.pieces_in_tap(tile),
                .rows = matrices.lines * (matrices.width + overhang),
                .panels = steps_in(matrices.columns, tile.columns),
                .streaming = {.overhang = overhang}};
  tiling.count = steps_in(tiling.rows, tile.rows) * tiling.panels;
  if (tile.streams()) {
    const int box = tiling.streaming.box_pieces =
        tile.form == Form::grouped ? tiling.pieces_in_tap : box_for(tiling.pieces_in_tap, matrices);
    if (matrices.taps > 1) tiling.pieces_in_tap = steps_in(tiling.pieces_in_tap, box) * box;
    if (overhang > 0 && tiling.pieces_in_tap != box) return std::nullopt;
  }
  tiling.sections = sections_of(tiling, matrices, skips);
  if (tiling.sections.size() > Convolution::most_sections) return std::nullopt;
  if (tile.streams()) {
    plan_streaming(tiling, matrices, gpu);
    if (overhang > 0 && !tiling.streaming.keeps_weights) return std::nullopt;
  } else {
    tiling.shared_bytes = tile.stages * tile.stage_bytes();
    const int together = std::clamp(
        gpu.shared_bytes / (tiling.shared_bytes + shared_for_the_driver), 1, tile.resident);
    share_out(tiling, std::max(together * gpu.multiprocessors, Convolution::most_sections), false);
  }
  return tiling;
}

/// The ways in which a tile can do the work, the simplest first.
std::vector<Tiling> tilings_with(std::size_t index, const Matrices& matrices, const Gpu& gpu) {
  const Tile& tile = tiles.at(index);
  const bool is_dilated = tile.form == Form::dilated;
  std::vector<int> overhangs;
  if (!is_dilated) overhangs.push_back(0);
  if (tile.streams() && matrices.overhang > 0 && is_dilated == (matrices.dilation > 1))
    overhangs.push_back(matrices.overhang);
  std::vector<Tiling> tilings;
  for (const bool skips : {false, true}) {
    if (skips && tile.form != Form::transposed) break;
    for (const int overhang : overhangs) {
      if (auto tiling = tiling_with(index, overhang, skips, matrices, gpu))
        tilings.push_back(std::move(*tiling));
    }
  }
  return tilings;
}

}  // namespace

Tiling choose_tiling(const Matrices& matrices, const Gpu& gpu) {
  const Way way = gpu.way == Way::wgmma && (!matrices.can_stream || matrices.rounds_exactly)
                      ? Way::mma
                      : gpu.way;
  std::vector<Tiling> candidates;
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    const Tile& tile = tiles.at(index);
    const bool has_form = tile.form == matrices.form ||
                          (tile.form == Form::plain && matrices.form != Form::transposed);
    if (tile.way != way || !has_form || (matrices.rounds_exactly && !tile.rounds_exactly()))
      continue;
    const std::vector<Tiling> tilings = tilings_with(index, matrices, gpu);
    if (gpu.forced_tile == index && !tilings.empty()) return tilings.back();
    candidates.insert(candidates.end(), tilings.begin(), tilings.end());
  }
  return std::ranges::min(candidates, {},
                          [&](const Tiling& tiling) { return clocks_of(tiling, matrices, gpu); });
}

}  // namespace kerngauge::dpu::gpu
