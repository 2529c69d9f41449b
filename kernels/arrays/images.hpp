// Decodes a picture as it is. It is in the `images` module, since OpenCV's codecs load many
// libraries.
#pragma once

#include "kernels/arrays/stack.hpp"

namespace kerngauge::arrays {

struct Picture {
  StackLayout layout;
  std::vector<std::byte> samples;  ///< Grey, or red, green, blue and perhaps alpha, side by side.
};

/// The module exports one as `kerngauge_decode_picture`. A damaged file gives no samples.
using DecodePicture = Picture (*)(std::string_view file);

}  // namespace kerngauge::arrays
