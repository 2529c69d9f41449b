// `mat`: OpenCV on the processor.
#include "devices/cpu/queue.hpp"
#include "kernels/multiply/cv_image.hpp"

namespace kerngauge::multiply {
namespace {

/// cv::multiply is serial whatever cv::setNumThreads says, so each thread gets a band of rows.
template <class T>
Steps mat(Job<Multiply<T>> job, cpu::Queue& queue) {
  const cv::Mat first = as_mat(job.problem, job.input.first.data());
  const cv::Mat factor = as_mat(job.problem, job.input.factor.data());
  const cv::Mat product = as_mat(job.problem, job.output.data());
  const auto band_start = [rows = job.problem.height, bands = queue.threads()](std::size_t band) {
    return static_cast<int>(band * rows / bands);
  };
  return {.launch =
              [=, &queue] {
                queue.for_each_thread([&](std::size_t band) {
                  const cv::Range rows(band_start(band), band_start(band + 1));
                  if (rows.empty()) return;
                  cv::multiply(first.rowRange(rows), factor.rowRange(rows), product.rowRange(rows));
                });
              },
          .notes = {{"opencv", cv::getVersionString()}}};
}

const bool added = add_variant("mat", mat<U8>, mat<U16>, mat<float>);

}  // namespace
}  // namespace kerngauge::multiply
