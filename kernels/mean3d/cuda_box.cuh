// The box in one kernel. A block takes two slices a step. First each thread sums a strip of one
// 32-bit column in y, into shared memory. Then it sums its own voxels in x, and in z in registers.
// Floats are never subtracted, which keeps a NaN within its windows.
#pragma once

#include "kernels/mean3d/cuda_march.cuh"

namespace kerngauge::mean3d {

/// sums[i] is that of the terms from i to i + length - 1.
template <int length, int count>
__device__ __forceinline__ void window_sums(const unsigned* terms, unsigned (&sums)[count]) {
  sums[0] = 0;
#pragma unroll
  for (int i = 0; i < length; ++i) sums[0] += terms[i];
#pragma unroll
  for (int i = 1; i < count; ++i) sums[i] = sums[i - 1] + terms[i + length - 1] - terms[i - 1];
}

/// Cut the terms into blocks of `length`. A window is one's suffix and the next one's prefix.
template <int length, int count>
__device__ __forceinline__ void window_sums(const float* terms, float (&sums)[count]) {
#pragma unroll
  for (int block = 0; block < count; block += length) {
    float suffix = terms[block + length - 1], prefix = 0;
#pragma unroll
    for (int i = length - 1; i >= 0; --i) {
      if (i < length - 1) suffix += terms[block + i];
      if (block + i < count) sums[block + i] = suffix;
    }
#pragma unroll
    for (int i = 1; i < length && block + i < count; ++i) {
      prefix = i == 1 ? terms[block + length] : prefix + terms[block + length + i - 1];
      sums[block + i] += prefix;
    }
  }
}

/// For radii up to `most`. With `exact`, all three are just that.
template <class T, int most, bool exact>
struct BoxKernel {
  using Voxel = T;
  using Further = Divider<T>;
  using Sum = Narrow<T>;
  static constexpr Tiling tiling = box_tiling(sizeof(T), most);
  static constexpr int in_word = 4 / sizeof(T);
  static constexpr int halo = (most + 3) / 4 * 4;
  static constexpr int words = (tiling.width + (2 * halo)) / in_word;
  static constexpr int strips = (tiling.height + tiling.strip - 1) / tiling.strip;
  static constexpr int loads = tiling.strip + (2 * most);
  static constexpr int run = tiling.run, rows = tiling.rows;
  static_assert(2 * words * strips <= tiling.threads());
  // With runs of 8, neighbouring threads take two rows whose banks interleave.
  static constexpr int paired = run == 8 ? 2 : 1;
  static constexpr int pitch = tiling.width + (2 * halo) + (paired == 2 ? 4 : 0);
  using Tile = Sum[2][strips * tiling.strip][pitch];

  __device__ __forceinline__ static void with_radius(int radius, const auto& function) {
    with_constant<most>(exact ? most : radius, function);
  }

  /// A thread's part in the sums in y.
  class Column {
   public:
    __device__ __forceinline__ Column(const March<T>& march, const Triple& origin, int thread)
        : word_(thread % words), strip_(thread / words % strips), slice_(thread / words / strips) {
      const int x = origin.x - halo + (word_ * in_word);
      const auto clamped = [&](int at) { return min(max(at, 0), march.size.x - 1); };
      const int first = clamped(x) / in_word * in_word;
      address_ = reinterpret_cast<const unsigned*>(march.input + first);
      top_ = origin.y + (strip_ * tiling.strip) - most;
#pragma unroll
      for (int k = 0; k < in_word; ++k) {
        const auto byte = static_cast<unsigned>(sizeof(T) * (clamped(x + k) - first));
        selectors_[k] = sizeof(T) == 1 ? 0x4440 + byte : 0x4410 + (0x11 * byte);
      }
    }

    [[nodiscard]] __device__ __forceinline__ bool has_work() const { return slice_ < 2; }

    __device__ __forceinline__ void load(const March<T>& march, int z) {
      const int pitch_words = march.input_pitch / in_word, height = march.size.y;
      const unsigned* const column =
          stepped(address_, min(max(z + slice_, 0), march.size.z - 1), march.input_slice_bytes);
      int first = top_ * pitch_words;
      settle(first);  // Or else all the offsets would be kept in registers.
      if (top_ >= 0 && top_ + loads <= height) {
        const unsigned* address = column + first;
#pragma unroll
        for (int i = 0; i < loads; ++i, address += pitch_words) loaded_[i] = __ldg(address);
        return;
      }
#pragma unroll
      for (int i = 0; i < loads; ++i, first += pitch_words) {
        int offset = min(i < most ? max(first, 0) : first, (height - 1) * pitch_words);
        settle(offset);
        loaded_[i] = __ldg(column + offset);
      }
    }

