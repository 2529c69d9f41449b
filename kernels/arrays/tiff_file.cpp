#include "kernels/arrays/tiff_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdarg>

namespace kerngauge::arrays {
namespace {

/// libtiff's first since this was cleared. Before 4.5, its handlers belong to no file.
thread_local std::string complaint;

void note_error(const char* module, const char* format, va_list arguments) {
  // libtiff goes on without a tag whose value is bad, such as an Orientation of 0, unless the
  // pixels need it.
  if (module != nullptr && std::string_view(module) == "_TIFFVSetField") return;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (complaint.empty()) complaint = text.data();
}

/// libtiff only warns of a tag that lies beyond the file's end, or of pages that run in a circle.
void note_warning(const char* module, const char* format, va_list arguments) {
  const std::string_view text = format;
  if (text.starts_with("IO error") || text.find("loop") != std::string_view::npos) {
    note_error(module, format, arguments);
  }
}

/// Copies one sample of each pixel of a row. Numbers of 1 or 12 bits, say, are packed with the
/// highest bit first.
void copy_samples(const std::byte* row, std::size_t sample, std::size_t samples, NumberType type,
                  std::span<std::byte> to) {
  const std::size_t size = type.size();
  if (type.bits == 8 * size) {
    copy_channel(row + (sample * size), samples, size, to);
    return;
  }
  for (std::size_t pixel = 0; pixel < to.size() / size; ++pixel) {
    unsigned value = 0;
    const std::size_t first = ((pixel * samples) + sample) * type.bits;
    for (std::size_t bit = first; bit < first + type.bits; ++bit)
      value = (value << 1U) | (std::to_integer<unsigned>(row[bit / 8] >> (7 - (bit % 8))) & 1U);
    const auto wide = static_cast<std::uint16_t>(value);
    if (size == 1) to[pixel] = static_cast<std::byte>(value);
    if (size == 2) std::memcpy(&to[2 * pixel], &wide, size);
  }
}

std::string compression_name(std::uint16_t scheme) {
  if (const TIFFCodec* const known = TIFFFindCODEC(scheme)) return known->name;
  if ((scheme >= 33003 && scheme <= 33005) || scheme == 34712) return "JPEG 2000";
  if (scheme == 22610 || scheme == 34934) return "JPEG XR";
  if (scheme == 50002 || scheme == 52546) return "JPEG XL";
  return scheme == 34933 ? "PNG" : fmt::format("number {}", scheme);
}

}  // namespace

NumberType PageFormat::type() const {
  if (kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID) return {bits == 1 ? 'b' : 'u', bits};
  if (kind == SAMPLEFORMAT_INT) return {'i', bits};
  return {kind == SAMPLEFORMAT_IEEEFP ? 'f' : 'c', bits};
}

std::string PageFormat::text() const {
  return fmt::format("{}x{} with {} of {}", width, height, samples, type().name());
}

template <class T>
T TiffFile::field(std::uint32_t tag) const {
  T value{};
  TIFFGetFieldDefaulted(tiff(), tag, &value);
  return value;
}

TiffFile::TiffFile(const Path& file) : path(file), raw_(file) {
  TIFFSetErrorHandler(note_error);
  TIFFSetWarningHandler(note_warning);
  complaint.clear();
  handle_.reset(TIFFOpen(path.c_str(), "rm"));  // Mapped pages would count as our memory.
  require(handle_ != nullptr);
  for (add_page(); TIFFLastDirectory(tiff()) == 0; add_page())
    require(TIFFReadDirectory(tiff()) != 0);
  turn_to(0);
}

void TiffFile::require(bool succeeded) const {
  if (succeeded && complaint.empty()) return;
  refuse(path, fmt::format("the file is cut short or damaged (libtiff: {})",
                           complaint.empty() ? "a tag has a bad value" : complaint));
}

void TiffFile::add_page() {
  const std::string name = fmt::format("page {}", pages.size() + 1);
  const Page page{
      TIFFCurrentDirOffset(tiff()),
      {field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
       field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
       field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)},
      (field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0,
      field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE};
  if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    refuse(path, "its pages are volumes (ImageDepth); save a page for each slice");
  }
  // libtiff takes a cut link to the next page for the end of the stack.
  const bool big_endian = TIFFIsBigEndian(tiff()) != 0;
  const bool big = raw_.number(2, 2, big_endian) == TIFF_VERSION_BIG;
  const auto tags = static_cast<double>(raw_.number(page.directory, big ? 8 : 2, big_endian));
  raw_.require(page.directory, big ? 16 + (20 * tags) : 6 + (12 * tags), name);

  const std::uint32_t pieces =
      TIFFIsTiled(tiff()) != 0 ? TIFFNumberOfTiles(tiff()) : TIFFNumberOfStrips(tiff());
  double stored = 0;
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    const auto bytes = static_cast<double>(TIFFGetStrileByteCount(tiff(), piece));
    raw_.require(TIFFGetStrileOffset(tiff(), piece), bytes, name);
    require(true);
    stored += bytes;
  }
  if (!page.is_compressed && stored < page.format.bytes()) {
    refuse(path, fmt::format("the file is cut short: {} has {:.0f} of its {:.0f} bytes", name,
                             stored, page.format.bytes()));
  }
  pages.push_back(page);
}

void TiffFile::turn_to(std::size_t page) {
  complaint.clear();
  require(TIFFSetSubDirectory(tiff(), pages[page].directory) != 0);
}

std::string TiffFile::text(std::uint32_t tag) const {
  const char* value = nullptr;
  return TIFFGetField(tiff(), tag, &value) != 0 ? value : "";
}

