cmake_minimum_required(VERSION 3.22)
project(kerngauge VERSION 0.1.0 DESCRIPTION "Verified microbenchmarks" LANGUAGES CXX)

option(KERNGAUGE_TESTS "Define the tests; the target 'tests' builds them" OFF)
option(KERNGAUGE_WERROR "Make compiler warnings errors" OFF)
# As part of another project, it builds only the program and the processor's module unless asked.
set(KERNGAUGE_CUDA ${PROJECT_IS_TOP_LEVEL} CACHE STRING "Build the CUDA module if there is a toolkit; with AUTO, and a GPU")
option(KERNGAUGE_CUBLAS "Build the cuBLAS module if the toolkit has it" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_CUDNN "Build the cuDNN module if it is there" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_ONEDNN "Build the oneDNN module if it is there" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_ONNX "Build the module that reads ONNX files if its library is there" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_OPENCL "Build the OpenCL module if there are headers" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_OPENCV "Build the modules that need OpenCV if it is there" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_VART "Build the DPU modules if there are VART and XIR" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_INSTALL "Define what to install, and the packages" ${PROJECT_IS_TOP_LEVEL})
option(KERNGAUGE_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
set(KERNGAUGE_SANITIZERS "" CACHE STRING "Such as address,undefined or thread")
set(KERNGAUGE_ENVIRONMENT "" CACHE STRING "The conda environment that the scripts configured with")

include(cmake/settings.cmake)
include(cmake/modules.cmake)

find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED CONFIG)  # 3.4 or later. Asking for that would refuse version 5.
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF 4.1 REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/math/distributions.hpp REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_package(pugixml REQUIRED)
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)  # Its own CMake files ask for programs that Debian packs apart.
find_library(ZIP_LIBRARY zip REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# The library holds the registries, so the program, the modules and plugins all share them.
file(GLOB_RECURSE analysis_sources CONFIGURE_DEPENDS analysis/*.cpp)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS fixtures/*.cpp support/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/fixtures/preload/[^/]*$")
file(GLOB device_sources CONFIGURE_DEPENDS devices/*.cpp devices/sensors/*.cpp)
add_library(kerngauge_library SHARED ${device_sources} ${analysis_sources} ${library_sources})
set_target_properties(kerngauge_library PROPERTIES OUTPUT_NAME kerngauge EXPORT_NAME library)
add_library(kerngauge::library ALIAS kerngauge_library)
target_compile_features(kerngauge_library PUBLIC cxx_std_20)
target_include_directories(kerngauge_library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<INSTALL_INTERFACE:include/kerngauge>")
target_include_directories(kerngauge_library SYSTEM PRIVATE "${BOOST_INCLUDE_DIR}" "${RAPIDJSON_INCLUDE_DIR}" "${ZIP_INCLUDE_DIR}")
target_link_libraries(kerngauge_library
  PUBLIC "$<BUILD_INTERFACE:fmt::fmt;Threads::Threads>"
  PRIVATE benchmark::benchmark PkgConfig::pcre2 PkgConfig::xxhash TIFF::TIFF "${ZIP_LIBRARY}" ${CMAKE_DL_LIBS})
# conda's linker looks for the library's own libraries only in its sysroot.
target_link_options(kerngauge_library INTERFACE "$<BUILD_INTERFACE:LINKER:--allow-shlib-undefined>")
target_include_directories(kerngauge_library PRIVATE "${PROJECT_BINARY_DIR}/generated")
include(cmake/build_facts.cmake)
include(cmake/report_page.cmake)

add_subdirectory(models)

# A kernel file whose name starts with a module's goes into that module. The rest is for the host.
file(GLOB host_kernel_sources CONFIGURE_DEPENDS kernels/*/*.cpp)
list(JOIN kerngauge_module_names | any_module)
list(FILTER host_kernel_sources EXCLUDE REGEX "/(${any_module})[^/]*$")
set(stack_sources ${host_kernel_sources})
list(FILTER stack_sources INCLUDE REGEX "/kernels/arrays/[^/]*$")
list(REMOVE_ITEM host_kernel_sources ${stack_sources})
add_library(kerngauge_stacks STATIC ${stack_sources})
target_include_directories(kerngauge_stacks SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_link_libraries(kerngauge_stacks PUBLIC kerngauge_library PRIVATE TIFF::TIFF pugixml::pugixml)
kerngauge_set_untimed(kerngauge_stacks)
add_library(kerngauge_kernels STATIC ${host_kernel_sources})
target_link_libraries(kerngauge_kernels PUBLIC kerngauge_models kerngauge_stacks PRIVATE PNG::PNG)
include(cmake/kernel_sources.cmake)
target_include_directories(kerngauge_kernels PUBLIC "${PROJECT_BINARY_DIR}/generated")
kerngauge_precompile_headers(kerngauge_kernels)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS benchmarks/*.cpp cli/*.cpp)
add_executable(kerngauge ${program_sources})
add_executable(kerngauge::kerngauge ALIAS kerngauge)
target_link_libraries(kerngauge PRIVATE kerngauge_kernels CLI11::CLI11)

# These mostly start processes, wait for them and print.
file(GLOB_RECURSE waiting_sources cli/*.cpp analysis/baselines/*.cpp analysis/print/*.cpp
  fixtures/ab/*.cpp fixtures/cases/*.cpp fixtures/instrument/*.cpp fixtures/program/*.cpp
  fixtures/revisions/*.cpp fixtures/run/*.cpp fixtures/worker/*.cpp)
kerngauge_set_untimed(kerngauge_library ${waiting_sources})
kerngauge_set_untimed(kerngauge ${waiting_sources})
# Reading is most of the time that a long history takes.
set_source_files_properties(support/json.cpp analysis/results/reader.cpp PROPERTIES COMPILE_OPTIONS "$<${optimised}:-O2>")
# The loop around a kernel is inside its time.
set_source_files_properties(fixtures/measure/prepared_case.cpp PROPERTIES
  COMPILE_OPTIONS "$<${optimised}:-O3>;-falign-functions=64;-falign-loops=64")
if(KERNGAUGE_SANITIZERS MATCHES undefined)  # RapidJSON 1.1 adds to a null pointer, and only compares it.
  set_property(SOURCE support/json.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
set_target_properties(kerngauge PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

add_subdirectory(fixtures/preload)
add_subdirectory(devices/cpu)
add_subdirectory(devices/opencl)
add_subdirectory(devices/vart)
add_subdirectory(models/onnx)
include(cmake/opencv.cmake)
include(cmake/cuda_toolkit.cmake)  # A language can be enabled only at the top.
add_subdirectory(devices/cuda)
include(cmake/peers.cmake)
include(cmake/gpu_networks.cmake)

include(cmake/kerngauge_gate.cmake)
include(cmake/kerngauge_plugin.cmake)
if(KERNGAUGE_INSTALL)
  include(cmake/install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
  include(cmake/own_gates.cmake)
endif()
if(KERNGAUGE_TESTS)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
if(KERNGAUGE_TESTS OR KERNGAUGE_FUZZ)
  add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
endif()
