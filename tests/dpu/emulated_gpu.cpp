#include "tests/dpu/emulated_gpu.hpp"

#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-identifier-naming): these are CUDA's
// names.
#define __device__
#define __global__
#define __forceinline__ inline
#define __builtin_assume(fact)
#define __launch_bounds__(...)

namespace kerngauge::dpu::gpu {
namespace {

using std::max;
using std::min;

struct uint4 {
  unsigned x, y, z, w;
};
struct {
  unsigned x, y;
} threadIdx, blockIdx, gridDim;

/// A thread of a block, which runs until its next barrier.
struct Fibre {
  struct Copy {
    std::int8_t* to;
    const uint4* from;
  };
  ucontext_t context{};
  std::vector<char> stack = std::vector<char>(std::size_t{1} << 16U);
  std::deque<std::vector<Copy>> groups;
  bool has_ended = false;
};
std::array<Fibre, 512>& fibres() {
  static std::array<Fibre, 512> all;
  return all;
}
ucontext_t scheduler;
std::vector<std::int8_t> shared_bytes;

void __syncthreads() { swapcontext(&fibres()[threadIdx.x].context, &scheduler); }

unsigned __umulhi(unsigned one, unsigned other) {
  return static_cast<unsigned>((std::uint64_t{one} * other) >> 32U);
}

unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  const std::uint64_t bytes = (std::uint64_t{high} << 32U) | low;
  unsigned word = 0;
  for (unsigned i = 0; i < 4; ++i)
    word |= static_cast<unsigned>((bytes >> (8 * ((choice >> (4 * i)) & 7U))) & 0xFFU) << (8 * i);
  return word;
}

unsigned of_halves(int lower, int upper) { return __byte_perm(lower, upper, 0x5410); }

unsigned on_halves(unsigned one, unsigned other, auto function) {
  const auto half = [&](unsigned shift) {
    return function(static_cast<std::int16_t>(one >> shift),
                    static_cast<std::int16_t>(other >> shift));
  };
  return of_halves(half(0), half(16));
}

int __ffs(int bits) { return std::countr_zero(static_cast<unsigned>(bits)) + 1; }
int __vimin_s32_relu(int one, int other) { return max(min(one, other), 0); }
unsigned __vimin_s16x2_relu(unsigned one, unsigned other) {
  return on_halves(one, other, __vimin_s32_relu);
}
unsigned __vmaxs2(unsigned one, unsigned other) { return on_halves(one, other, std::ranges::max); }

unsigned __funnelshift_lc(unsigned lower, unsigned upper, unsigned shift) {
  return static_cast<unsigned>((((std::uint64_t{upper} << 32U) | lower) << min(shift, 32U)) >> 32U);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,readability-identifier-naming)

template <class Other = std::int8_t>
int dot(unsigned one, unsigned other, int sum) {
  for (unsigned i = 0; i < 32; i += 8)
    sum += static_cast<std::int8_t>(one >> i) * static_cast<Other>(other >> i);
  return sum;
}
int dot_unsigned(unsigned one, unsigned other, int sum) {
  return dot<std::uint8_t>(one, other, sum);
}

unsigned packed(const int* values) {
  unsigned word = 0;
  for (int i = 3; i >= 0; --i)
    word = (word << 8U) | static_cast<std::uint8_t>(std::clamp(values[i], -128, 127));
  return word;
}

unsigned packed_halves(int lower, int upper) {
  return of_halves(std::clamp(lower, INT16_MIN, INT16_MAX),
                   std::clamp(upper, INT16_MIN, INT16_MAX));
}

int dot_halves(unsigned halves, unsigned bytes, bool takes_upper, int sum) {
  for (unsigned i = 0; i < 2; ++i)
    sum += static_cast<std::uint16_t>(halves >> (16 * i)) *
           static_cast<std::int8_t>(bytes >> ((takes_upper ? 16 : 0) + (8 * i)));
  return sum;
}

std::int8_t* shared_memory() { return shared_bytes.data(); }

/// It spoils the place at once and fills it as late as it may, so that a missing wait shows.
void start_copy(std::int8_t* to, const uint4* from, bool is_there = true) {
  std::memset(to, 0x3C, sizeof(uint4));
  fibres()[threadIdx.x].groups.back().push_back({to, is_there ? from : nullptr});
}
void end_group_of_copies() { fibres()[threadIdx.x].groups.emplace_back(); }

template <std::size_t unfinished>
void wait_for_copies() {
  constexpr uint4 zeros{};
  for (auto& groups = fibres()[threadIdx.x].groups; groups.size() > unfinished + 1;
       groups.pop_front()) {
    for (const auto [to, from] : groups.front())
      std::memcpy(to, from != nullptr ? from : &zeros, sizeof(uint4));
  }
}

void let_the_next_kernel_start() {}
void wait_for_the_kernel_before() {}
std::uint64_t nanoseconds() { return 0; }

}  // namespace
}  // namespace kerngauge::dpu::gpu

