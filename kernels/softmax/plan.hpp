// Which kernel a GPU runs for a width, and in what shape. CUDA and OpenCL share this.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/softmax/softmax.hpp"

namespace kerngauge::softmax {

/// The probabilities in 16 bytes. Every access is a whole such vector, or as many logits.
template <class T>
inline constexpr int in_vector = 16 / sizeof(Probability<T>);
/// The logits that a thread holds in registers.
inline constexpr int most_held = 32;
inline constexpr int staged_threads = 128;

enum class Strategy : std::uint8_t {
  packed,  ///< A vector holds several whole rows.
  staged,  ///< A block's rows pass through shared memory, where a thread takes each.
  held,    ///< A team of threads holds a row. It is part of a warp, a block, or several blocks.
};

struct Plan {
  Strategy strategy;
  int threads;  ///< In a block.
  std::size_t blocks;
  int rows_in_block = 1;
  int vectors = 1;           ///< Held: for each thread.
  int team = 1, pieces = 1;  ///< Held: a row's threads in a block, and its blocks.

  [[nodiscard]] const char* strategy_name() const {
    if (pieces > 1) return "read twice";
    return std::array{"packed", "staged", "held"}.at(static_cast<std::size_t>(strategy));
  }
};

/// `largest_block` is a power of two, from 32 up.
template <class T>
Plan plan_for(const Softmax<T>& problem, int largest_block,
              int most_vectors = most_held / in_vector<T>) {
  constexpr std::size_t length = in_vector<T>;
  const std::size_t classes = problem.classes;
  const int usual = std::min(staged_threads, largest_block);
  if (classes > 1 && length % classes == 0) {
    const int threads = std::min(256, largest_block);
    return {Strategy::packed, threads,
            divide_up(problem.outputs(), length * static_cast<std::size_t>(threads))};
  }
  if (classes <= most_held && (classes < length || !std::has_single_bit(classes))) {
    const std::size_t rows = static_cast<std::size_t>(usual) * (most_held / classes);
    return {Strategy::staged, usual, divide_up(problem.rows, rows), static_cast<int>(rows)};
  }
  // A row that does not start on a vector may touch one more.
  const std::size_t span = divide_up(classes + (classes % length == 0 ? 0 : length - 1), length);
  // Enough to read whole cache lines, and to have a thread for each logit outside whole vectors.
  const std::size_t coalesced = classes % length == 0 ? 8 : 2 * length;
  const std::size_t vectors = std::clamp<std::size_t>(std::bit_ceil(span) / coalesced, 1,
                                                      static_cast<std::size_t>(most_vectors));
  const std::size_t row_threads =
      std::max(divide_up(span, vectors), classes % length == 0 ? 1 : coalesced);
  const std::size_t pieces = divide_up(row_threads, static_cast<std::size_t>(largest_block));
  const auto team = static_cast<int>(std::cmp_less_equal(row_threads, usual)
                                         ? std::bit_ceil(row_threads)
                                         : round_up(divide_up(row_threads, pieces), 32));
  const int threads = std::max(team, usual), rows = threads / team;
  return {Strategy::held,
          threads,
          divide_up(problem.rows, static_cast<std::size_t>(rows)) * pieces,
          rows,
          static_cast<int>(vectors),
          team,
          static_cast<int>(pieces)};
}

}  // namespace kerngauge::softmax
