#include "devices/module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "devices/device.hpp"

namespace kerngauge {
namespace {

std::vector<std::filesystem::path>& plugin_folders() {
  static std::vector<std::filesystem::path> folders;
  return folders;
}

void* open_module(const std::string& name) {
  const Module* const ours = find_module(name);
  std::filesystem::path path = module_folder() / (name + ".so");
  for (const std::filesystem::path& folder : plugin_folders()) {
    if (ours == nullptr && exists(folder / path.filename())) path = folder / path.filename();
  }
  if (!exists(path)) {
    throw Unavailable(
        ours != nullptr
            ? fmt::format("not in this build; install {} and build again", ours->to_build)
            : fmt::format("its module {}.so is not beside the plugin", name));
  }
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    throw Unavailable(dlerror() +
                      (ours != nullptr ? std::string("; install ") + ours->to_load : ""));
  return handle;
}

}  // namespace

const std::vector<Module>& own_modules() {
  static const std::vector<Module> modules{
#include "modules.inc"
  };
  return modules;
}

const Module* find_module(const std::string& name) {
  const auto found = std::ranges::find(own_modules(), name, &Module::name);
  return found != own_modules().end() ? &*found : nullptr;
}

std::filesystem::path module_folder() {
  static const char inside_this_library = 0;
  Dl_info library{};
  dladdr(&inside_this_library, &library);
  return std::filesystem::path(library.dli_fname).parent_path() / "kerngauge";
}

void add_module_folder(const std::filesystem::path& folder) { plugin_folders().push_back(folder); }

void load_module(const std::string& name) { open_module(name); }

void* module_symbol(const std::string& name, const char* symbol) {
  void* const address = dlsym(open_module(name), symbol);
  if (address == nullptr) throw Unavailable(dlerror());
  return address;
}

}  // namespace kerngauge
