#include "kernels/arrays/stack.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "devices/device.hpp"
#include "devices/host.hpp"
#include "devices/module.hpp"
#include "kernels/arrays/images.hpp"
#include "kernels/arrays/stack_file.hpp"
#include "support/arrays/npy.hpp"
#include "support/arrays/raw_file.hpp"

namespace kerngauge::arrays {
namespace {

using Path = std::filesystem::path;
using namespace std::string_view_literals;

StackFile open_npy(const Path& path) {
  const NpyFile file(path, {"u8", "u16", "f32"});
  std::vector<std::size_t> shape = file.shape();
  while (shape.size() > 3 && shape.front() == 1) shape.erase(shape.begin());
  if (shape.size() > 3) {
    refuse(path, fmt::format("its array is ({}), and .npy does not say which axes are channels or "
                             "frames; save one volume, as z, y, x",
                             fmt::join(file.shape(), ", ")));
  }
  shape.insert(shape.begin(), 3 - shape.size(), 1);
  return {{.dtype = file.dtype(), .width = shape[2], .height = shape[1], .depth = shape[0]},
          [file](std::size_t /*channel*/, std::size_t /*frame*/, std::span<std::byte> voxels) {
            if (!voxels.empty()) file.read(voxels);
          }};
}

StackFile open_picture(const Path& path, const std::string& content) {
  // OpenCV fills the rest of a cut JPEG with grey, and libpng complains on standard error.
  const bool cut = content.starts_with("\xFF\xD8")
                       ? content.find("\xFF\xD9", content.rfind("\xFF\xDA")) == std::string::npos
                       : content.starts_with("\x89PNG") &&
                             content.rfind("IEND\xAE\x42\x60\x82") == std::string::npos;
  if (cut) refuse(path, "the file is cut short: the picture has no end");
  if (content.starts_with("\x89PNG") && content.find("acTL") < content.find("IDAT")) {
    refuse(path, "it is an animation; save one frame, or a TIFF stack");
  }
  Picture picture;
  try {
    picture = module_export<DecodePicture>("images", "kerngauge_decode_picture")(content);
  } catch (const Unavailable& reason) {
    refuse(path, fmt::format("such a picture needs the images module: {}", reason.what()));
  }
  if (picture.samples.empty()) refuse(path, "the picture is damaged or cut short");
  return {picture.layout,
          [picture](std::size_t channel, std::size_t /*frame*/, std::span<std::byte> voxels) {
            const std::size_t size = picture.layout.element_size();
            if (voxels.empty()) return;
            copy_channel(&picture.samples[channel * size], picture.layout.channels, size, voxels);
          }};
}

StackFile open_by_content(const Path& path) {
  RawFile file(path);
  const std::string start = file.text(0, 8);
  const auto starts_with_any = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](auto mark) { return start.starts_with(mark); });
  };
  if (starts_with_any({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return open_tiff(path);
  if (start.starts_with("\x93NUMPY")) return open_npy(path);
  if (starts_with_any({"\x89PNG", "\xFF\xD8\xFF", "BM", "P2", "P3", "P5", "P6"})) {
    return open_picture(path, file.text(0, file.size()));
  }
  refuse(path, start.empty() ? "the file is empty"
                             : "it is not a TIFF, .npy, PNG, JPEG, BMP, PGM or PPM file");
}

/// Once in a process, since each data type of each workload asks.
const StackFile& open(const Path& path) {
  static std::map<Path, StackFile> opened;
  if (!opened.contains(path)) opened.emplace(path, open_by_content(path));
  return opened.at(path);
}

void require_choice(const Source& source, const StackLayout& layout) {
  std::vector<std::string> contents, settings;
  for (const auto& [axis, chosen, count] : {std::tuple("channel", source.channel, layout.channels),
                                            std::tuple("frame", source.frame, layout.frames)}) {
    if (chosen > count) {
      refuse(source.file, fmt::format("there is no {} {}: it has {}", axis, chosen, count));
    }
    if (chosen > 0 || count == 1) continue;
    contents.push_back(fmt::format("{} {}s", count, axis));
    settings.push_back(fmt::format("--set {}=N", axis));
  }
  if (contents.empty()) return;
  refuse(source.file,
         fmt::format("it has {}, which are not z slices; choose with {}, counting from 1",
                     fmt::join(contents, " and "), fmt::join(settings, " and ")));
}

void read_chosen(const Source& source, std::span<std::byte> voxels) {
  const auto from_zero = [](std::size_t chosen) { return std::max<std::size_t>(chosen, 1) - 1; };
  open(source.file).read(from_zero(source.channel), from_zero(source.frame), voxels);
}

}  // namespace

StackLayout inspect_stack(const Path& file) { return open(file).layout; }

void check_stack(const Source& source) {
  const StackLayout& layout = open(source.file).layout;
  require_choice(source, layout);
  // One that no memory holds is refused for that, which takes no time.
  const double bytes =
      static_cast<double>(layout.slice_bytes()) * static_cast<double>(layout.depth);
  if (bytes > host_memory()) return;
  static std::set<std::tuple<Path, std::size_t, std::size_t>> sound;
  const std::tuple key(source.file, source.channel, source.frame);
  if (!sound.contains(key)) read_chosen(source, {});
  sound.insert(key);
}

void read_stack(const Source& source, std::span<std::byte> voxels) {
  const StackLayout& layout = open(source.file).layout;
  require_choice(source, layout);
  if (voxels.size() != layout.slice_bytes() * layout.depth) {
    refuse(source.file, "it changed during the run");
  }
  read_chosen(source, voxels);
}

}  // namespace kerngauge::arrays
