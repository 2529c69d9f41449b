// The input of `mean3d`, and its answer in doubles, straight from the definitions.
#pragma once

#include "devices/expected.hpp"
#include "kernels/mean3d/mean3d.hpp"

namespace kerngauge::mean3d {

template <class T>
arrays::Array<T> volume(const Filter& filter);

/// It is quickest for runs of neighbouring indices.
template <class T>
std::vector<Expected> reference(const Filter& filter, bool is_box, std::span<const T> voxels,
                                std::span<const std::size_t> indices);

/// The additions that it makes for each voxel of a long run.
double reference_effort(const Filter& filter, bool is_box);

}  // namespace kerngauge::mean3d
