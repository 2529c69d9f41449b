// `tuned` on the processor: which loops a width takes, and how threads share the work.
#pragma once

#include <algorithm>

#include "devices/cpu/queue.hpp"
#include "kernels/softmax/cpu_close_loops.hpp"

namespace kerngauge::softmax {

template <class T>
class Tuned {
 public:
  Tuned(const Softmax<T>& problem, const T* logits, Probability<T>* probabilities);

  /// On the calling thread. It writes nothing outside these rows.
  void run_rows(std::size_t first, std::size_t end) const;
  void run(const cpu::Queue& queue) const;

 private:
  void run_narrow(std::size_t first, std::size_t end) const;
  /// Of the rows from `first`, as floats. `widest_vector` divides their count. It reads and writes
  /// up to a vector beyond them.
  void narrow_rows(const float* logits, std::size_t first, std::size_t rows,
                   float* probabilities) const;
  [[nodiscard]] Streams streams_at(std::size_t start) const {
    return {logits_ + start, probabilities_ + start};
  }
  void widen(std::size_t start, std::span<float> to) const;
  void store(std::span<const float> from, float factor, std::size_t start) const;
  [[nodiscard]] std::span<float> place_for(std::size_t row, std::size_t piece, float* buffer) const;
  [[nodiscard]] std::size_t start_of(std::size_t row, std::size_t piece) const;
  Partial weigh(std::size_t row, std::size_t piece, float* buffer) const;
  void finish(std::size_t row, std::size_t piece, float factor, float* buffer) const;
  /// Each piece's sum becomes the factor of its weights.
  void combine(std::span<Partial> pieces) const;

  Softmax<T> problem_;
  const T* logits_;
  Probability<T>* probabilities_;
  std::size_t pieces_;  // Of a row.
  Loops loops_ = Loops::best();
  CloseLoops close_ = CloseLoops::best();
  WeightTable table_{};
};

/// Calls the function with about equal runs of the `count` items, one on each of the threads that
/// `work` logits are worth waking.
inline void share_out(const cpu::Queue& queue, std::size_t count, std::size_t work,
                      const std::function<void(std::size_t first, std::size_t end)>& function) {
  constexpr std::size_t least_for_a_thread = 4096;
  const std::size_t parts =
      std::min({std::size_t{queue.threads()}, count, work / least_for_a_thread});
  if (parts <= 1) {
    function(0, count);
    return;
  }
  queue.for_each_thread([&](std::size_t part) {
    if (part < parts) function(count * part / parts, count * (part + 1) / parts);
  });
}

}  // namespace kerngauge::softmax
