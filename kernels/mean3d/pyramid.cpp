#include "kernels/mean3d/pyramid.hpp"

#include <algorithm>

namespace kerngauge::mean3d {
namespace {

constexpr int size_at(int level) { return 1 << (2 * level); }

}  // namespace

Pyramid::Pyramid(int length) {
  // A level pays once a window holds two of its blocks.
  for (int level = 1; 2 * size_at(level) < length; ++level)
    first_slots_.push_back(first_slots_.back() + (length / size_at(level)) + 1);
  held_.resize(static_cast<std::size_t>(first_slots_.back()));
}

void Pyramid::restart(int origin) {
  origin_ = origin;
  std::ranges::fill(held_, -1);
}

void Pyramid::cover(int first, int end) {
  sum_.positions.clear();
  sum_.slots.clear();
  new_blocks_.clear();
  for (int at = first; at < end;) {
    auto level = static_cast<int>(first_slots_.size()) - 1;
    const int offset = at - origin_;
    while (level > 0 && ((offset & (size_at(level) - 1)) != 0 || at + size_at(level) > end))
      --level;
    if (level == 0) sum_.positions.push_back(at);
    if (level > 0) sum_.slots.push_back(slot_with(level, offset));
    at += size_at(level);
  }
}

int Pyramid::slot_with(int level, int offset) {
  const int first = first_slots_[static_cast<std::size_t>(level - 1)];
  const int slot =
      first + ((offset >> (2 * level)) % (first_slots_[static_cast<std::size_t>(level)] - first));
  int& held = held_[static_cast<std::size_t>(slot)];
  if (held == offset) return slot;
  held = offset;
  Block block{slot, level == 1, {}};
  for (int& part : block.parts) {
    part = level == 1 ? origin_ + offset : slot_with(level - 1, offset);
    offset += size_at(level - 1);
  }
  new_blocks_.push_back(block);
  return slot;
}

}  // namespace kerngauge::mean3d
