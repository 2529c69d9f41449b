// The variants on the processor.
#include <numeric>

#include "devices/cpu/queue.hpp"
#include "kernels/mean3d/cpu_fused.hpp"
#include "kernels/mean3d/cpu_rows.hpp"

namespace kerngauge::mean3d {
namespace {

/// A row of terms with room on both sides for a window's reach.
template <class Sum>
class PaddedRow {
 public:
  explicit PaddedRow(const Filter& filter)
      : margin_(static_cast<std::size_t>(filter.reach().x)),
        terms_(filter.width() + (2 * margin_)) {}

  std::span<Sum> cleared() {
    std::ranges::fill(terms_, 0);
    return std::span(terms_).subspan(margin_, terms_.size() - (2 * margin_));
  }
  void repeat_edges() {
    std::fill_n(terms_.begin(), margin_, terms_[margin_]);
    std::fill_n(terms_.rbegin(), margin_, terms_[terms_.size() - 1 - margin_]);
  }
  [[nodiscard]] const Sum* data() const { return terms_.data(); }

 private:
  std::size_t margin_;
  std::vector<Sum> terms_;
};

/// Calls `make_worker` once on each thread, and what it returns with y and z for a share of rows.
void for_rows(const cpu::Queue& queue, const Filter& filter, const auto& make_worker) {
  const std::size_t rows = filter.height() * filter.depth();
  queue.for_each_thread([&](std::size_t thread) {
    auto worker = make_worker();
    for (std::size_t row = rows * thread / queue.threads();
         row < rows * (thread + 1) / queue.threads(); ++row) {
      worker(static_cast<int>(row % filter.height()), static_cast<int>(row / filter.height()));
    }
  });
}

template <class P, class Sum, class T = typename P::Output>
class Convolution {
 public:
  Convolution(const Job<P>& job, const std::vector<Sum>& weights, const HalfDepths& depths)
      : job_(job),
        weights_(weights),
        row_(job.problem),
        of_slice_(job.problem.width()),
        total_(of_slice_),
        ellipsoid_means_(job.problem, depths) {}

  /// Rows and slices are summed apart, which keeps a float's rounding small.
  void operator()(int y, int z) {
    const P& problem = job_.problem;
    const Triple reach = problem.reach();
    const std::size_t taps = (2 * static_cast<std::size_t>(reach.x)) + 1;
    const Sum* weights = weights_.data();
    std::ranges::fill(total_, 0);
    for (int dz = -reach.z; dz <= reach.z; ++dz) {
      std::ranges::fill(of_slice_, 0);
      for (int dy = -reach.y; dy <= reach.y; ++dy, weights += taps) {
        add_row({weights, taps}, y + dy, z + dz);
      }
      loops_.add_sums(of_slice_.data(), 1, total_);
    }
    const std::span means = job_.output.subspan(problem.row_start(y, z), problem.width());
    if constexpr (P::is_box) {
      loops_.divide(total_.data(), box_divider<T, Sum>(problem), means);
    } else {
      ellipsoid_means_.write(total_.data(), y, z, means.data());
    }
  }

 private:
  void add_row(std::span<const Sum> weights, int y, int z) {
    const Triple size = job_.problem.size;
    const int inside_y = std::clamp(y, 0, size.y - 1), inside_z = std::clamp(z, 0, size.z - 1);
    if (!P::is_box && (inside_y != y || inside_z != z)) return;
    loops_.add_voxels(&job_.input[job_.problem.row_start(inside_y, inside_z)], 1, row_.cleared());
    if (P::is_box) row_.repeat_edges();
    loops_.correlate(row_.data(), weights, of_slice_);
  }

  const Job<P>& job_;
  const std::vector<Sum>& weights_;
  RowLoops<T, Sum> loops_ = RowLoops<T, Sum>::best();
  PaddedRow<Sum> row_;
  std::vector<Sum> of_slice_, total_;
  EllipsoidMeans<T, Sum> ellipsoid_means_;
};

struct Convolve {
  template <class P>
  static Steps prepare(Job<P> job, cpu::Queue& queue) {
    return with_sum_type(job.problem, [&]<class Sum>(Sum) -> Steps {
      const HalfDepths depths(job.problem.radius, job.problem.reach());
      return {.launch = [=, &queue, weights = kernel_weights<Sum>(job.problem)] {
        for_rows(queue, job.problem, [&] { return Convolution<P, Sum>(job, weights, depths); });
      }};
    });
  }
};

template <class T, class Sum>
class ThreePasses {
 public:
  ThreePasses(const Job<Box<T>>& job, const cpu::Queue& queue)
      : job_(job),
        queue_(queue),
        in_z_(cpu::Queue::allocate<Sum>(job.problem.outputs())),
        in_y_(cpu::Queue::allocate<Sum>(job.problem.outputs())) {
    const int reach = job.problem.reach().x;
    for (int dx = -reach; dx <= reach; ++dx) {
      weights_in_x_.push_back(static_cast<Sum>(box_weight(dx, job.problem.radius.x, reach)));
    }
  }

  void operator()() const {
    const Filter& filter = job_.problem;
    for_rows(queue_, filter, [&] { return [&](int y, int z) { sum_in_z(y, z); }; });
    for_rows(queue_, filter, [&] { return [&](int y, int z) { sum_in_y(y, z); }; });
    for_rows(queue_, filter, [&] {
      return [&, row = PaddedRow<Sum>(filter)](int y, int z) mutable { finish(y, z, row); };
    });
  }

