#include "devices/cuda/driver.hpp"

#include <dlfcn.h>

namespace kerngauge::cuda {

void* function_in(void* library, const char* name) {
  void* const address = dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(std::string("CUDA has no ") + name);
  return address;
}

void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);  // The runtime has loaded it.
  return library;
}

}  // namespace kerngauge::cuda
