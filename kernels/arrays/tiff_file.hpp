// The pages of one TIFF file, through libtiff. Nothing here knows what a page stands for.
#pragma once

#include <tiffio.h>

#include <memory>

#include "kernels/arrays/stack_file.hpp"
#include "support/arrays/raw_file.hpp"

namespace kerngauge::arrays {

struct PageFormat {
  std::uint32_t width = 0, height = 0;
  std::uint16_t samples = 1, bits = 0, kind = 0;

  bool operator==(const PageFormat&) const = default;
  /// The kind is 'c' for complex numbers.
  [[nodiscard]] NumberType type() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double bytes() const { return 1.0 * width * height * samples * bits / 8; }
};

class TiffFile {
 public:
  struct Page {
    std::uint64_t directory;  ///< Where it is in the file.
    PageFormat format;
    bool is_thumbnail, is_compressed;
    std::size_t plane_in_block = 0;  ///< For those that `extend_first_page` adds.
  };

  /// Refuses a file that is cut short or damaged, but does not decode its pixels.
  explicit TiffFile(const Path& file);

  /// The tags below are then that page's. After opening, they are the first one's.
  void turn_to(std::size_t page);
  /// The description, or another standard tag of text. Empty if the page lacks it.
  [[nodiscard]] std::string text(std::uint32_t tag) const;
  /// How many values a tag has that libtiff does not know. 0 if the page lacks it.
  [[nodiscard]] std::size_t private_count(std::uint32_t tag) const;
  /// Empty unless that tag is of bytes or text.
  [[nodiscard]] std::string_view private_bytes(std::uint32_t tag) const;
  /// The size of a pixel, from the resolution.
  [[nodiscard]] Calibration resolution() const;

  /// Whether the pixels of more planes may follow those of the only page, with no directories.
  [[nodiscard]] bool may_have_block_of(std::size_t planes);
  /// Adds pages for such planes, up to so many in all.
  void extend_first_page(std::size_t planes);

  /// One sample of each pixel, as its `NumberType` lies in memory. With no room for them, it only
  /// looks for damage.
  void read(std::size_t page, std::uint16_t sample, std::span<std::byte> slice);

  const Path path;
  std::vector<Page> pages;

 private:
  [[nodiscard]] TIFF* tiff() const { return handle_.get(); }
  template <class T>
  [[nodiscard]] T field(std::uint32_t tag) const;
  void require(bool succeeded) const;
  void add_page();
  void read_from_block(const Page& page, std::uint16_t sample, std::span<std::byte> slice);
  void ask_for_rgb();

  RawFile raw_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_{nullptr, TIFFClose};
};

}  // namespace kerngauge::arrays