 private:
  [[nodiscard]] std::span<Sum> cleared_row(const cpu::Buffer<Sum>& sums, int y, int z) const {
    const std::span row(sums.get() + job_.problem.row_start(y, z), job_.problem.width());
    std::ranges::fill(row, 0);
    return row;
  }

  void for_window(int Triple::* axis, int centre, const auto& add) const {
    const Filter& filter = job_.problem;
    const int reach = filter.reach().*axis;
    for (int offset = -reach; offset <= reach; ++offset) {
      add(std::clamp(centre + offset, 0, filter.size.*axis - 1),
          static_cast<Sum>(box_weight(offset, filter.radius.*axis, reach)));
    }
  }

  void sum_in_z(int y, int z) const {
    const std::span sums = cleared_row(in_z_, y, z);
    for_window(&Triple::z, z, [&](int slice, Sum weight) {
      loops_.add_voxels(&job_.input[job_.problem.row_start(y, slice)], weight, sums);
    });
  }

  void sum_in_y(int y, int z) const {
    const std::span sums = cleared_row(in_y_, y, z);
    for_window(&Triple::y, y, [&](int row, Sum weight) {
      loops_.add_sums(in_z_.get() + job_.problem.row_start(row, z), weight, sums);
    });
  }

  void finish(int y, int z, PaddedRow<Sum>& row) const {
    const Filter& filter = job_.problem;
    std::copy_n(in_y_.get() + filter.row_start(y, z), filter.width(), row.cleared().begin());
    row.repeat_edges();
    const std::span sums = cleared_row(in_y_, y, z);
    loops_.correlate(row.data(), weights_in_x_, sums);
    loops_.divide(sums.data(), divider_, job_.output.subspan(filter.row_start(y, z), sums.size()));
  }

  Job<Box<T>> job_;
  const cpu::Queue& queue_;
  cpu::Buffer<Sum> in_z_, in_y_;
  std::vector<Sum> weights_in_x_;
  RowLoops<T, Sum> loops_ = RowLoops<T, Sum>::best();
  Divider<T, Sum> divider_ = box_divider<T, Sum>(job_.problem);
};

struct Separable {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, cpu::Queue& queue) {
    return with_sum_type(job.problem, [&]<class Sum>(Sum) -> Steps {
      return {.launch = ThreePasses<T, Sum>(job, queue)};
    });
  }
};

/// The rows of a band. What it needs again for the next slices should stay in the second-level
/// cache, but each band also sums its neighbours' rows.
template <class P, class T = typename P::Output>
std::size_t rows_in_band(const P& problem) {
  constexpr std::size_t cache_bytes = 512U << 10U;
  const Triple reach = problem.reach();
  const bool runs = P::is_box && has_running_sums<T>(problem.radius);
  const std::size_t in_use =
      runs ? 16 : 2 * sizeof(T) * static_cast<std::size_t>(reach.z + part_step);
  return std::max(cache_bytes / (in_use * problem.width()),
                  (P::is_box && !runs ? 16 : 8) * static_cast<std::size_t>(reach.y + 1));
}

/// Such bands, and as many pieces in z as keep the threads busy.
std::vector<Part> parts_of(const Filter& filter, std::size_t rows, unsigned threads) {
  const std::size_t layers = divide_up(filter.depth(), part_step);
  const std::size_t bands = std::max(divide_up(filter.height(), rows), divide_up(threads, layers));
  const std::size_t pieces = std::min<std::size_t>(layers, threads / std::gcd(bands, threads));
  const auto cut = [](int size, std::size_t index, std::size_t parts) {
    const auto [first, end] = part_of((size + part_step - 1) / part_step, index, parts);
    return std::pair(first * part_step, std::min(end * part_step, size));
  };
  std::vector<Part> parts;
  for (std::size_t index = 0; index < bands * pieces; ++index) {
    const auto [top, bottom] = cut(filter.size.y, index / pieces, bands);
    const auto [front, back] = cut(filter.size.z, index % pieces, pieces);
    if (top < bottom) parts.push_back({top, bottom, front, back});
  }
  return parts;
}

struct Tuned {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, cpu::Queue& queue) {
    const P& problem = job.problem;
    const T* const input = job.input.data();
    T* const output = job.output.data();
    std::function<void(const Part&)> filter;
    if constexpr (P::is_box) {
      filter = [=](const Part& part) { pyramid_box(problem, input, part, output); };
      if constexpr (std::is_integral_v<T>) {
        if (has_running_sums<T>(problem.radius))
          filter = [=](const Part& part) { running_box(problem, input, part, output); };
      }
    } else {
      if (!has_narrow_sums(problem)) return as_stand_in(Convolve::prepare(job, queue));
      filter = [=, depths = HalfDepths(problem.radius, problem.reach())](const Part& part) {
        fused_ellipsoid(problem, depths, input, part, output);
      };
    }
    return {.launch = [filter, parts = parts_of(problem, rows_in_band(problem), queue.threads())] {
      cpu::Queue::for_each(parts.size(), [&](std::size_t index) { filter(parts[index]); });
    }};
  }
};

const bool added = add_for<Convolve, Box, Ellipsoid>("convolve") &&
                   add_for<Separable, Box>("separable") && add_for<Tuned, Box, Ellipsoid>("tuned");

}  // namespace
}  // namespace kerngauge::mean3d
