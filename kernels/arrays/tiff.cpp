// TIFF stacks, through libtiff.
#include <fmt/format.h>
#include <tiffio.h>

#include <array>
#include <cstdarg>
#include <memory>

#include "kernels/arrays/page_order.hpp"
#include "kernels/arrays/stack_file.hpp"
#include "support/arrays/raw_file.hpp"

namespace kerngauge::arrays {
namespace {

using Path = std::filesystem::path;

/// The first since it was cleared. Before 4.5, libtiff's handlers belong to no file.
thread_local std::string complaint;

void note_error(const char* /*module*/, const char* format, va_list arguments) {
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

struct PageFormat {
  std::uint32_t width = 0, height = 0;
  std::uint16_t samples = 1, bits = 0, kind = 0;

  bool operator==(const PageFormat&) const = default;
  [[nodiscard]] std::string dtype() const {
    if (bits % 8 != 0) return fmt::format("{}-bit", bits);
    if (kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID) return fmt::format("u{}", bits);
    if (kind == SAMPLEFORMAT_INT) return fmt::format("i{}", bits);
    return fmt::format("{}{}", kind == SAMPLEFORMAT_IEEEFP ? "f" : "complex", bits);
  }
  [[nodiscard]] std::string text() const {
    return fmt::format("{}x{} with {} of {}", width, height, samples, dtype());
  }
  [[nodiscard]] double bytes() const { return 1.0 * width * height * samples * bits / 8; }
};

class Tiff {
 public:
  explicit Tiff(const Path& path) : path_(path), raw_(path) {
    TIFFSetErrorHandler(note_error);
    TIFFSetWarningHandler(note_warning);
    complaint.clear();
    handle_.reset(TIFFOpen(path.c_str(), "rm"));  // Mapped pages would count as our memory.
    require(handle_ != nullptr);
    const char* text = nullptr;
    const std::string description =
        TIFFGetField(tiff(), TIFFTAG_IMAGEDESCRIPTION, &text) != 0 ? text : "";
    find_pages();
    order_ = page_order(path, description, pages_.size(), 1.0 * format_.width * format_.height,
                        format_.samples);
    if (order_.pages() != pages_.size()) find_contiguous_pages();
  }

  [[nodiscard]] StackLayout layout() const {
    return {format_.dtype(),
            format_.width,
            format_.height,
            order_.slices.count,
            order_.channels.count * format_.samples,
            order_.frames.count};
  }

  void read(std::size_t channel, std::size_t frame, std::span<std::byte> voxels) {
    if (voxels.empty() && !compressed_) return;
    const auto sample = static_cast<std::uint16_t>(channel % format_.samples);
    const std::size_t length = voxels.size() / order_.slices.count;
    for (std::size_t z = 0; z < order_.slices.count; ++z) {
      const std::size_t page = order_.page(channel / format_.samples, z, frame);
      const std::span slice = voxels.subspan(z * length, length);
      if (contiguous_from_ > 0) {
        read_contiguous(page, sample, slice);
      } else {
        read_page(page, sample, slice);
      }
    }
  }

 private:
  [[nodiscard]] TIFF* tiff() const { return handle_.get(); }
  [[nodiscard]] std::size_t element_size() const { return format_.bits / 8U; }
  template <class T>
  [[nodiscard]] T field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(tiff(), tag, &value);
    return value;
  }

  void require(bool succeeded) const {
    if (succeeded && complaint.empty()) return;
    refuse(path_, fmt::format("the file is cut short or damaged (libtiff: {})", complaint));
  }

  void find_pages() {
    for (bool more = true; more; more = TIFFReadDirectory(tiff()) != 0) {
      require_whole_page();
      if ((field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) continue;
      const PageFormat format = page_format();
      if (pages_.empty()) format_ = format;
      if (format != format_) {
        refuse(path_, fmt::format("page {} is {}, but the first is {}", pages_.size() + 1,
                                  format.text(), format_.text()));
      }
      pages_.push_back(TIFFCurrentDirOffset(tiff()));
    }
    require(true);
    if (pages_.empty()) refuse(path_, "it holds only thumbnails");
    const std::string dtype = format_.dtype();
    if (dtype != "u8" && dtype != "u16" && dtype != "f32") {
      refuse(path_, fmt::format("its type is {}; convert it to one of u8, u16, f32", dtype));
    }
  }

  [[nodiscard]] PageFormat page_format() const {
    if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
      refuse(path_, "its pages are volumes (ImageDepth); save a page for each slice");
    }
    return {field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
            field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
            field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
            field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)};
  }

