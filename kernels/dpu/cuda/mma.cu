// Convolutions with mma.sync, which GPUs have from compute capability 8.0 on.
#include "kernels/dpu/cuda/tensor_cores.cuh"

namespace kerngauge::dpu::gpu {
namespace {

struct ByMma {
  /// Four blocks of eight lines by a piece. Each thread names one of those 32 lines.
  __device__ static Piece load_blocks([[maybe_unused]] const std::int8_t* line) {
    Piece blocks{};
#if __CUDA_ARCH__ >= 800
    unsigned* const words = blocks.words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(line))
                 : "memory");
#endif
    return blocks;
  }

  __device__ static void multiply_add([[maybe_unused]] int* sums,
                                      [[maybe_unused]] const Piece& left,
                                      [[maybe_unused]] const unsigned* right) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(left.words[0]), "r"(left.words[1]), "r"(left.words[2]), "r"(left.words[3]),
          "r"(right[0]), "r"(right[1]));
#endif
  }

  template <int rows, int count>
  __device__ static void multiply(int (&sums)[count], const std::int8_t* stage, int first,
                                  int end) {
    const int lane = thread_in_block() % warp_threads;
    const int row = (thread_in_block() / warp_threads * 16) + (lane % 16);
    const int line = rows + (lane / 16 * 8) + (lane % 8);
    for (int index = first; index < end; index += Convolution::pieces_in_slice) {
      const Piece left = load_blocks(stage + place_in_stage(row, index + (lane / 16)));
      const std::int8_t* const lines = stage + place_in_stage(line, index + (lane / 8 % 2));
#pragma unroll
      for (int i = 0; i < count; i += 8) {
        const Piece right = load_blocks(lines + times(2 * i, line_bytes));
        multiply_add(&sums[i], left, &right.words[0]);
        multiply_add(&sums[i + 4], left, &right.words[2]);
      }
    }
  }
};

}  // namespace

Kernel<Convolution> mma_kernel(std::size_t wanted) {
  return convolution_kernel<Way::mma, ByMma>(wanted);
}

}  // namespace kerngauge::dpu::gpu
