#include "models/finding.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <cstring>

#include "models/published.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> search_path() {
  std::vector<std::string> folders{".", "/usr/share/vitis_ai_library/models",
                                   "/usr/share/vitis_ai_library/.models"};
  if (const char* const own = std::getenv("VAI_LIBRARY_MODELS_DIR")) {
    folders.insert(folders.begin() + 1, own);
  }
  return folders;
}

/// A case's name is one line of ASCII, whose parts slashes divide. Other bytes go as in a URL.
std::string model_name_of(fs::path file) {
  std::string name;
  for (const char c : file.replace_extension().string()) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte >= ' ' && byte <= '~' && c != '/' && c != '%';
    name += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return name;
}

Files files_in(const fs::path& folder, const char* extension) {
  Files files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code broken_link;
    if (path.filename().string().starts_with('.')) {  // Such as macOS's ._NAME.xmodel.
      entry.disable_recursion_pending();
    } else if (strcasecmp(path.extension().c_str(), extension) == 0 &&
               !entry->is_directory(broken_link)) {
      files.push_back(path);
    }
  }
  if (error) {
    throw UsageError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  }
  return files;
}

std::map<std::string, Files> models_in(const fs::path& folder) {
  Files files = files_in(folder, ".xmodel");
  const bool compiled = !files.empty();
  if (!compiled) files = files_in(folder, ".onnx");
  if (files.empty()) throw UsageError(folder.string() + " holds no .xmodel file and no .onnx file");
  std::map<fs::path, int> uses;
  for (const fs::path& file : files) ++uses[file.stem()];
  std::map<std::string, Files> models;
  for (const fs::path& file : files) {
    models[model_name_of(uses[file.stem()] == 1 ? file.filename()
                                                : file.lexically_relative(folder))] = {file};
  }
  for (const PublishedModel& row : published_models()) {
    const std::vector<std::string> parts = row.files();
    if (!compiled || !std::ranges::all_of(
                         parts, [&](const std::string& part) { return models.contains(part); })) {
      continue;
    }
    Files together;
    for (const std::string& part : parts) together.push_back(models.extract(part).mapped().front());
    models[row.name] = together;
  }
  return models;
}

}  // namespace

Files installed_files(const std::string& name) {
  const PublishedModel* const row = find_published(name);
  Files files;
  for (const std::string& part : row != nullptr ? row->files() : std::vector{name}) {
    const std::size_t before = files.size();
    for (const std::string& folder : search_path()) {
      const fs::path file = fs::path(folder) / part / (part + ".xmodel");
      if (std::error_code absent; files.size() == before && fs::exists(file, absent)) {
        files.push_back(file);
      }
    }
    if (files.size() == before) return {};
  }
  return files;
}

std::string model_folders() { return fmt::format("{}", fmt::join(search_path(), ", ")); }

std::map<std::string, Files> find_models(const std::string& input) {
  std::error_code error;
  if (fs::is_directory(input, error)) return models_in(input);
  if (fs::exists(input, error)) return {{model_name_of(fs::path(input).filename()), {input}}};
  const bool bare = !looks_like_a_path(input);
  if (const Files files = installed_files(input); bare && !files.empty()) {
    return {{model_name_of(input + ".xmodel"), files}};
  }
  throw UsageError(
      fmt::format("cannot read {}: {}{}", input, error ? error.message() : std::strerror(ENOENT),
                  bare ? ", and no model of that name is installed in " + model_folders() : ""));
}

std::pair<std::string, Files> find_one_model(const std::string& input) {
  const std::map<std::string, Files> found = find_models(input);
  if (found.size() > 1) {
    throw UsageError(fmt::format("{} holds {} models; name one", input, found.size()));
  }
  return *found.begin();
}

bool has_onnx_name(const fs::path& file) {
  return strcasecmp(file.extension().c_str(), ".onnx") == 0;
}

bool looks_like_a_path(const std::string& given) {
  std::error_code absent;
  return given.find('/') != std::string::npos || given.ends_with(".xmodel") ||
         has_onnx_name(given) || fs::exists(given, absent);
}

}  // namespace kerngauge::models
