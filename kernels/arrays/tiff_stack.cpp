// A stack whose planes are pages of TIFF files.
#include <fmt/format.h>

#include "kernels/arrays/plane_map.hpp"
#include "support/files.hpp"

namespace kerngauge::arrays {
namespace {

class TiffStack {
 public:
  TiffStack(const Path& path, bool is_companion) {
    if (!is_companion) file_ = std::make_unique<TiffFile>(path);
    const std::string description =
        is_companion ? read_file(path) : file_->text(TIFFTAG_IMAGEDESCRIPTION);
    map = is_companion || is_ome_xml(description) ? ome_planes(path, description, is_companion)
                                                  : described_planes(*file_);
    format = page_at(map.places.begin()->second).format;
    const NumberType type = format.type();
    const bool is_packed = type.bits != 8 * type.size();
    if (type.kind == 'c' || type.bits > 64 || (type.kind == 'f' && type.bits < 16) ||
        (is_packed && (type.bits > 16 || type.kind == 'i' || type.kind == 'f'))) {
      refuse(path, fmt::format("its type is {}, which is not read; convert it to f32",
                               type.kind == 'c' ? "complex" : type.name()));
    }
  }

  void read(std::size_t channel, std::size_t frame, NumberType as, std::span<std::byte> voxels) {
    const std::size_t depth = map.counts[1];
    std::vector<std::byte> stored(voxels.size() / depth / as.size() * format.type().size());
    for (std::size_t z = 0; z < depth; ++z) {
      const auto found = map.places.find({channel / format.samples, z, frame});
      if (found == map.places.end()) {
        refuse(map.files.front(), fmt::format("it lacks slice {} of channel {} in frame {}", z + 1,
                                              channel + 1, frame + 1));
      }
      const std::size_t page = found->second.page;
      if (const PageFormat own = page_at(found->second).format; own != format) {
        refuse(file_->path, fmt::format("page {} is {}, but the first is {}", page + 1, own.text(),
                                        format.text()));
      }
      file_->read(page, static_cast<std::uint16_t>(channel % format.samples), stored);
      if (!stored.empty()) convert(format.type(), stored, as, part_of(voxels, z, depth));
    }
  }

  PlaneMap map;
  PageFormat format;

 private:
  /// One file is open at a time, since a set may have thousands.
  const TiffFile::Page& page_at(const PlaneMap::Place& place) {
    const Path& path = map.files[place.file];
    if (!file_ || file_->path != path) file_ = std::make_unique<TiffFile>(path);
    if (place.page >= file_->pages.size()) {
      refuse(path, fmt::format("its description has a page {}, but the file has {}", place.page + 1,
                               file_->pages.size()));
    }
    return file_->pages[place.page];
  }

  std::unique_ptr<TiffFile> file_;
};

}  // namespace

StackFile open_tiff_stack(const Path& path, bool is_companion) {
  const auto stack = std::make_shared<TiffStack>(path, is_companion);
  const PlaneMap& map = stack->map;
  const PageFormat& format = stack->format;
  const auto [channels, slices, frames] = map.counts;
  return {{{format.type(), format.width, format.height, slices, channels * format.samples, frames},
           map.files,
           map.calibration,
           map.notes},
          map.has_true_channels || format.samples > 1,
          std::bind_front(&TiffStack::read, stack)};
}

}  // namespace kerngauge::arrays