    template <int radius>
    __device__ __forceinline__ void store_sums(Tile& tile) const {
      Sum sums[in_word][tiling.strip];
#pragma unroll
      for (int k = 0; k < in_word; ++k) {
        Sum terms[loads];
#pragma unroll
        for (int i = 0; i < loads; ++i) {
          if constexpr (std::is_integral_v<T>) {
            terms[i] = __byte_perm(loaded_[i], 0, selectors_[k]);
          } else {
            terms[i] = as_term<Sum>(__uint_as_float(loaded_[i]));
          }
        }
        window_sums<(2 * radius) + 1>(terms + most - radius, sums[k]);
      }
#pragma unroll
      for (int i = 0; i < tiling.strip; ++i) {
        Pack<Sum, in_word> pack;
#pragma unroll
        for (int k = 0; k < in_word; ++k) pack.at[k] = sums[k][i];
        reinterpret_cast<Pack<Sum, in_word>*>(tile[slice_][(strip_ * tiling.strip) + i])[word_] =
            pack;
      }
    }

   private:
    int word_, strip_, slice_, top_;
    const unsigned* address_;
    unsigned selectors_[in_word];  // They take a voxel from the word, and so repeat the edge.
    unsigned loaded_[loads];
  };

  template <int radius>
  __device__ __forceinline__ static void sum_in_x(const Sum* from, Sum (&sums)[run]) {
    Sum terms[run + (2 * halo)];
#pragma unroll
    for (int quad = 0; quad < (run + (2 * halo)) / 4; ++quad) {
      const auto pack = reinterpret_cast<const Pack<Sum, 4>*>(from)[quad];
#pragma unroll
      for (int k = 0; k < 4; ++k) terms[(4 * quad) + k] = pack.at[k];
    }
    window_sums<(2 * radius) + 1>(terms + halo - radius, sums);
  }

  /// last[k] is the sum of the last k + 1 slices. The two new ones become their windows' sums.
  __device__ __forceinline__ static void sum_in_z(int radius, Sum (&last)[2 * most][run],
                                                  Sum (&slices)[2][run]) {
    Sum windows[2][run];
    with_radius(radius, [&]<int r>(Constant<r>) {
#pragma unroll
      for (int i = 0; i < run; ++i) {
        if constexpr (r == 0) {
          windows[0][i] = slices[0][i];
          windows[1][i] = slices[1][i];
        } else {
          windows[0][i] = last[(2 * r) - 1][i] + slices[0][i];
          windows[1][i] = last[(2 * r) - 2][i] + (slices[0][i] + slices[1][i]);
        }
      }
    });
#pragma unroll
    for (int i = 0; i < run; ++i) {
      const Sum both = slices[0][i] + slices[1][i];
      settle(windows[0][i]);
      settle(windows[1][i]);
#pragma unroll
      for (int k = (2 * most) - 1; k >= 0; --k) {
        if (k >= 2) last[k][i] = last[k - 2][i] + both;
        if (k < 2) last[k][i] = k == 1 ? both : slices[1][i];
        settle(last[k][i]);
      }
      slices[0][i] = windows[0][i];
      slices[1][i] = windows[1][i];
    }
  }

  /// The input is laid out as the output is.
  __device__ __forceinline__ static void ask_cache_for(const March<T>& march, int at, int z) {
    if (tiling.ahead > 0 && z >= 0 && z < march.size.z)
      prefetch(stepped(march.input + at, z, march.input_slice_bytes));
  }

  __device__ __forceinline__ static void march_through(const March<T>& march,
                                                       const Divider<T>& divide) {
    __shared__ alignas(16) Tile tile;
    const auto thread = static_cast<int>(threadIdx.x);
    const Triple origin = block_origin(tiling.width, tiling.height, march.grid), size = march.size;
    const int end = min(origin.z + march.grid.slices, size.z);
    const int radius_z = exact ? most : march.radius.z;
    constexpr int runs = tiling.width / run;
    const int column = thread / paired % runs * run;
    const int first_row = (thread / paired / runs * paired * rows) + (thread % paired);
    const int x = origin.x + column, y = origin.y + first_row;
    const int in_slice = (y * march.output_pitch) + x;

    Column mine(march, origin, thread);
    Sum last[rows][2 * most][run] = {};
    if (mine.has_work()) mine.load(march, origin.z - radius_z);
    for (int z = origin.z - radius_z; z < end + radius_z; z += 2) {
      if (mine.has_work()) {
        with_radius(march.radius.y, [&]<int r>(Constant<r>) { mine.template store_sums<r>(tile); });
        mine.load(march, z + 2);
      }
      __syncthreads();
#pragma unroll
      for (int row = 0; row < rows; ++row) {
        Sum sums[2][run];
        with_radius(march.radius.x, [&]<int r>(Constant<r>) {
          sum_in_x<r>(&tile[0][first_row + (row * paired)][column], sums[0]);
          sum_in_x<r>(&tile[1][first_row + (row * paired)][column], sums[1]);
        });
        sum_in_z(radius_z, last[row], sums);
        if (x >= size.x || y + (row * paired) >= size.y) continue;
        const int at = in_slice + (row * paired * march.output_pitch);
#pragma unroll
        for (int step = 0; step < 2; ++step) {
          if (starts_line<T>(x)) ask_cache_for(march, at, z + step + tiling.ahead);
          const int done = z + step - radius_z;
          if (done < origin.z || done >= end) continue;
          store(stepped(march.output + at, done, march.output_slice_bytes),
                divided(sums[step], divide));
        }
      }
      __syncthreads();
    }
  }
};

}  // namespace kerngauge::mean3d
