#include "devices/cuda/kernel_names.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>

namespace kerngauge::cuda {
namespace {

/// Without the result, the namespaces and the parameters.
std::string short_name(const char* mangled) {
  std::string name = boost::core::demangle(mangled);
  for (std::size_t end = 0; (end = name.find("::")) != std::string::npos;) {
    const std::size_t before =
        name[end - 1] == ')' ? name.rfind('(', end) - 1 : name.find_last_of(" <(", end);
    name.erase(before + 1, end + 1 - before);
  }
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '(' && depth == 0) return name.substr(0, i);
    depth += static_cast<int>(name[i] == '<') - static_cast<int>(name[i] == '>');
  }
  return name;
}

}  // namespace

KernelResources resources_by_name(std::span<const Inspection> kernels) {
  KernelResources resources;
  for (const auto& [attributes, mangled] : kernels) {
    std::string name = mangled != nullptr ? short_name(mangled) : "kernel";
    if (resources.contains(name)) name += fmt::format(" #{}", resources.size() + 1);
    // Local memory, which is where registers spill to.
    resources[name] = {{"registers", attributes.numRegs},
                       {"spill_bytes", static_cast<double>(attributes.localSizeBytes)},
                       {"shared_bytes", static_cast<double>(attributes.sharedSizeBytes)}};
  }
  return resources;
}

}  // namespace kerngauge::cuda
