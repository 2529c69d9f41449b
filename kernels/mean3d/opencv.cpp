// `opencv`: cv::boxFilter sums each slice, and a running sum joins the slices.
#include <opencv2/imgproc.hpp>

#include "devices/cpu/queue.hpp"
#include "kernels/mean3d/cpu_rows.hpp"

namespace kerngauge::mean3d {
namespace {

/// Whether doubles hold every sum of the voxels exactly. If not, what leaves a running sum does not
/// take itself away: a NaN stays, and so does the rounding of a large value.
template <class T>
bool running_sums_are_exact(const Job<Box<T>>& job) {
  if constexpr (std::is_floating_point_v<T>) {
    float largest = 0;
    for (const float voxel : job.input) largest = std::max(largest, std::abs(voxel));
    if (!std::isfinite(largest)) return false;
    int exponent = 0;
    std::frexp(largest * voxels_in_box(job.problem.radius), &exponent);
    const double to_whole = std::ldexp(1.0, std::numeric_limits<double>::digits - 1 - exponent);
    return std::ranges::all_of(
        job.input, [&](float voxel) { return std::trunc(voxel * to_whole) == voxel * to_whole; });
  }
  return true;
}

/// One thread's slices, with the sums of the last few in a ring.
template <class T, class Sum>
class Band {
 public:
  Band(const Job<Box<T>>& job, std::pair<int, int> slices, bool running)
      : job_(job),
        slices_(std::move(slices)),
        running_(running),
        total_(job.problem.slice()),
        ring_(std::min((2 * static_cast<std::size_t>(job.problem.radius.z)) + 1,
                       job.problem.depth())) {}

  void filter() {
    const Filter& filter = job_.problem;
    const auto [front, back] = slices_;
    const int radius = filter.radius.z;
    const auto divider = box_divider<T, Sum>(filter);
    int summed = std::max(front - radius, 0);
    for (int z = front; z < back; ++z) {
      for (; summed <= std::min(z + radius, filter.size.z - 1); ++summed) sum_slice(summed);
      const std::span means = job_.output.subspan(filter.row_start(0, z), filter.slice());
      if (running_) {
        if (z == front) total_of(z - radius, z + radius);
        loops_.slide(sums_of(z + radius), sums_of(z - radius), total_.data(), divider, means);
      } else {
        total_of(z - radius, z + radius + 1);
        loops_.divide(total_.data(), divider, means);
      }
    }
  }

 private:
  cv::Mat& slot_of(int z) {
    const auto inside = static_cast<std::size_t>(std::clamp(z, 0, job_.problem.size.z - 1));
    return ring_[inside % ring_.size()];
  }
  const Sum* sums_of(int z) { return reinterpret_cast<const Sum*>(slot_of(z).data); }

  void total_of(int first, int end) {
    std::ranges::fill(total_, 0);
    for (int z = first; z < end; ++z) loops_.add_sums(sums_of(z), 1, total_);
  }

  void sum_slice(int z) {
    const auto& [size, radius, source] = job_.problem;
    cv::Mat slice(size.y, size.x, cv::DataType<T>::type,
                  const_cast<T*>(&job_.input[job_.problem.row_start(0, z)]));
    constexpr int depth = std::is_integral_v<Sum> ? CV_32S : CV_64F;
    // OpenCV sums integers in 32 bits, whatever depth it is asked for.
    if (std::is_integral_v<T> && depth == CV_64F) slice.convertTo(slice, CV_64F);
    const cv::Size window((2 * radius.x) + 1, (2 * radius.y) + 1);
    if (running_) {
      cv::boxFilter(slice, slot_of(z), depth, window, {-1, -1}, false, cv::BORDER_REPLICATE);
    } else {
      cv::sepFilter2D(slice, slot_of(z), depth, cv::Mat::ones(1, window.width, depth),
                      cv::Mat::ones(1, window.height, depth), {-1, -1}, 0, cv::BORDER_REPLICATE);
    }
  }

  Job<Box<T>> job_;
  std::pair<int, int> slices_;
  bool running_;
  RowLoops<T, Sum> loops_ = RowLoops<T, Sum>::best();
  arrays::Array<Sum> total_;
  std::vector<cv::Mat> ring_;
};

template <class T, class Sum>
Steps in_bands(const Job<Box<T>>& job, cpu::Queue& queue) {
  const bool running = running_sums_are_exact(job);
  const std::size_t count = std::min<std::size_t>(queue.threads(), job.problem.depth());
  const auto bands = std::make_shared<std::vector<Band<T, Sum>>>();
  for (std::size_t band = 0; band < count; ++band) {
    bands->emplace_back(job, part_of(job.problem.size.z, band, count), running);
  }
  Steps steps{.launch =
                  [bands, &queue] {
                    queue.for_each_thread([&](std::size_t thread) {
                      if (thread < bands->size()) (*bands)[thread].filter();
                    });
                  },
              .notes = {{"opencv", cv::getVersionString()}}};
  if (!running) {
    steps.notes["caveat"] =
        "boxFilter's running sums would carry a NaN or a rounding error of these floats beyond its "
        "windows, so opencv ran sepFilter2D and summed each window in z anew";
  }
  return steps;
}

struct Opencv {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, cpu::Queue& queue) {
    if (job.problem.slice() * sizeof(double) > std::numeric_limits<int>::max()) {
      throw Unavailable("OpenCV's filters count bytes in 31 bits");
    }
    cv::setNumThreads(0);  // The arena has the threads.
    if constexpr (std::is_integral_v<T>) {
      if (has_narrow_sums(job.problem)) return in_bands<T, Narrow<T>>(job, queue);
    }
    return in_bands<T, double>(job, queue);
  }
};

const bool added = add_for<Opencv, Box>("opencv");

}  // namespace
}  // namespace kerngauge::mean3d
