// Tells the formats apart, and opens those that need little code.
#include "kernels/arrays/stack_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "devices/module.hpp"
#include "kernels/arrays/images.hpp"
#include "support/arrays/npy.hpp"
#include "support/arrays/raw_file.hpp"
#include "support/errors.hpp"

namespace kerngauge::arrays {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t at;
  std::string_view bytes;
  const char* format;
};

constexpr std::array unread_formats{
    Signature{0, "ZISRAWFILE", "Zeiss CZI"},
    Signature{0, "\xDA\xCE\xBE\x0A", "Nikon ND2"},
    Signature{0, "\x70\0\0\0"sv, "Leica LIF"},
    Signature{0, "OLYMPUSRAWFORMAT", "Olympus OIR"},
    Signature{0, "\x89HDF", "HDF5 or Imaris"},
    Signature{0, "\xD0\xCF\x11\xE0", "OLE, such as Olympus OIB or Zeiss ZVI"},
    Signature{0, "MATLAB", "MATLAB"},
    Signature{0, "NRRD", "NRRD"},
    Signature{0, "GIF8", "GIF"},
    Signature{0, "SIMPLE  =", "FITS"},
    Signature{0, "\x1F\x8B", "gzip"},
    Signature{96, "\xA0\xC0", "DeltaVision"},
    Signature{128, "DICM", "DICOM"},
    Signature{208, "MAP ", "MRC"},
    Signature{344, "n+1", "NIfTI"}};

StackFile open_npy(const Path& path) {
  const NpyFile file(path);
  std::vector<std::size_t> shape = file.shape();
  while (shape.size() > 3 && shape.front() == 1) shape.erase(shape.begin());
  if (shape.size() > 3) {
    refuse(path, fmt::format("its array is ({}), and .npy does not say which axes are channels or "
                             "frames; save one volume, as z, y, x",
                             fmt::join(file.shape(), ", ")));
  }
  shape.insert(shape.begin(), 3 - shape.size(), 1);
  return {{{file.type(), shape[2], shape[1], shape[0]}, {path}},
          true,
          [file](std::size_t /*channel*/, std::size_t /*frame*/, NumberType as,
                 std::span<std::byte> voxels) { file.read(as, voxels); }};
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
  return {{picture.layout, {path}},
          true,
          [picture](std::size_t channel, std::size_t /*frame*/, NumberType as,
                    std::span<std::byte> voxels) {
            if (voxels.empty()) return;
            const StackLayout& layout = picture.layout;
            const std::size_t size = layout.type.size();
            std::vector<std::byte> stored(layout.slice() * size);
            copy_channel(&picture.samples[channel * size], layout.channels, size, stored);
            convert(layout.type, stored, as, voxels);
          }};
}

}  // namespace

StackFile open_stack_file(const Path& path) {
  if (std::error_code absent; is_directory(path, absent)) return open_folder_of_slices(path);
  RawFile file(path);
  const std::string start = file.text(0, 4096);
  const auto starts_with_any = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](auto mark) { return start.starts_with(mark); });
  };
  if (starts_with_any({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}))
    return open_tiff_stack(path, false);
  if (starts_with_any({"\x93NUMPY", "PK"})) return open_npy(path);
  if (starts_with_any({"\x89PNG", "\xFF\xD8\xFF", "BM", "P2", "P3", "P5", "P6"}))
    return open_picture(path, file.text(0, file.size()));
  if (path.extension() == ".ome" || start.find("<OME") != std::string::npos)
    return open_tiff_stack(path, true);
  for (const auto& [at, bytes, format] : unread_formats) {
    if (file.text(at, bytes.size()) == bytes)
      refuse(path, fmt::format("its format is {}; save it as TIFF, OME-TIFF or .npy", format));
  }
  refuse(path, start.empty() ? "the file is empty"
                             : "it is not a TIFF, .npy, .npz, PNG, JPEG, BMP, PGM or PPM file");
}

}  // namespace kerngauge::arrays