std::size_t TiffFile::private_count(std::uint32_t tag) const {
  const TIFFField* const known = TIFFFindField(tiff(), tag, TIFF_ANY);
  std::uint32_t count = 0;
  const void* values = nullptr;
  if (known != nullptr && TIFFFieldReadCount(known) == TIFF_VARIABLE2)
    TIFFGetField(tiff(), tag, &count, &values);
  return count;
}

std::string_view TiffFile::private_bytes(std::uint32_t tag) const {
  std::uint32_t count = 0;
  const char* bytes = nullptr;
  if (private_count(tag) > 0 &&
      TIFFDataWidth(TIFFFieldDataType(TIFFFindField(tiff(), tag, TIFF_ANY))) == 1)
    TIFFGetField(tiff(), tag, &count, &bytes);
  return {bytes, count};
}

Calibration TiffFile::resolution() const {
  const auto code = field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  const char* const metric = code == RESUNIT_CENTIMETER ? "cm" : "";
  const auto along = [&](std::uint32_t tag) {
    float pixels = 0;
    TIFFGetField(tiff(), tag, &pixels);
    return pixels > 0 ? Length{1.0 / pixels, code == RESUNIT_INCH ? "inch" : metric} : Length{};
  };
  return {along(TIFFTAG_XRESOLUTION), along(TIFFTAG_YRESOLUTION)};
}

bool TiffFile::may_have_block_of(std::size_t planes) {
  const Page& first = pages.front();
  if (pages.size() > 1 || first.is_compressed || first.format.bits % 8 != 0 ||
      TIFFIsTiled(tiff()) != 0)
    return false;
  // A page that was saved alone is followed by its directory, or by the end of the file.
  const std::uint64_t start = TIFFGetStrileOffset(tiff(), 0);
  const auto room =
      static_cast<double>((first.directory > start ? first.directory : raw_.size()) - start);
  return first.directory > start ? room >= first.format.bytes() * static_cast<double>(planes)
                                 : room > 2 * std::ceil(first.format.bytes() / 2);
}

void TiffFile::extend_first_page(std::size_t planes) {
  Page page = pages.front();
  raw_.require(TIFFGetStrileOffset(tiff(), 0), page.format.bytes() * static_cast<double>(planes),
               fmt::format("its {} pages", planes));
  while (++page.plane_in_block < planes) pages.push_back(page);
}

void TiffFile::read_from_block(const Page& page, std::uint16_t sample, std::span<std::byte> slice) {
  const std::size_t size = page.format.type().size(), samples = page.format.samples;
  std::vector<std::byte> pixels(slice.size() * samples);
  raw_.read(TIFFGetStrileOffset(tiff(), 0) + (page.plane_in_block * pixels.size()), pixels);
  if (field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    copy_channel(&pixels[sample * slice.size()], 1, size, slice);
  } else {
    copy_channel(&pixels[sample * size], samples, size, slice);
  }
  if (TIFFIsByteSwapped(tiff()) != 0) swap_byte_order(slice, size);
}

void TiffFile::read(std::size_t page, std::uint16_t sample, std::span<std::byte> slice) {
  if (slice.empty() && !pages[page].is_compressed) return;
  turn_to(page);
  if (pages[page].plane_in_block > 0) {
    read_from_block(pages[page], sample, slice);
    return;
  }
  if (const auto scheme = field<std::uint16_t>(TIFFTAG_COMPRESSION);
      TIFFIsCODECConfigured(scheme) == 0) {
    refuse(path, fmt::format("its compression is {}, which this libtiff cannot decode; save it "
                             "with Deflate, LZW or none",
                             compression_name(scheme)));
  }
  ask_for_rgb();
  // It is read in pieces, which are tiles or single rows.
  const PageFormat& format = pages[page].format;
  const bool tiled = TIFFIsTiled(tiff()) != 0;
  const bool in_planes = field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const std::uint16_t plane = in_planes ? sample : 0;
  const std::size_t side_by_side = in_planes ? 1 : format.samples;
  const std::size_t columns = tiled ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : format.width;
  const std::size_t rows = tiled ? field<std::uint32_t>(TIFFTAG_TILELENGTH) : 1;
  const std::size_t size = format.type().size();
  const std::size_t row_bytes = ((columns * side_by_side * format.bits) + 7) / 8;
  constexpr double largest_piece = 1U << 30U;
  if (static_cast<double>(rows) * static_cast<double>(row_bytes) > largest_piece) {
    refuse(path, "one of its tiles or rows is over 1 GiB");
  }
  std::vector<std::byte> piece(rows * row_bytes);
  for (std::size_t top = 0; top < format.height; top += rows) {
    for (std::size_t left = 0; left < format.width; left += columns) {
      const auto x = static_cast<std::uint32_t>(left), y = static_cast<std::uint32_t>(top);
      require(tiled ? TIFFReadTile(tiff(), piece.data(), x, y, 0, plane) >= 0
                    : TIFFReadScanline(tiff(), piece.data(), y, plane) >= 0);
      const std::size_t rows_kept = slice.empty() ? 0 : std::min(rows, format.height - top);
      for (std::size_t row = 0; row < rows_kept; ++row) {
        copy_samples(&piece[row * row_bytes], sample - plane, side_by_side, format.type(),
                     slice.subspan((((top + row) * format.width) + left) * size,
                                   std::min(columns, format.width - left) * size));
      }
    }
  }
}

void TiffFile::ask_for_rgb() {
  if (field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR) return;
  if (field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG) {
    refuse(path, "its colours are YCbCr; convert it to RGB or grey");
  }
  TIFFSetField(tiff(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

}  // namespace kerngauge::arrays
