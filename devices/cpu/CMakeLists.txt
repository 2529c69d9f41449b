find_package(TBB REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET GLOBAL libhwy>=1.0.3)
# Its .pc file needs those of all its own libraries, which conda does not install.
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)

add_library(kerngauge_simd INTERFACE)
target_link_libraries(kerngauge_simd INTERFACE PkgConfig::highway)
# Kernels keep arrays of vectors, which SVE and RVV do not allow; ARM then runs Neon.
target_compile_definitions(kerngauge_simd INTERFACE
  HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

kerngauge_add_module(cpu)
kerngauge_precompile_headers(kerngauge_cpu)
target_link_libraries(kerngauge_cpu PUBLIC "$<BUILD_INTERFACE:kerngauge_simd>" PRIVATE TBB::tbb "${HWLOC_LIBRARY}")
target_include_directories(kerngauge_cpu SYSTEM PRIVATE "${HWLOC_INCLUDE_DIR}")
