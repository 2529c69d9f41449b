// `mat`: OpenCV on the processor.
#include <fmt/format.h>

#include "devices/cpu/queue.hpp"
#include "kernels/multiply/cv_image.hpp"

namespace kerngauge::multiply {
namespace {

/// Whether this OpenCV overflows on the input shows only in its output. That is no fault of the
/// machine or of a change, so the case is left out.
template <class T>
void blame_overflow(const Job<Multiply<T>>& job) {
  for (std::size_t i = 0; i < job.output.size(); ++i) {
    const double exact = 1.0 * job.input.first[i] * job.input.factor[i];
    if (exact >= 0x1p31 && job.output[i] != std::numeric_limits<T>::max()) {
      throw Unavailable(
          fmt::format("OpenCV {} overflows on a product of 2^31 or more, which this input has",
                      cv::getVersionString()));
    }
  }
}

/// cv::multiply is serial whatever cv::setNumThreads says, so each thread gets a band of rows.
template <class T>
Steps mat(Job<Multiply<T>> job, cpu::Queue& queue) {
  const cv::Mat first = as_mat(job.problem, job.input.first.data());
  const cv::Mat factor = as_mat(job.problem, job.input.factor.data());
  const cv::Mat product = as_mat(job.problem, job.output.data());
  const auto band_start = [rows = job.problem.height, bands = queue.threads()](std::size_t band) {
    return static_cast<int>(band * rows / bands);
  };
  Steps steps{.launch =
                  [=, &queue] {
                    queue.for_each_thread([&](std::size_t band) {
                      const cv::Range rows(band_start(band), band_start(band + 1));
                      if (rows.empty()) return;
                      cv::multiply(first.rowRange(rows), factor.rowRange(rows),
                                   product.rowRange(rows));
                    });
                  },
              .notes = {{"opencv", cv::getVersionString()}}};
  if constexpr (std::is_same_v<T, U16>) {
    if (!job.problem.source.file.empty()) {
      steps.download = [job, checks = std::make_shared<int>(0)] {
        if ((*checks)++ == 0) blame_overflow(job);  // Later calls may be timed.
      };
    }
  }
  return steps;
}

const bool added = add_variant("mat", mat<U8>, mat<U16>, mat<float>);

const bool versioned = add_library("opencv", cv::getVersionString);

}  // namespace
}  // namespace kerngauge::multiply
