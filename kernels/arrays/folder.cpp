// A folder with a file for each slice.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/arrays/stack_file.hpp"
#include "support/arrays/raw_file.hpp"
#include "support/pattern.hpp"

namespace kerngauge::arrays {
namespace {

/// "z012_c1.tif" has the text "z#_c#.tif" and the numbers 12 and 1.
struct NumberedName {
  explicit NumberedName(Path file) : path(std::move(file)) {
    const std::string name = this->name();
    for (std::size_t at = 0; at < name.size();) {
      const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
      text += end == at ? name[at] : '#';
      if (end > at) {
        const std::string digits = name.substr(at, end - at);
        numbers.push_back(std::strtold(digits.c_str(), nullptr));
        as_fractions.push_back(text.ends_with("#.#") ? std::strtold(("." + digits).c_str(), nullptr)
                                                     : numbers.back());
      }
      at = std::max(end, at + 1);
    }
  }

  [[nodiscard]] std::string name() const { return path.filename(); }

  Path path;
  std::string text;
  std::vector<long double> numbers;
  std::vector<long double> as_fractions;  ///< In "z0.15.tif", the second is 0.15 and not 15.
};

std::vector<NumberedName> images_in(const Path& folder) {
  const Pattern is_image(R"((?i)^[^.].*\.(tiff?|stk|png|jpe?g|bmp|p[gp]m|np[yz])$)");
  const Pattern is_of_zarr(R"(^(\.zarray|\.zgroup|zarr\.json)$)");
  std::vector<NumberedName> images;
  std::error_code error;
  for (const Path& file : std::filesystem::directory_iterator(folder, error)) {
    if (is_of_zarr(file.filename()))
      refuse(folder, "its format is Zarr; save it as TIFF, OME-TIFF or .npy");
    if (is_image(file.filename())) images.emplace_back(file);
  }
  if (error) refuse(folder, error.message());
  if (images.empty()) refuse(folder, "the folder holds no image");
  std::ranges::sort(images, {}, [](const auto& each) { return std::tie(each.numbers, each.path); });
  return images;
}

/// Which number of the names counts the slices: the first that varies. It must tell all files
/// apart, or else the names count something else too, such as channels, and nothing says which is
/// z.
std::size_t counter_of(const Path& folder, const std::vector<NumberedName>& images) {
  const std::vector<long double>& first = images.front().numbers;
  const auto counter = static_cast<std::size_t>(
      std::ranges::mismatch(first, images.back().numbers).in1 - first.begin());
  const auto clash = std::ranges::adjacent_find(images, [&](const auto& one, const auto& next) {
    return one.text != next.text || counter >= std::min(first.size(), one.numbers.size()) ||
           one.numbers[counter] == next.numbers[counter];
  });
  if (clash == images.end()) return counter;
  refuse(folder, fmt::format("its files are not numbered as one sequence, as {} and {} show, so "
                             "their names do not say which are the slices of one stack",
                             clash->name(), clash[1].name()));
}

/// The file before the first step of the counter that is longer than the shortest, or the end.
auto find_gap(const std::vector<NumberedName>& images, std::size_t counter) {
  const auto step = [&](const NumberedName& one, const NumberedName& next) {
    return next.numbers[counter] - one.numbers[counter];
  };
  long double shortest = HUGE_VALL;
  for (std::size_t i = 1; i < images.size(); ++i)
    shortest = std::min(shortest, step(images[i - 1], images[i]));
  return std::ranges::adjacent_find(
      images, [&](const auto& one, const auto& next) { return step(one, next) > shortest; });
}

/// "run1.9" and "run1.10" are counts if no count is missing, but "z0.5" and "z0.25" are depths.
void refuse_if_fractions_differ(const Path& folder, const std::vector<NumberedName>& images,
                                std::size_t counter) {
  const long double span = images.back().numbers[counter] - images.front().numbers[counter];
  if (span == static_cast<long double>(images.size() - 1)) return;
  const auto clash = std::ranges::adjacent_find(images, [&](const auto& one, const auto& next) {
    return one.as_fractions[counter] > next.as_fractions[counter];
  });
  if (clash == images.end()) return;
  refuse(folder, fmt::format("{} comes before {} if their numbers are counts, and after it if they "
                             "are fractions; give the slices whole numbers",
                             clash->name(), clash[1].name()));
}

}  // namespace

StackFile open_folder_of_slices(const Path& folder) {
  const std::vector<NumberedName> images = images_in(folder);
  StackFile stack = open_stack_file(images.front().path);
  // The files of an OME set describe themselves.
  const std::set<Path> own(stack.files.begin(), stack.files.end());
  if (std::ranges::all_of(images, [&](const auto& each) { return own.contains(each.path); }))
    return stack;
  const std::size_t counter = counter_of(folder, images);
  refuse_if_fractions_differ(folder, images, counter);
  stack.files.clear();
  for (const NumberedName& each : images) {
    const StackLayout layout = open_stack_file(each.path).layout;
    if (layout.depth * layout.frames > 1)
      refuse(each.path, "it is a stack itself, and not one slice of its folder; name one file");
    if (layout != stack.layout) {
      refuse(each.path, "its size, type or channels differ from those of " + images.front().name());
    }
    stack.files.push_back(each.path);
  }
  stack.layout.depth = images.size();
  stack.notes = {fmt::format("its slices are {} files, from {} to {}", images.size(),
                             images.front().name(), images.back().name())};
  if (const auto gap = find_gap(images, counter); gap != images.end()) {
    stack.notes.push_back(
        fmt::format("slices may be missing, since {} follows {}", gap[1].name(), gap->name()));
  }
  stack.read = [files = stack.files](std::size_t channel, std::size_t frame, NumberType as,
                                     std::span<std::byte> voxels) {
    for (std::size_t z = 0; z < files.size(); ++z)
      open_stack_file(files[z]).read(channel, frame, as, part_of(voxels, z, files.size()));
  };
  return stack;
}

}  // namespace kerngauge::arrays