#include "kernels/dpu/cuda/kernels.cuh"

namespace kerngauge::dpu::gpu {
namespace {

void run_with_barriers(const std::function<void()>& kernel, unsigned threads) {
  static const std::function<void()>* body = nullptr;
  body = &kernel;
  for (Fibre& fibre : std::span(fibres()).first(threads)) {
    fibre.groups = {{}};
    fibre.has_ended = false;
    getcontext(&fibre.context);
    fibre.context.uc_stack = {.ss_sp = fibre.stack.data(), .ss_size = fibre.stack.size()};
    fibre.context.uc_link = &scheduler;
    makecontext(
        &fibre.context,
        [] {
          (*body)();
          fibres()[threadIdx.x].has_ended = true;
        },
        0);
  }
  while (!fibres()[0].has_ended) {
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
      swapcontext(&scheduler, &fibres()[threadIdx.x].context);
  }
}

Kernel<Convolution> kernel_of_tile(std::size_t tile) {
  if (tiles.at(tile).way == Way::dp4a) return convolution_kernel<Way::dp4a, ByDp4a>(tile);
  return tiles.at(tile).way == Way::mma ? convolution_kernel<Way::mma, ByDp4a>(tile)
                                        : convolution_kernel<Way::wgmma, ByDp4a>(tile);
}

void run_launch(Launch launch, const Operands& operands) {
  if (const Tile& tile = tiles.at(launch.tile);
      tile.streams()) {  // Threads stand in for the copy engine.
    launch.threads = 2 * tile.rows;
    launch.shared_bytes = 2 * tile.stage_bytes();
  }
  const std::function<void()> kernel = std::visit(
      [&]<class Work>(const Work& work) -> std::function<void()> {
        Kernel<Work> chosen = nullptr;
        if constexpr (std::is_same_v<Work, Convolution>) {
          chosen = kernel_of_tile(launch.tile);
        } else {
          chosen = kernel_for(work);
        }
        return [&, chosen] { chosen(work, operands); };
      },
      launch.work);
  gridDim = {launch.blocks, launch.frames};
  for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
      shared_bytes.assign(size_of(launch.shared_bytes), 0x3C);
      if (launch.shared_bytes > 0) {
        run_with_barriers(kernel, launch.threads);
      } else {
        for (threadIdx.x = 0; threadIdx.x < launch.threads; ++threadIdx.x) kernel();
      }
    }
  }
}

}  // namespace
}  // namespace kerngauge::dpu::gpu

namespace kerngauge::test {

std::vector<models::Values> run_emulated(const dpu::gpu::Program& program,
                                         const std::vector<models::Values>& inputs, int batch) {
  models::Values maps(program.map_bytes(), 0x3C);
  std::vector<std::uint64_t> stamps(program.launches.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    std::ranges::copy(inputs[i], &maps[program.offset_of(program.inputs[i])]);
  for (const auto& [place, values] : program.constant_layers)
    std::ranges::copy(values, &maps[program.offset_of(place)]);
  for (std::size_t i = 0; i < program.launches.size(); ++i)
    dpu::gpu::run_launch(program.launches[i],
                         program.operands(i, maps.data(), program.constants.data(), stamps.data()));
  std::vector<models::Values> outputs;
  for (const dpu::gpu::Place& place : program.outputs) {
    const std::int8_t* const first = &maps[program.offset_of(place)];
    outputs.emplace_back(first, first + (static_cast<std::size_t>(batch) * place.frame_bytes()));
  }
  return outputs;
}

}  // namespace kerngauge::test