  void require_whole_page() {
    const std::string page = fmt::format("page {}", pages_.size() + 1);
    // libtiff takes a cut link to the next page for the end of the stack.
    const bool big = raw_.number(2, 2, TIFFIsBigEndian(tiff()) != 0) == TIFF_VERSION_BIG;
    const std::size_t start = TIFFCurrentDirOffset(tiff());
    const auto tags =
        static_cast<double>(raw_.number(start, big ? 8 : 2, TIFFIsBigEndian(tiff()) != 0));
    raw_.require(start, big ? 16 + (20 * tags) : 6 + (12 * tags), page);

    const std::uint32_t pieces =
        TIFFIsTiled(tiff()) != 0 ? TIFFNumberOfTiles(tiff()) : TIFFNumberOfStrips(tiff());
    double stored = 0;
    for (std::uint32_t piece = 0; piece < pieces; ++piece) {
      const auto bytes = static_cast<double>(TIFFGetStrileByteCount(tiff(), piece));
      raw_.require(TIFFGetStrileOffset(tiff(), piece), bytes, page);
      require(true);
      stored += bytes;
    }
    const bool compressed = field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
    compressed_ = compressed_ || compressed;
    if (!compressed && stored < page_format().bytes()) {
      refuse(path_, fmt::format("the file is cut short: {} has {:.0f} of its {:.0f} bytes", page,
                                stored, page_format().bytes()));
    }
  }

  /// Past 4 GiB, ImageJ describes only the first page, and the pixels of the others follow it.
  void find_contiguous_pages() {
    require(TIFFSetSubDirectory(tiff(), pages_.front()) != 0);
    if (pages_.size() > 1 || compressed_ || TIFFIsTiled(tiff()) != 0) {
      refuse(path_, fmt::format("its description has {} pages, but the file has {}", order_.pages(),
                                pages_.size()));
    }
    contiguous_from_ = TIFFGetStrileOffset(tiff(), 0);
    raw_.require(contiguous_from_, format_.bytes() * static_cast<double>(order_.pages()),
                 fmt::format("its {} pages", order_.pages()));
  }

  void read_contiguous(std::size_t page, std::uint16_t sample, std::span<std::byte> slice) {
    std::vector<std::byte> pixels(slice.size() * format_.samples);
    raw_.read(contiguous_from_ + (page * pixels.size()), pixels);
    copy_channel(&pixels[sample * element_size()], format_.samples, element_size(), slice);
    if (TIFFIsByteSwapped(tiff()) != 0) swap_byte_order(slice, element_size());
  }

  /// In blocks, which are tiles or single rows.
  void read_page(std::size_t page, std::uint16_t sample, std::span<std::byte> slice) {
    complaint.clear();
    require(TIFFSetSubDirectory(tiff(), pages_[page]) != 0);
    ask_for_rgb();
    const bool tiled = TIFFIsTiled(tiff()) != 0;
    const bool in_planes = field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const std::uint16_t plane = in_planes ? sample : 0;
    const std::size_t side_by_side = in_planes ? 1 : format_.samples;
    const std::size_t columns = tiled ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : format_.width;
    const std::size_t rows = tiled ? field<std::uint32_t>(TIFFTAG_TILELENGTH) : 1;
    const std::size_t size = element_size(), row_bytes = columns * side_by_side * size;
    constexpr double largest_block = 1U << 30U;
    if (static_cast<double>(rows) * static_cast<double>(row_bytes) > largest_block) {
      refuse(path_, "one of its tiles or rows is over 1 GiB");
    }
    std::vector<std::byte> block(rows * row_bytes);
    for (std::size_t top = 0; top < format_.height; top += rows) {
      for (std::size_t left = 0; left < format_.width; left += columns) {
        const auto x = static_cast<std::uint32_t>(left), y = static_cast<std::uint32_t>(top);
        require(tiled ? TIFFReadTile(tiff(), block.data(), x, y, 0, plane) >= 0
                      : TIFFReadScanline(tiff(), block.data(), y, plane) >= 0);
        const std::size_t rows_kept = slice.empty() ? 0 : std::min(rows, format_.height - top);
        for (std::size_t row = 0; row < rows_kept; ++row) {
          copy_channel(&block[(row * row_bytes) + ((sample - plane) * size)], side_by_side, size,
                       slice.subspan((((top + row) * format_.width) + left) * size,
                                     std::min(columns, format_.width - left) * size));
        }
      }
    }
  }

  void ask_for_rgb() {
    if (field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR) return;
    if (field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG) {
      refuse(path_, "its colours are YCbCr; convert it to RGB or grey");
    }
    TIFFSetField(tiff(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }

  Path path_;
  RawFile raw_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_{nullptr, TIFFClose};
  PageFormat format_;
  std::vector<std::uint64_t> pages_;  // Where each one's directory is.
  PageOrder order_;
  bool compressed_ = false;
  std::size_t contiguous_from_ = 0;
};

}  // namespace

StackFile open_tiff(const Path& path) {
  const auto tiff = std::make_shared<Tiff>(path);
  return {tiff->layout(), std::bind_front(&Tiff::read, tiff)};
}

}  // namespace kerngauge::arrays
