// The limits are the best of those tried on an H100 and an H200.
#include "kernels/softmax/plan.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace kerngauge::softmax {
namespace {

int parts_in(int whole, int part) { return (whole + part - 1) / part; }
int power_from(int value) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(value))); }

Plan staged(std::size_t rows, int classes, int length, int threads) {
  constexpr int most_logits = 17;
  const int team = power_from(parts_in(classes, most_logits));
  // A block starts on a whole vector, and all its teams take as many rows.
  const int step = std::lcm(threads / team, length / std::gcd(length, classes));
  const int in_block = threads * staged_logits / classes / step * step;
  return {Strategy::staged,
          threads,
          divide_up(rows, static_cast<std::size_t>(in_block)),
          std::max(parts_in(classes, team) | 1, 3),
          team,
          in_block};
}

/// Nothing is then lost to a block that has ended and one that has not yet started.
int vectors_ahead(const Gpu& gpu) {
  return gpu.is_nvidia ? gpu.multiprocessors * (44 << 10) / 16 : 0;
}

/// Of a thread, in a block that holds whole rows.
int most_vectors_for(std::size_t rows, int classes, int length, const Gpu& gpu) {
  const int vectors = classes / length;
  if (length != 4 || vectors > std::min(256, gpu.largest_block)) return 32 / length;
  // From a cache, rows come so quickly that a meeting of warps would show.
  if (rows * static_cast<std::size_t>(classes) <= 1U << 23U) return vectors > 128 ? 8 : 4;
  // From memory, more threads with less each come 2% nearer to a copy, unless many would idle.
  return 8 * vectors <= 5 * power_from(vectors) ? 3 : 2;
}

Plan held_in_block(std::size_t rows, int classes, int length, int most_vectors, const Gpu& gpu) {
  const int vectors = classes / length, usual = std::min(128, gpu.largest_block);
  // Enough to read whole sectors, and to have a thread for each logit outside whole vectors.
  const int least = classes % length != 0 ? 2 * length : std::min(vectors, vectors > 4 ? 4 : 2);
  const int needed = std::max(parts_in(vectors, most_vectors), least);
  const int team = needed <= usual ? power_from(needed) : 32 * parts_in(needed, 32);
  const int threads = std::max(team, usual), count = parts_in(vectors, team);
  Plan plan{Strategy::held, threads, divide_up(rows, static_cast<std::size_t>(threads / team)),
            count > 4 ? 2 * parts_in(count, 2) : count, team};
  if (team > 256) plan.ahead = vectors_ahead(gpu);
  return plan;
}

Plan held_in_pieces(std::size_t rows, int classes, int length, const Gpu& gpu) {
  const auto with = [&](Meeting meeting, int threads, int count) {
    const int pieces = parts_in(classes / length, threads * count);
    return Plan{Strategy::held, threads, rows * static_cast<std::size_t>(pieces),
                count,          threads, 1,
                pieces,         meeting, meeting == Meeting::leave ? 0 : vectors_ahead(gpu)};
  };
  const int usual = std::min(256, gpu.largest_block);
  // A cluster's quicker meeting gains nothing for the 16-bit types, which have more arithmetic.
  for (const int threads : {usual, 2 * usual}) {
    const Plan plan = with(Meeting::in_cluster, threads, 8);
    if (length == 4 && plan.pieces <= gpu.largest_cluster) return plan;
  }
  const Plan waiting = with(Meeting::in_memory, usual, 8);
  if (gpu.is_nvidia && waiting.pieces <= gpu.multiprocessors) return waiting;
  return with(Meeting::leave, usual, 32 / length);
}

}  // namespace

const char* Plan::strategy_name() const {
  constexpr std::array meetings{"held", "held by a cluster", "held by several blocks",
                                "read twice"};
  if (strategy == Strategy::held) return meetings.at(static_cast<std::size_t>(meeting));
  return strategy == Strategy::packed ? "packed" : "staged";
}

Plan plan_for(std::size_t rows, std::size_t classes, int length, const Gpu& gpu) {
  const auto width = static_cast<int>(classes);
  if (width > 1 && length % width == 0) {
    const int threads = std::min(256, gpu.largest_block);
    return {Strategy::packed, threads,
            divide_up(rows * classes,
                      static_cast<std::size_t>(length) * static_cast<std::size_t>(threads)),
            width};
  }
  const int threads = std::min(staged_threads, gpu.largest_block);
  if (width % length != 0 && width <= 2 * threads) return staged(rows, width, length, threads);
  const int most_vectors = most_vectors_for(rows, width, length, gpu);
  if (width / length <= most_vectors * gpu.largest_block)
    return held_in_block(rows, width, length, most_vectors, gpu);
  return held_in_pieces(rows, width, length, gpu);
}

}  // namespace kerngauge::softmax
