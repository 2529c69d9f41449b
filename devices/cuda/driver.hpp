// The driver's own functions. They are looked up by name, so that the module loads with no driver.
#pragma once

#include <cuda.h>

#include "devices/cuda/queue.hpp"

namespace kerngauge::cuda {

/// Throws if the library does not have it.
void* function_in(void* library, const char* name);
void* driver_library();

template <class Signature>
Signature* driver_function(const char* name) {
  return reinterpret_cast<Signature*>(function_in(driver_library(), name));
}

/// The runtime numbers its errors as the driver does.
inline void check(CUresult status, const char* action) {
  check(static_cast<cudaError_t>(status), action);
}

/// Each argument must have just its parameter's size.
template <class... Arguments>
CUresult try_driver(const char* name, Arguments... arguments) {
  return driver_function<CUresult(Arguments...)>(name)(arguments...);
}

void call_driver(const char* name, auto... arguments) {
  check(try_driver(name, arguments...), name);
}

}  // namespace kerngauge::cuda
