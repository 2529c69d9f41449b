// Modules hold the code that needs a further library. Nothing is ever unloaded.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kerngauge {

/// A row of the table in cmake/modules.cmake.
struct Module {
  enum class Role : std::uint8_t { listed, on_request, kernels };
  const char* name;
  Role role;
  const char *to_build, *to_load;
};

const std::vector<Module>& own_modules();
/// Null unless it is one of those.
const Module* find_module(const std::string& name);

/// The modules are beside this library, so that a tree can be moved.
std::filesystem::path module_folder();

/// A module that is not one of ours is looked for in such folders, which are those of the plugins.
void add_module_folder(const std::filesystem::path& folder);

/// Throws Unavailable with what to install.
void load_module(const std::string& name);

/// The address of something that the module exports with C linkage. It loads the module.
void* module_symbol(const std::string& name, const char* symbol);

template <class T>
const T& module_export(const std::string& name, const char* symbol) {
  return *static_cast<const T*>(module_symbol(name, symbol));
}

}  // namespace kerngauge
