#include "devices/module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <map>

#include "devices/device.hpp"

namespace kerngauge {
namespace {

struct Needs {
  const char* to_build;
  const char* to_load;
};

/// Null unless the module is one of ours.
const Needs* needs_of(const std::string& name) {
  constexpr Needs vart{"libvart-dev, libxir-dev and libunilog-dev", "libvart2"};
  static const std::map<std::string, Needs> needs{
      {"cpu", {"libhwy-dev, libtbb-dev and libhwloc-dev", "libhwy1, libtbb12 and libhwloc15"}},
      {"cuda", {"the CUDA toolkit, 12.0 or later", "nvidia-driver"}},
      {"cudnn", {"cuDNN 8.1 or later", "cuDNN, or add its folder to LD_LIBRARY_PATH"}},
      {"dpu", vart},
      {"onednn", {"libdnnl-dev", "libdnnl2"}},
      {"images", {"libopencv-imgcodecs-dev", "OpenCV's imgcodecs library"}},
      {"opencl", {"ocl-icd-opencl-dev and opencl-clhpp-headers", "ocl-icd-libopencl1"}},
      {"opencv", {"libopencv-imgproc-dev", "OpenCV's core and imgproc libraries"}},
      {"umat", {"libopencv-core-dev", "OpenCV's core library"}},
      {"vart", vart}};
  return needs.contains(name) ? &needs.at(name) : nullptr;
}

std::vector<std::filesystem::path>& plugin_folders() {
  static std::vector<std::filesystem::path> folders;
  return folders;
}

void* open_module(const std::string& name) {
  const Needs* const ours = needs_of(name);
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
