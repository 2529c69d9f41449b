#include "kernels/dpu/cuda/tensor_maps.hpp"

#include "devices/cuda/driver.hpp"
#include "kernels/dpu/gpu/program.hpp"

namespace kerngauge::dpu::gpu {
namespace {

CUtensorMapSwizzle swizzle_for(int box_pieces) {
  if (box_pieces == 2) return CU_TENSOR_MAP_SWIZZLE_32B;
  return box_pieces == 4 ? CU_TENSOR_MAP_SWIZZLE_64B : CU_TENSOR_MAP_SWIZZLE_128B;
}

cuuint64_t wide(int number) { return static_cast<cuuint64_t>(number); }
cuuint32_t narrow(int number) { return static_cast<cuuint32_t>(number); }

/// A map as one row for each pixel, of which a box has so many rows and bytes.
CUtensorMap map_of_rows(const std::int8_t* start, const Place& place, int rows, int box_rows,
                        int box_bytes, CUtensorMapSwizzle swizzle) {
  CUtensorMap map{};
  const std::array sizes{wide(place.room), wide(rows)};
  const std::array strides{wide(place.pitch)};
  const std::array box{narrow(box_bytes), narrow(box_rows)}, steps{1U, 1U};
  cuda::call_driver("cuTensorMapEncodeTiled", &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2U, start,
                    sizes.data(), strides.data(), box.data(), steps.data(),
                    CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

/// The corners bound where a window may start. The upper one counts from the map's last pixel.
CUtensorMap map_of_windows(const std::int8_t* start, const Place& place, const Convolution& work,
                           int box_rows) {
  const int height = place.shape.height, width = place.shape.width;
  const auto grid_width = static_cast<int>(work.grid_width.value),
             grid_height = static_cast<int>(work.grid_height.value);
  const std::array sizes{wide(place.room), wide(width), wide(height),
                         wide(work.rows / grid_width / grid_height)};
  const std::array strides{wide(place.pitch), wide(width) * wide(place.pitch),
                           cuuint64_t{place.frame_bytes()}};
  const std::array lower{-work.x.pad_before, -work.y.pad_before};
  const std::array upper{lower[0] + ((grid_width - 1) * work.x.stride) - (width - 1),
                         lower[1] + ((grid_height - 1) * work.y.stride) - (height - 1)};
  const std::array steps{1U, narrow(work.x.stride), narrow(work.y.stride), 1U};
  CUtensorMap map{};
  cuda::call_driver("cuTensorMapEncodeIm2col", &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 4U, start,
                    sizes.data(), strides.data(), lower.data(), upper.data(),
                    narrow(work.streaming.box_pieces * piece), narrow(box_rows), steps.data(),
                    CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle_for(work.streaming.box_pieces),
                    CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

}  // namespace

TensorMaps tensor_maps(const Launch& launch, const Operands& operands) {
  const auto& work = std::get<Convolution>(launch.work);
  const Tile& tile = tiles.at(launch.tile);
  const int box = work.streaming.box_pieces;
  TensorMaps maps{work.streaming.is_flat ? map_of_rows(operands.input, launch.input, work.rows,
                                                       tile.rows, box * piece, swizzle_for(box))
                                         : map_of_windows(operands.input, launch.input, work,
                                                          tile.rows + work.streaming.overhang)};
  if (launch.other)
    maps.other = map_of_rows(operands.other, *launch.other, work.rows, tile.rows, tile.columns,
                             CU_TENSOR_MAP_SWIZZLE_NONE);
  return maps;
}

}  // namespace kerngauge::dpu::gpu
