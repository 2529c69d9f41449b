#include "kernels/softmax/cpu_tuned.hpp"

#include "kernels/softmax/int8.hpp"

namespace kerngauge::softmax {
namespace {

/// A piece's logits and weights together stay in the first-level cache.
constexpr std::size_t longest_piece = 2048;

constexpr std::size_t most_kept_pieces = 128;

template <std::size_t count>
struct alignas(64) Floats {
  std::array<float, count + widest_vector> values;
};
using Buffer = Floats<longest_piece>;
using NarrowRows = Floats<widest_vector * most_narrow_classes>;

template <class T>
constexpr bool outputs_floats = std::is_same_v<Probability<T>, float>;

}  // namespace

template <class T>
Tuned<T>::Tuned(const Softmax<T>& problem, const T* logits, Probability<T>* probabilities)
    : problem_(problem),
      logits_(logits),
      probabilities_(probabilities),
      pieces_(divide_up(problem.classes, longest_piece)) {
  if (!std::is_same_v<T, I8> || problem.classes <= most_narrow_classes) return;
  for (std::size_t d = 0; d < table_.size(); ++d)
    table_[d] = std::exp(-static_cast<float>(d) * problem.scale());
}

template <class T>
void Tuned<T>::widen(std::size_t start, std::span<float> to) const {
  if constexpr (std::is_same_v<T, I8>) loops_.widen_bytes(logits_ + start, problem_.scale(), to);
  if constexpr (std::is_same_v<T, Half>) loops_.widen_halves(logits_ + start, to);
  if constexpr (std::is_same_v<T, BFloat16>) loops_.widen_bfloats(logits_ + start, to);
  if constexpr (std::is_same_v<T, float>) std::copy_n(logits_ + start, to.size(), to.begin());
}

template <class T>
void Tuned<T>::store(std::span<const float> from, [[maybe_unused]] float factor,
                     std::size_t start) const {
  if constexpr (std::is_same_v<T, Half>)
    loops_.round_to_halves(from, factor, probabilities_ + start);
  if constexpr (std::is_same_v<T, BFloat16>)
    loops_.round_to_bfloats(from, factor, probabilities_ + start);
  if constexpr (outputs_floats<T>) std::ranges::copy(from, probabilities_ + start);
}

template <class T>
void Tuned<T>::narrow_rows(const float* logits, std::size_t first, std::size_t rows,
                           float* probabilities) const {
  const std::size_t classes = problem_.classes, count = rows * classes;
  NarrowRows weights;
  // Up to four classes, a vector for each class is quicker still.
  if (classes > 4 &&
      close_.weigh(logits, {weights.values.data(), count}, streams_at(first * classes))) {
    std::fill_n(&weights.values[count], widest_vector, 0.0F);
    close_.normalise(weights.values.data(), rows, classes, probabilities);
  } else {
    loops_.narrow_rows(logits, rows, classes, probabilities);
  }
}

template <class T>
void Tuned<T>::run_narrow(std::size_t first, std::size_t end) const {
  const std::size_t classes = problem_.classes, spilled_into = divide_up(widest_vector, classes);
  const std::size_t at_once =
      std::max<std::size_t>(1024 / classes / widest_vector, 1) * widest_vector;
  if constexpr (std::is_same_v<T, float>) {
    while (first + widest_vector + spilled_into <= end) {
      const std::size_t rows =
          std::min(at_once, (end - first - spilled_into) / widest_vector * widest_vector);
      narrow_rows(logits_ + (first * classes), first, rows, probabilities_ + (first * classes));
      first += rows;
    }
  }
  NarrowRows wide, done;
  for (; first < end; first += at_once) {
    const std::size_t rows = std::min(at_once, end - first), padded = round_up(rows, widest_vector);
    widen(first * classes, {wide.values.data(), rows * classes});
    std::fill_n(&wide.values[rows * classes], ((padded - rows) * classes) + widest_vector,
                wide.values[0]);
    narrow_rows(wide.values.data(), first, padded, done.values.data());
    store({done.values.data(), rows * classes}, 1, first * classes);
  }
}

template <class T>
std::size_t Tuned<T>::start_of(std::size_t row, std::size_t piece) const {
  if (piece == 0 || piece == pieces_) return (row + (piece == 0 ? 0 : 1)) * problem_.classes;
  return (row * problem_.classes) + (problem_.classes * piece / pieces_);
}

/// Floats wait in the output for their factor. Other types would be rounded twice there.
template <class T>
std::span<float> Tuned<T>::place_for(std::size_t row, std::size_t piece, float* buffer) const {
  const std::size_t start = start_of(row, piece);
  if constexpr (outputs_floats<T>) buffer = probabilities_ + start;
  return {buffer, start_of(row, piece + 1) - start};
}

template <class T>
Partial Tuned<T>::weigh(std::size_t row, std::size_t piece, float* buffer) const {
  const std::size_t start = start_of(row, piece);
  const std::span weights = place_for(row, piece, buffer);
  if constexpr (std::is_same_v<T, I8>) {
    return loops_.weigh_bytes(logits_ + start, table_, weights);
  } else {
    Buffer wide;
    const float* logits = wide.values.data();
    if constexpr (std::is_same_v<T, float>) logits = logits_ + start;
    if constexpr (!std::is_same_v<T, float>) widen(start, {wide.values.data(), weights.size()});
    const std::optional<Partial> close = close_.weigh(logits, weights, streams_at(start));
    return close ? *close : loops_.weigh(logits, weights);
  }
}

template <class T>
void Tuned<T>::finish(std::size_t row, std::size_t piece, float factor, float* buffer) const {
  const std::span weights = place_for(row, piece, buffer);
  if (outputs_floats<T>) loops_.scale(factor, weights);
  if (!outputs_floats<T>) store(weights, factor, start_of(row, piece));
}

template <class T>
void Tuned<T>::combine(std::span<Partial> pieces) const {
  if (pieces.size() == 1) {
    pieces[0].sum = 1 / pieces[0].sum;
    return;
  }
  const double largest = std::ranges::max(pieces, {}, &Partial::reference).reference,
               scale = problem_.scale();
  const auto share = [&](const Partial& piece) {
    return std::exp((piece.reference - largest) * scale);
  };
  double sum = 0;
  for (const Partial& piece : pieces) sum += share(piece) * piece.sum;
  for (Partial& piece : pieces) piece.sum = static_cast<float>(share(piece) / sum);
}

template <class T>
void Tuned<T>::run_rows(std::size_t first, std::size_t end) const {
  if (problem_.classes <= most_narrow_classes) {
    run_narrow(first, end);
    return;
  }
  // The 16-bit types keep the weights of a row's last pieces, and weigh those before them again.
  const std::size_t kept = outputs_floats<T> ? 1 : std::min(pieces_, most_kept_pieces),
                    again = outputs_floats<T> ? 0 : pieces_ - kept;
  const auto buffers = std::make_unique_for_overwrite<Buffer[]>(kept);
  const auto buffer_of = [&](std::size_t piece) {
    return buffers[kept > 1 ? piece % kept : 0].values.data();
  };
  std::vector<Partial> partials(pieces_);
  for (std::size_t row = first; row < end; ++row) {
    for (std::size_t piece = 0; piece < pieces_; ++piece)
      partials[piece] = weigh(row, piece, buffer_of(piece));
    combine(partials);
    // From the end, which is still in the cache.
    for (std::size_t piece = pieces_; piece-- > 0;) {
      if (piece < again) weigh(row, piece, buffer_of(piece));
      finish(row, piece, partials[piece].sum, buffer_of(piece));
    }
  }
}

template <class T>
void Tuned<T>::run(const cpu::Queue& queue) const {
  // Wide rows that do not go round the threads evenly are shared out in pieces.
  const std::size_t rows = problem_.rows, odd_rows = pieces_ > 1 ? rows % queue.threads() : 0;
  const std::size_t first_odd = rows - odd_rows;
  share_out(queue, first_odd, first_odd * problem_.classes,
            std::bind_front(&Tuned::run_rows, this));
  if (odd_rows == 0) return;
  std::vector<Partial> partials(odd_rows * pieces_);
  const auto for_pieces = [&](const auto& function) {
    share_out(queue, partials.size(), odd_rows * problem_.classes,
              [&](std::size_t first, std::size_t end) {
                Buffer buffer;
                for (std::size_t i = first; i < end; ++i)
                  function(first_odd + (i / pieces_), i % pieces_, partials[i],
                           buffer.values.data());
              });
  };
  for_pieces([&](std::size_t row, std::size_t piece, Partial& partial, float* buffer) {
    partial = weigh(row, piece, buffer);
  });
  for (std::size_t row = 0; row < odd_rows; ++row) combine({&partials[row * pieces_], pieces_});
  for_pieces([&](std::size_t row, std::size_t piece, const Partial& partial, float* buffer) {
    if (!outputs_floats<T>) weigh(row, piece, buffer);
    finish(row, piece, partial.sum, buffer);
  });
}

template class Tuned<float>;
template class Tuned<Half>;
template class Tuned<BFloat16>;
template class Tuned<I8>;

void simd(std::span<const I8> logits, int fix_point, float* probabilities) {
  Tuned<I8>({1, logits.size(), fix_point}, logits.data(), probabilities).run_rows(0, 1);
}

}  // namespace kerngauge::softmax
