#include "kernels/arrays/page_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "support/arrays/raw_file.hpp"

namespace kerngauge::arrays {
namespace {

using Path = std::filesystem::path;
constexpr std::string_view shape_key = "\"shape\":";
constexpr std::size_t npos = std::string_view::npos;

/// The text after the key and any quote, or nothing.
std::string_view after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == npos) return {};
  return text.substr(std::min(text.find_first_not_of("\"'", at + key.size()), text.size()));
}

/// 0 if the key is not there.
std::size_t count_after(const Path& path, std::string_view text, std::string_view key) {
  if (text.find(key) == npos) return 0;
  const std::string_view value = after(text, key);
  // Three such counts multiply without overflow.
  constexpr std::size_t most = 1U << 21U;
  std::size_t count = 0;
  std::from_chars(value.data(), value.data() + value.size(), count);
  if (count == 0 || count > most) {
    refuse(path, fmt::format("its description has no count from 1 to {} after '{}'", most,
                             key.substr(key.find_first_not_of('\n'))));
  }
  return count;
}

/// `letters` are C, Z and T, the fastest first.
PageOrder in_order(std::string_view letters, std::size_t channels, std::size_t slices,
                   std::size_t frames) {
  PageOrder order{{channels}, {slices}, {frames}};
  std::size_t stride = 1;
  for (const char letter : letters) {
    PageOrder::Axis* axis = &order.frames;
    if (letter == 'C') axis = &order.channels;
    if (letter == 'Z') axis = &order.slices;
    axis->count = std::max<std::size_t>(axis->count, 1);
    axis->stride = stride;
    stride *= axis->count;
  }
  return order;
}

PageOrder of_imagej(const Path& path, std::string_view description, std::size_t pages) {
  const auto count = [&](std::string_view key) { return count_after(path, description, key); };
  const std::size_t images = count("\nimages=") > 0 ? count("\nimages=") : pages;
  const std::size_t others = in_order("CZT", count("\nchannels="), 1, count("\nframes=")).pages();
  const std::size_t slices = count("\nslices=") > 0 ? count("\nslices=") : images / others;
  const PageOrder order = in_order("CZT", count("\nchannels="), slices, count("\nframes="));
  if (order.pages() != images) {
    refuse(path, fmt::format("ImageJ's description has {} images, but {} channels of {} slices in "
                             "{} frames",
                             images, order.channels.count, order.slices.count, order.frames.count));
  }
  return order;
}

PageOrder of_ome(const Path& path, std::string_view description, std::size_t samples) {
  constexpr std::string_view order_key = "DimensionOrder=";
  const std::string_view rest = after(description, order_key);
  if (rest.find(order_key) != npos) refuse(path, "it holds several OME images; save one alone");
  const std::string_view letters = rest.substr(0, 5);
  if (!letters.starts_with("XY") ||
      !std::ranges::is_permutation(letters, std::string_view("XYCZT"))) {
    refuse(path, "its OME description has no valid DimensionOrder");
  }
  const auto count = [&](std::string_view key) { return count_after(path, description, key); };
  return in_order(letters.substr(2), count("SizeC=") / samples, count("SizeZ="), count("SizeT="));
}

/// Such as {"shape": [5, 2, 15, 6], "axes": "TCYX"}. Without "axes", one before y is taken for z.
PageOrder of_tifffile(const Path& path, std::string_view description, std::size_t pages,
                      double values_in_page) {
  std::vector<std::size_t> shape;
  std::string_view rest = after(description, shape_key);
  rest = rest.substr(0, rest.find(']'));
  for (std::size_t at = rest.find('['); at != npos; at = rest.find(',')) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' ', at + 1), rest.size()));
    std::from_chars(rest.data(), rest.data() + rest.size(), shape.emplace_back());
  }
  std::string_view axes = after(description, "\"axes\":");
  axes.remove_prefix(std::min(axes.find_first_not_of(" \""), axes.size()));
  std::size_t paged = shape.size();
  for (double values = 1; paged > 0 && values < values_in_page;)
    values *= static_cast<double>(shape[--paged]);
  std::string letters;
  std::size_t channels = 1, frames = 1, slices = 1;
  for (std::size_t axis = paged; axis-- > 0;) {
    if (shape[axis] <= 1) continue;
    const char name = axis < axes.size() ? axes[axis] : 'Z';
    const char letter = name == 'C' || name == 'T' ? name : 'Z';
    if (letters.find(letter) != npos) {
      refuse(path,
             "its pages have several axes, and it does not say which is z; save one volume, "
             "or an ImageJ hyperstack for --set channel= and --set frame=");
    }
    letters += letter;
    if (letter == 'C') channels = shape[axis];
    if (letter == 'T') frames = shape[axis];
    if (letter == 'Z') slices = shape[axis];
  }
  // A file written slice by slice describes only the first.
  if (letters.empty()) return in_order("Z", 1, pages, 1);
  return in_order(letters, channels, slices, frames);
}

}  // namespace

PageOrder page_order(const Path& path, std::string_view description, std::size_t pages,
                     double pixels, std::size_t samples) {
  if (description.starts_with("ImageJ=")) return of_imagej(path, description, pages);
  if (description.find("DimensionOrder=") != npos) return of_ome(path, description, samples);
  if (description.starts_with('{') && description.find(shape_key) != npos) {
    return of_tifffile(path, description, pages, pixels * static_cast<double>(samples));
  }
  return in_order("Z", 1, pages, 1);
}

}  // namespace kerngauge::arrays
