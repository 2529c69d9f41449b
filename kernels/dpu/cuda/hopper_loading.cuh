// How one thread has the copy engine fill a ring of stages in shared memory.
#pragma once

#include "kernels/dpu/cuda/hopper_intrinsics.cuh"

namespace kerngauge::dpu::gpu {

/// Shared memory has the rows of each stage, then the weights, and then the barriers. The loader
/// and each warp go round the stages with a ring of their own.
template <int rows, int lines>
class Ring {
 public:
  static constexpr int right_bytes = lines * line_bytes;

  __device__ Ring(const Convolution& work, const Convolution::Section& section)
      : stages_(work.streaming.stages),
        left_bytes_(work.streaming.left_bytes),
        keeps_weights_(work.streaming.keeps_weights),
        start_(shared_address(shared_memory())),
        weights_(start_ + (stages_ * left_bytes_)),
        barriers_(weights_ + ((keeps_weights_ ? section.steps : stages_) * right_bytes)) {}

  [[nodiscard]] __device__ int left_offset() const { return stage_ * left_bytes_; }
  [[nodiscard]] __device__ unsigned left() const { return start_ + left_offset(); }
  [[nodiscard]] __device__ unsigned right(int step) const {
    return weights_ + ((keeps_weights_ ? step : stage_) * right_bytes);
  }
  [[nodiscard]] __device__ unsigned kept_right() const { return weights_; }
  [[nodiscard]] __device__ Barrier kept_weights() const { return {barriers_}; }
  [[nodiscard]] __device__ Barrier filled() const { return {barriers_ + 8 + (16 * stage_)}; }
  [[nodiscard]] __device__ Barrier emptied() const { return {barriers_ + 16 + (16 * stage_)}; }

  __device__ void wait_until_filled() const { filled().wait_for(phase_); }
  __device__ void wait_until_emptied() const { emptied().wait_for(phase_ ^ 1U); }
  __device__ void advance() {
    if (++stage_ < stages_) return;
    stage_ = 0;
    phase_ ^= 1U;
  }

  __device__ void set_up() {
    kept_weights().set_up(1);
    for (stage_ = 0; stage_ < stages_; ++stage_) {
      filled().set_up(1);
      emptied().set_up(rows / 16);
    }
    stage_ = 0;
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }

 private:
  int stages_, left_bytes_;
  bool keeps_weights_;
  unsigned start_, weights_, barriers_;
  int stage_ = 0;
  unsigned phase_ = 0;
};

/// Where a tile's rows and weights come from.
struct Source {
  int row, first_piece;
  Corner corner;
  const std::int8_t* weights;
};

template <Form form, int rows, int lines>
__device__ void load_steps(Ring<rows, lines>& ring, Source source, const Route<form>& route,
                           const Convolution& work, const CUtensorMap& map) {
  const Convolution::Streaming& streaming = work.streaming;
  const int box = streaming.box_pieces, in_tap = static_cast<int>(work.pieces_in_tap.value);
  const int first_across = route.skipped_taps() * work.x.dilation;
  const int window_width =
      first_across + (static_cast<int>(route.section.taps_across.value) * work.x.dilation);
  int index = 0, across = first_across, down = route.skipped_rows() * work.y.dilation;
#pragma unroll 1
  for (int left = route.section.pieces; left > 0; left -= Convolution::pieces_in_step) {
    const int pieces = min((left + box - 1) & -box, Convolution::pieces_in_step);
    ring.wait_until_emptied();
    ring.filled().arrive_and_expect((pieces * piece * rows) +
                                    (streaming.keeps_weights ? 0 : ring.right_bytes));
#pragma unroll 1
    for (int done = 0; done < pieces; done += box) {
      const unsigned to = ring.left() + (done * piece * rows);
      const int channel = (source.first_piece + index) * piece;
      if (streaming.is_flat) {
        copy_rows(to, map, channel, source.row, ring.filled());
      } else {
        copy_taps(to, map, channel, source.corner, across, down, ring.filled());
      }
      index += box;
      if (index < in_tap) continue;
      index = 0;
      across += work.x.dilation;
      if (across < window_width) continue;
      across = first_across;
      down += work.y.dilation;
    }
    if (!streaming.keeps_weights)
      copy_bytes(ring.right(0), source.weights, ring.right_bytes, ring.filled());
    source.weights += ring.right_bytes;
    ring.advance();
  }
}

template <Form form, int rows, int lines>
__device__ void load_window_rows(Ring<rows, lines>& ring, const Source& source,
                                 const Route<form>& route, const Convolution& work,
                                 const CUtensorMap& map) {
  const Convolution::Streaming& streaming = work.streaming;
#pragma unroll 1
  for (int row = 0; row < route.section.window_rows; ++row) {
    ring.wait_until_emptied();
    ring.filled().arrive_and_expect((rows + streaming.overhang) * streaming.box_pieces * piece);
    copy_taps(ring.left(), map, source.first_piece * piece, source.corner, 0,
              (route.skipped_rows() + row) * work.y.dilation, ring.filled());
    ring.advance();
  }
}

/// Whether a stage has a row of the window.
template <Form form>
__device__ bool shares_taps(const Convolution& work) {
  return form == Form::dilated || work.streaming.overhang > 0;
}

template <int columns, Form form, int rows, int lines>
__device__ void load_tiles(Ring<rows, lines> ring, const Route<form>& route,
                           const Convolution& work, const Operands& operands,
                           const TensorMaps& maps) {
  const Convolution::Section& section = route.section;
  prefetch(maps.input);
  if (work.adds) prefetch(maps.other);
  if (work.streaming.keeps_weights) {
    const int panel = route.locate(route.first_tile()).rest;
    ring.kept_weights().arrive_and_expect(section.steps * ring.right_bytes);
    copy_bytes(ring.right(0), route.weights_of(panel, lines), section.steps * ring.right_bytes,
               ring.kept_weights());
  }
  wait_for_the_kernel_before();
  if (blockIdx.x == 0) *operands.stamp = nanoseconds();
  for (int tile = route.first_tile(); tile < section.tiles; tile += section.blocks) {
    const auto [row_tile, panel] = route.locate(tile);
    const auto [of_batch, x] = split(row_tile * rows, work.grid_width);
    const auto [frame, y] = split(of_batch, work.grid_height);
    const Source source{
        row_tile * rows,
        first_piece_of(panel, work, operands),
        {(x * work.x.stride) - work.x.pad_before, (y * work.y.stride) - work.y.pad_before, frame},
        route.weights_of(panel, lines)};
    if (shares_taps<form>(work)) {
      load_window_rows(ring, source, route, work, maps.input);
    } else {
      load_steps(ring, source, route, work, maps.input);
    }
    if (work.adds) {
      ring.wait_until_emptied();
      ring.filled().arrive_and_expect(rows * columns);
      copy_rows(ring.left(), maps.other, panel * columns, source.row, ring.filled());
      ring.advance();
    }
  }
}

}  // namespace kerngauge::dpu::gpu
