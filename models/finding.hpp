// Where the files of models are.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace kerngauge::models {

using Files = std::vector<std::filesystem::path>;

/// The files of a model in the folders that the Vitis AI Library searches, each as
/// FOLDER/NAME/NAME.xmodel. None unless all are there.
Files installed_files(const std::string& name);
/// Those folders, for a message.
std::string model_folders();

/// By name, the models of a file, of a folder and its subfolders, or of an installed model's name.
/// The files of one row of the published table make one model. A folder's .onnx files count only if
/// it has no .xmodel, since they would be its sources. Throws UsageError if
/// there is none.
std::map<std::string, Files> find_models(const std::string& input);
/// The same where there must be only one.
std::pair<std::string, Files> find_one_model(const std::string& input);

bool has_onnx_name(const std::filesystem::path& file);

/// Whether it is meant as a file or a folder, and not as a model's name.
bool looks_like_a_path(const std::string& given);

}  // namespace kerngauge::models
