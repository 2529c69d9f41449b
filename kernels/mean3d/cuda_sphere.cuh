// A sphere whose radius is known at compile time. There is no shared memory and no barrier: each
// thread reads all that its run of voxels needs through the cache.
#pragma once

#include "kernels/mean3d/cuda_discs.cuh"

namespace kerngauge::mean3d {

/// -1 outside. Up to radius 22, ImageJ's rounding gives the same.
constexpr int half_width_of_sphere(int radius, int dy, int dz) {
  int width = radius;
  while (width >= 0 && (width * width) + (dy * dy) + (dz * dz) > radius * radius) --width;
  return width;
}

template <class T, int radius>
struct SphereKernel {
  using Voxel = T;
  using Further = EllipsoidTables<T>;
  using Sum = Narrow<T>;
  static constexpr Tiling tiling = ellipsoid_tiling(sizeof(T), radius);
  static constexpr int run = tiling.run, halo = (radius + 3) / 4 * 4;
  using Columns = Sum[run + (2 * halo)];
  using Discs = typename Gathering<T, radius, run>::Discs;

  __device__ __forceinline__ static Sum plus_voxel(Sum sum, unsigned word, int index) {
    if constexpr (std::is_floating_point_v<T>) {
      return sum + as_term<Sum>(__uint_as_float(word));
    } else {
#if __CUDA_ARCH__ >= 610
      const unsigned weights = 1U << (8 * index);
      return sizeof(T) == 1 ? __dp4a(word, weights, sum) : __dp2a_lo(word, weights, sum);
#else
      return sum + static_cast<T>(word >> (8 * sizeof(T) * index));
#endif
    }
  }

  template <int count>
  __device__ __forceinline__ static void add_voxels(const T* from, Sum* sums) {
    constexpr int in_word = 4 / sizeof(T);
    assume_global(from);
    const auto words = *reinterpret_cast<const Pack<unsigned, count / in_word>*>(from);
#pragma unroll
    for (int i = 0; i < count; ++i)
      sums[i] = plus_voxel(sums[i], words.at[i / in_word], i % in_word);
  }

  __device__ __forceinline__ static void add_row(const T* start, Columns& columns) {
    add_voxels<run>(start, columns + halo);
#pragma unroll
    for (int at = 0; at < halo; at += 4) {
      add_voxels<4>(start - halo + at, columns + at);
      add_voxels<4>(start + run + at, columns + halo + run + at);
    }
  }

  /// Columns grow in y, and each disc takes them when they have its height.
  __device__ __forceinline__ static void sum_discs(const T* centre, int pitch, Discs& discs) {
    Columns columns;
    fill(columns, nothing<Sum>);
#pragma unroll
    for (auto& disc : discs) fill(disc, nothing<Sum>);
    unrolled<radius + 1>([&]<int height>(Constant<height>) {
      add_row(centre - (height * pitch), columns);
      if (height > 0) add_row(centre + (height * pitch), columns);
      unrolled<radius + 1>([&]<int d>(Constant<d>) {
        constexpr int first = half_width_of_sphere(radius, height + 1, d) + 1;
        constexpr int last = half_width_of_sphere(radius, height, d);
#pragma unroll
        for (int dx = first; dx <= last; ++dx) {
#pragma unroll
          for (int i = halo; i < halo + run; ++i) {
            discs[d][i - halo] += dx == 0 ? columns[i] : columns[i - dx] + columns[i + dx];
          }
        }
      });
    });
  }

  __device__ __forceinline__ static void march_through(const March<T>& march,
                                                       const EllipsoidTables<T>& tables) {
    const auto thread = static_cast<int>(threadIdx.x);
    const Triple origin = block_origin(tiling.width, tiling.height, march.grid), size = march.size;
    constexpr int runs = tiling.width / run;
    const int x = origin.x + (thread % runs * run), y = origin.y + (thread / runs);
    if (x >= size.x || y >= size.y) return;
    const int end = min(origin.z + march.grid.slices, size.z), pitch = march.input_pitch;
    const T* const input = march.input + ((y * pitch) + x);
    const T* const zeros = march.input + (x - (2 * pitch));
    T* const output = march.output + ((y * march.output_pitch) + x);
    const bool uncut =
        x >= radius && x + run + radius <= size.x && y >= radius && y + radius < size.y;
    const RunClasses classes{size, {radius, radius, radius}, run};

    Gathering<T, radius, run> gathering;
    for (int z = max(origin.z - radius, 0); z < end + radius; ++z) {
      const bool inside = z < size.z;
      Discs discs;
      sum_discs(inside ? stepped(input, z, march.input_slice_bytes) : zeros, inside ? pitch : 0,
                discs);
      Sum sums[run];
      gathering.advance(discs, sums);
      if (starts_line<T>(x) && z + tiling.ahead < size.z) {
        prefetch(stepped(input, z + tiling.ahead, march.input_slice_bytes));
      }
      const int done = z - radius;
      if (done < origin.z) continue;
      Pack<T, run> means;
      if (uncut && done >= radius && inside) {
        means = divided(sums, tables.whole);
      } else {
        const Divider<T>* const dividers = tables.dividers + classes.first_divider({x, y, done});
#pragma unroll
        for (int i = 0; i < run; ++i) means.at[i] = Divider<T>(dividers[i])(sums[i]);
      }
      store(stepped(output, done, march.output_slice_bytes), means);
    }
  }
};

}  // namespace kerngauge::mean3d
