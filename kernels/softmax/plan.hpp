// Which kernel a GPU runs for a width, and in what shape. CUDA and OpenCL share this.
#pragma once

#include "kernels/softmax/softmax.hpp"

namespace kerngauge::softmax {

/// The probabilities in 16 bytes. Every access is a whole such vector, or as many logits.
template <class T>
inline constexpr int in_vector = 16 / sizeof(Probability<T>);

inline constexpr int staged_threads = 128, staged_logits = 32;  ///< The latter for each thread.
/// The looks that a block takes for the others of its row, of about half a microsecond each.
inline constexpr int patience = 20000;

enum class Strategy : std::uint8_t {
  packed,  ///< A vector holds several whole rows.
  staged,  ///< A block's rows pass through shared memory, where a team of threads takes each.
  held,    ///< A team of threads holds a row. It is part of a warp, a block, or several blocks.
};

/// Where the threads that hold a row find its maximum and its sum.
enum class Meeting : std::uint8_t {
  in_block,
  in_cluster,  ///< In the shared memory of several blocks.
  in_memory,   ///< Blocks that run at once wait for each other in device memory.
  leave,       ///< One launch leaves each block's part in device memory,
  collect,     ///< and another, which reads the logits again, collects them.
};

struct Gpu {
  int multiprocessors;
  int largest_block;  ///< A power of two, from 32 up.
  /// Whether blocks may wait for each other, and the cache can be asked for what is to come.
  bool is_nvidia;
  int largest_cluster = 1;
};

struct Plan {
  Strategy strategy;
  int threads;  ///< In a block.
  std::size_t blocks;
  int count;  ///< A thread's classes, logits or vectors, in the order of the strategies.
  int team = 1, rows_in_block = 1;
  int pieces = 1;  ///< A row's blocks.
  Meeting meeting = Meeting::in_block;
  int ahead = 0;  ///< The vectors by which the request to the cache leads the reading.

  [[nodiscard]] const char* strategy_name() const;
};

/// For vectors of that length.
Plan plan_for(std::size_t rows, std::size_t classes, int length, const Gpu& gpu);

}  // namespace kerngauge::softmax
