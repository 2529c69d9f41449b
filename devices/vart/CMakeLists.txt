# vart.so reads models and runs frames, and dpu.so adds a board.
# libvart-kerngauge-runner.so is the plugin that runs a subgraph on the host.
set(runner_file "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libvart-kerngauge-runner.so")
set(without_vart "")
if(NOT KERNGAUGE_VART)
  set(without_vart "KERNGAUGE_VART is off")
else()
  # None of these packages finds the ones that it needs.
  find_package(unilog QUIET)
  if(unilog_FOUND)
    find_package(xir QUIET)
  endif()
  if(xir_FOUND)
    find_package(vart QUIET COMPONENTS util runner dpu-controller)
  endif()
  if(NOT vart_FOUND)
    set(without_vart "install ${kerngauge_vart_needs}")
  endif()
endif()
if(without_vart)
  foreach(module vart dpu)
    kerngauge_leave_out_module(${module} "${without_vart}")
  endforeach()
  file(REMOVE "${runner_file}")
  return()
endif()

file(GLOB xir_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/models/xir/*.cpp")
add_library(kerngauge_xir STATIC ${xir_sources})
target_link_libraries(kerngauge_xir PUBLIC kerngauge_models vart::runner vart::util)
kerngauge_set_untimed(kerngauge_xir)

# What the runners share: planning a network, and their side of VART.
file(GLOB plan_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/dpu/plan/*.cpp"
  "${PROJECT_SOURCE_DIR}/kernels/dpu/plugin/*.cpp")
add_library(kerngauge_plan STATIC ${plan_sources})
target_link_libraries(kerngauge_plan PUBLIC kerngauge_xir)
kerngauge_precompile_headers(kerngauge_plan)
kerngauge_compile_together(kerngauge_plan)

# The GPU's plan needs no CUDA, so it is built and tested without.
file(GLOB gpu_plan_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/dpu/gpu/*.cpp")
add_library(kerngauge_gpu_plan STATIC EXCLUDE_FROM_ALL ${gpu_plan_sources})
target_link_libraries(kerngauge_gpu_plan PUBLIC kerngauge_plan)
kerngauge_precompile_headers(kerngauge_gpu_plan)
kerngauge_compile_together(kerngauge_gpu_plan)

file(GLOB runner_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/dpu/runner/*.cpp")
add_library(kerngauge_runner SHARED ${runner_sources})
find_package(TBB REQUIRED)
target_link_libraries(kerngauge_runner PRIVATE kerngauge_plan kerngauge_simd TBB::tbb)
# VART opens a plugin globally, so it shows nothing but its entry points.
set_target_properties(kerngauge_runner PROPERTIES
  OUTPUT_NAME vart-kerngauge-runner CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN")
target_link_options(kerngauge_runner PRIVATE LINKER:--exclude-libs,ALL)
kerngauge_set_timed(kerngauge_runner)
kerngauge_precompile_headers(kerngauge_runner)
# Highway includes this file again for each instruction set.
set_property(SOURCE "${PROJECT_SOURCE_DIR}/kernels/dpu/runner/simd.cpp" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
kerngauge_compile_together(kerngauge_runner)

kerngauge_add_module(vart)
kerngauge_compile_together(kerngauge_vart)
kerngauge_precompile_headers(kerngauge_vart)
target_link_libraries(kerngauge_vart PUBLIC kerngauge_cpu PRIVATE kerngauge_xir)
target_compile_definitions(kerngauge_vart PRIVATE KERNGAUGE_VART_VERSION="${vart_VERSION}")
add_dependencies(kerngauge_vart kerngauge_runner)

# Loading the controller's library makes XRT look for devices, so only a board's code links to it.
add_library(kerngauge_board INTERFACE)
target_link_libraries(kerngauge_board INTERFACE vart::runner vart::dpu-controller)
kerngauge_add_module(dpu)
kerngauge_compile_together(kerngauge_dpu)
kerngauge_precompile_headers(kerngauge_dpu)
target_link_libraries(kerngauge_dpu PRIVATE kerngauge_vart kerngauge_board)
