#include "kernels/arrays/images.hpp"

#include <boost/io/ios_state.hpp>
#include <iostream>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace kerngauge::arrays {
namespace {

Picture decode(std::string_view file) {
  cv::setNumThreads(0);
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  // OpenCV writes some of its complaints straight to that stream.
  const boost::io::ios_rdbuf_saver silenced(std::cerr, nullptr);
  try {
    cv::Mat image = cv::imdecode(
        cv::_InputArray(reinterpret_cast<const uchar*>(file.data()), static_cast<int>(file.size())),
        cv::IMREAD_UNCHANGED);
    if (image.channels() == 3) cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
    if (image.channels() == 4) cv::cvtColor(image, image, cv::COLOR_BGRA2RGBA);
    const auto bytes = std::as_bytes(std::span(image.datastart, image.dataend));
    return {{.type = {'u', image.depth() == CV_16U ? 16U : 8U},
             .width = static_cast<std::size_t>(image.cols),
             .height = static_cast<std::size_t>(image.rows),
             .channels = static_cast<std::size_t>(image.channels())},
            {bytes.begin(), bytes.end()}};
  } catch (const cv::Exception&) {
    return {};
  }
}

}  // namespace

extern "C" const DecodePicture kerngauge_decode_picture = decode;

}  // namespace kerngauge::arrays
