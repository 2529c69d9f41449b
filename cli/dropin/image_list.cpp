#include "cli/dropin/image_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "devices/host.hpp"
#include "devices/module.hpp"
#include "kernels/dpu/images.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {
namespace {

namespace fs = std::filesystem;

struct Line {
  std::size_t number;
  std::string text;
};

std::vector<Line> lines_of(const fs::path& list) {
  const std::string text = decoded_text(read_file(list), list);
  std::vector<Line> lines;
  std::size_t number = 0;
  for (std::string line : split(text, text.find('\n') != std::string::npos ? '\n' : '\r')) {
    constexpr const char* blanks = " \t\r";
    line.erase(line.find_last_not_of(blanks) + 1).erase(0, line.find_first_not_of(blanks));
    ++number;
    if (!line.empty()) lines.push_back({number, line});
  }
  if (lines.empty()) throw UsageError(list.string() + " lists no image");
  return lines;
}

bool takes_an_image(const models::Layer* input) {
  return input->rank == 4 && (input->shape.channels == 1 || input->shape.channels == 3);
}

dpu::Picture read_picture(const fs::path& image, const models::Model& model, dpu::Picture picture) {
  const auto decode = module_export<dpu::DecodeImage>("images", "kerngauge_decode_image");
  const std::string file = read_file(image);
  std::uint8_t* next = picture.data();
  for (const models::Layer* input : dpu::model_inputs(model)) {
    if (takes_an_image(input)) {
      std::vector<std::uint8_t> pixels = decode(file, input->shape);
      if (pixels.empty()) throw UsageError("OpenCV finds no image in " + image.string());
      // OpenCV gives blue first, as Caffe's networks take it. Those in ONNX files take red first.
      for (std::size_t i = 0; model.from_onnx && input->shape.channels == 3 && i < pixels.size();
           i += 3)
        std::swap(pixels[i], pixels[i + 2]);
      std::ranges::copy(pixels, next);
    }
    next += input->shape.size();
  }
  return picture;
}

}  // namespace

std::vector<dpu::Picture> read_image_list(const fs::path& list, const models::Model& model) {
  if (std::ranges::none_of(dpu::model_inputs(model), takes_an_image)) {
    throw UsageError(model.name + " takes no image; 'run ^dpu --input' times it on seeded input");
  }
  const std::vector<Line> lines = lines_of(list);
  const dpu::Picture seeded = dpu::seeded_picture(model);
  if (static_cast<double>(lines.size() * seeded.size()) > host_memory() / 2) {
    throw UsageError(
        fmt::format("{} lists {} images, which would fill more than half of the memory",
                    list.string(), lines.size()));
  }
  std::vector<dpu::Picture> pictures;
  for (const auto& [number, text] : lines) {
    std::error_code absent;
    const fs::path beside = list.parent_path() / text;
    const bool is_beside = !fs::exists(text, absent) && fs::exists(beside, absent);
    try {
      pictures.push_back(read_picture(is_beside ? beside : fs::path(text), model, seeded));
    } catch (const UsageError& fault) {
      throw UsageError(fmt::format("{}, line {}: {}", list.string(), number, fault.what()));
    }
  }
  return pictures;
}

}  // namespace kerngauge::cli
