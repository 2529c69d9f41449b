#include "support/arrays/tiff_writer.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <memory>

#include "support/files.hpp"
#include "support/pattern.hpp"
#include "support/process/memory_file.hpp"

namespace kerngauge::arrays {
namespace {

std::string imagej_description(std::size_t slices, const Calibration& calibration) {
  const auto& [x, y, z] = calibration;
  std::string text = fmt::format("ImageJ=1.11a\nimages={0}\nslices={0}\nloop=false\n", slices);
  if (!x.unit.empty()) text += fmt::format("unit={}\n", x.unit);
  if (y.value > 0 && y.unit != x.unit) text += fmt::format("yunit={}\n", y.unit);
  if (z.value > 0 && z.unit != x.unit) text += fmt::format("zunit={}\n", z.unit);
  if (z.value > 0) text += fmt::format("spacing={}\n", z.value);
  return text;
}

void set_resolution(TIFF* tiff, const Calibration& calibration) {
  const auto& [x, y, z] = calibration;
  if (x.value <= 0 || y.value <= 0) return;
  const int metric = x.unit == "cm" ? RESUNIT_CENTIMETER : RESUNIT_NONE;
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, x.unit == "inch" ? RESUNIT_INCH : metric);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / x.value);
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / y.value);
}

}  // namespace

bool has_tiff_name(const std::filesystem::path& path) { return Pattern(R"((?i)\.tiff?$)")(path); }

std::string tiff_file(NumberType type, std::vector<std::size_t> shape, std::string_view values,
                      const Calibration& calibration) {
  shape.insert(shape.begin(), 2, 1);
  const std::size_t width = shape.back(), height = shape[shape.size() - 2];
  const std::size_t page_bytes = width * height * type.size(), pages = values.size() / page_bytes;
  constexpr std::size_t directory_bytes = 512, most_in_classic_tiff = 0xFFFFFFFF;
  const bool is_big = (page_bytes + directory_bytes) * (pages + 1) > most_in_classic_tiff;
  const MemoryFile file;
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> handle(
      TIFFOpen(file.path().c_str(), is_big ? "w8" : "w"), TIFFClose);
  TIFF* const tiff = handle.get();
  if (tiff == nullptr) throw std::runtime_error("libtiff cannot start a file");
  const int integer_format = type.kind == 'i' ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  // Readers of ImageJ's format take the pixels of all pages for one block, so the directories come
  // first.
  for (std::size_t page = 0; page < pages; ++page) {
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(width));
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(height));
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(height));
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, type.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 type.kind == 'f' ? SAMPLEFORMAT_IEEEFP : integer_format);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    set_resolution(tiff, calibration);
    if (page == 0)
      TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, imagej_description(pages, calibration).c_str());
    if (TIFFDeferStrileArrayWriting(tiff) == 0 || TIFFWriteCheck(tiff, 0, "tiff_file") == 0 ||
        TIFFWriteDirectory(tiff) == 0)
      throw std::runtime_error("libtiff cannot describe a page");
  }
  for (std::size_t page = 0; page < pages; ++page) {
    std::string pixels(values.substr(page * page_bytes, page_bytes));
    if ((page == 0 ? TIFFSetDirectory(tiff, 0) : TIFFReadDirectory(tiff)) == 0 ||
        TIFFWriteRawStrip(tiff, 0, pixels.data(), std::ssize(pixels)) < 0 ||
        TIFFForceStrileArrayWriting(tiff) == 0)
      throw std::runtime_error("libtiff cannot write a page");
  }
  return read_file(file.path(), std::string::npos);
}

}  // namespace kerngauge::arrays
