// An ellipsoid with any radii up to `most`. For each slice, a block puts its columns' sums in y, to
// every half-height, into shared memory. Each disc is then a row of columns, picked by its outline.
#pragma once

#include "kernels/mean3d/cuda_discs.cuh"

// Offsets are small, and quicker in 32 bits.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace kerngauge::mean3d {

template <class T, int most>
struct EllipsoidKernel {
  using Voxel = T;
  using Further = EllipsoidTables<T>;
  using Sum = Narrow<T>;
  static constexpr Tiling tiling = any_ellipsoid_tiling(most);
  static constexpr int rows = tiling.rows, strips = tiling.height / rows;
  static constexpr int length = tiling.width + (2 * most);
  using Column = Pack<Sum, rows>;  ///< Those of a thread's rows, for one instruction to move.
  using Tile = Column[strips][most + 1][length];

  /// `to` is the column's entry for the half-height 0. Rows beyond the radius are read and not
  /// used.
  __device__ __forceinline__ static void sum_in_y(const T* top, int pitch, int radius, Column* to) {
    assume_global(top);
    Sum terms[rows + (2 * most)];
#pragma unroll
    for (int i = -most; i < rows + most; ++i) terms[most + i] = as_term<Sum>(top[i * pitch]);
    Column column;
#pragma unroll
    for (int height = 0; height <= most; ++height) {
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        const Sum* const centre = terms + most + i;
        column.at[i] = height == 0 ? *centre : column.at[i] + (centre[-height] + centre[height]);
      }
      if (height <= radius) to[height * length] = column;
    }
  }

  __device__ __forceinline__ static void sum_disc(const Column* centre, std::uint64_t outline,
                                                  Sum (&disc)[rows]) {
    const auto next = [&] {
      const auto nibble = static_cast<int>(outline & 0xFU);
      outline >>= 4U;
      return nibble;
    };
    const int width = next();
    const Column middle = centre[next() * length];
#pragma unroll
    for (int i = 0; i < rows; ++i) disc[i] = middle.at[i];
#pragma unroll 2
    for (int dx = 1; dx <= width; ++dx) {
      const Column* const of_height = centre + (next() * length);
      const Column left = of_height[-dx], right = of_height[dx];
#pragma unroll
      for (int i = 0; i < rows; ++i) disc[i] += left.at[i] + right.at[i];
    }
  }

  __device__ __forceinline__ static void write_means(const March<T>& march,
                                                     const EllipsoidTables<T>& tables,
                                                     const Triple& at, bool whole,
                                                     const Sum (&sums)[rows]) {
    const RunClasses classes{march.size, march.radius, 1};
    T* const output = stepped(march.output + ((at.y * march.output_pitch) + at.x), at.z,
                              march.output_slice_bytes);
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      if (at.y + i >= march.size.y) break;
      Divider<T> divide = tables.whole;
      if (!whole) divide = tables.dividers[classes.first_divider({at.x, at.y + i, at.z})];
      store(output + (i * march.output_pitch), Pack<T, 1>{divide(sums[i])});
    }
  }

  __device__ __forceinline__ static void march_through(const March<T>& march,
                                                       const EllipsoidTables<T>& tables) {
    __shared__ Tile tile;
    const auto thread = static_cast<int>(threadIdx.x);
    const Triple origin = block_origin(tiling.width, tiling.height, march.grid);
    const Triple size = march.size, radius = march.radius;
    const int column = thread % length, strip = thread / length;
    const int x = origin.x + column - most, y = origin.y + (strip * rows);
    const bool has_column = x < size.x + radius.x && y < size.y;
    const bool has_voxels = x >= origin.x && x < min(origin.x + tiling.width, size.x) && y < size.y;
    const int pitch = march.input_pitch;
    const int end = min(origin.z + march.grid.slices, size.z);
    const bool uncut =
        x >= radius.x && x + radius.x < size.x && y >= radius.y && y + rows + radius.y <= size.y;

    Gathering<T, most, rows> gathering;
    for (int z = max(origin.z - radius.z, 0); z < end + most; ++z) {
      const bool needed = z < min(end + radius.z, size.z);
      if (needed && has_column) {
        const T* const top = stepped(march.input + ((y * pitch) + x), z, march.input_slice_bytes);
        sum_in_y(top, pitch, radius.y, &tile[strip][0][column]);
        if (z + tiling.ahead < size.z) {
          prefetch(stepped(top + (column % rows * pitch), tiling.ahead, march.input_slice_bytes));
        }
      }
      __syncthreads();
      typename Gathering<T, most, rows>::Discs discs;
#pragma unroll
      for (int d = 0; d <= most; ++d) {
        fill(discs[d], Sum{0});
        if (needed && has_voxels && d <= radius.z) {
          sum_disc(&tile[strip][0][column], __ldg(tables.outlines + d), discs[d]);
        }
      }
      __syncthreads();
      Sum sums[rows];
      gathering.advance(discs, sums);
      const int done = z - most;
      if (done < origin.z || !has_voxels) continue;
      const bool whole = uncut && done >= radius.z && done + radius.z < size.z;
      write_means(march, tables, {x, y, done}, whole, sums);
    }
  }
};

}  // namespace kerngauge::mean3d
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
