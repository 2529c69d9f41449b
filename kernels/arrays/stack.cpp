#include "kernels/arrays/stack.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "devices/host.hpp"
#include "kernels/arrays/stack_file.hpp"
#include "support/arrays/raw_file.hpp"

namespace kerngauge::arrays {
namespace {

/// Once in a process, since each data type of each workload asks.
const StackFile& opened(const Path& path) {
  static std::map<Path, StackFile> files;
  if (!files.contains(path)) files.emplace(path, open_stack_file(path));
  return files.at(path);
}

/// The member of the layout that counts the source's slices.
std::size_t StackLayout::* axis_of_slices(const Source& source) {
  const StackFile& file = opened(source.file);
  const StackLayout& layout = file.layout;
  if (layout.depth > 1 || (layout.channels > 1) == (layout.frames > 1)) return &StackLayout::depth;
  if (layout.frames > 1) return source.frame == 0 ? &StackLayout::frames : &StackLayout::depth;
  return source.channel == 0 && !file.has_true_channels ? &StackLayout::channels
                                                        : &StackLayout::depth;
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

void read_chosen(const Source& source, NumberType as, std::span<std::byte> voxels) {
  const StackFile& file = opened(source.file);
  const auto axis = axis_of_slices(source);
  const std::size_t parts = axis == &StackLayout::depth ? 1 : file.layout.*axis;
  for (std::size_t part = 0; part < parts; ++part) {
    const auto along = [&](std::size_t StackLayout::* other, std::size_t chosen) {
      return other == axis ? part : std::max<std::size_t>(chosen, 1) - 1;
    };
    file.read(along(&StackLayout::channels, source.channel),
              along(&StackLayout::frames, source.frame), as, part_of(voxels, part, parts));
  }
}

}  // namespace

StackFacts inspect_stack(const Source& source) {
  StackFacts facts = static_cast<const StackFacts&>(opened(source.file));
  if (const auto axis = axis_of_slices(source); axis != &StackLayout::depth) {
    std::swap(facts.layout.depth, facts.layout.*axis);
    facts.notes.push_back(fmt::format(
        "its {0} {1}s are taken as slices, since it has no others; --set {1}=N takes one",
        facts.layout.depth, axis == &StackLayout::frames ? "frame" : "channel"));
  }
  return facts;
}

void check_stack(const Source& source) {
  const StackLayout layout = inspect_stack(source).layout;
  require_choice(source, layout);
  // One that no memory holds is refused for that, which takes no time.
  if (static_cast<double>(layout.slice()) * static_cast<double>(layout.depth) > host_memory())
    return;
  static std::set<std::tuple<Path, std::size_t, std::size_t>> sound;
  const std::tuple key(source.file, source.channel, source.frame);
  if (!sound.contains(key)) read_chosen(source, layout.type, {});
  sound.insert(key);
}

void read_stack(const Source& source, NumberType as, std::span<std::byte> voxels) {
  const StackLayout layout = inspect_stack(source).layout;
  require_choice(source, layout);
  if (voxels.size() != layout.slice() * layout.depth * as.size()) {
    refuse(source.file, "it changed during the run");
  }
  read_chosen(source, as, voxels);
}

}  // namespace kerngauge::arrays
