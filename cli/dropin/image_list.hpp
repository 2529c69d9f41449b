// A list of images, as Vitis AI's test programs take it.
#pragma once

#include "kernels/dpu/inference.hpp"

namespace kerngauge::cli {

/// A picture for each line that is not blank, resized for each input of the model that has one
/// channel or three. A relative path counts from the current folder, or else from the list's.
std::vector<dpu::Picture> read_image_list(const std::filesystem::path& list,
                                          const models::Model& model);

}  // namespace kerngauge::cli
