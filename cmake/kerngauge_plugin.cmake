# Builds NAME.so, a plugin for `kerngauge --plugin`.
#
#   kerngauge_add_plugin(NAME source... [OPENCL source...] [CUDA source...])
#
# The sources of a back end are left out, with a message, if kerngauge or this machine lacks it.
include_guard()
set_property(GLOBAL PROPERTY kerngauge_cmake_folder "${CMAKE_CURRENT_LIST_DIR}")

function(_kerngauge_define_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" "OPENCL;CUDA")
  add_library(${name} MODULE ${plugin_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" CUDA_RUNTIME_LIBRARY Static)
  target_link_libraries(${name} PRIVATE kerngauge::cpu)
  # Aligned code keeps a change elsewhere from moving times.
  target_compile_options(${name} PRIVATE "$<$<NOT:$<BOOL:$<CONFIG>>>:-O3>"
    "$<$<COMPILE_LANGUAGE:CXX>:-falign-functions=64;-falign-loops=64>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>")
  if(plugin_OPENCL AND TARGET kerngauge::opencl)
    list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})  # Its compiler does not look in /usr.
    find_package(OpenCL QUIET)
    find_path(OPENCL_HPP_INCLUDE_DIR CL/opencl.hpp)
  endif()
  if(plugin_OPENCL AND TARGET kerngauge::opencl AND OpenCL_FOUND AND OPENCL_HPP_INCLUDE_DIR)
    target_sources(${name} PRIVATE ${plugin_OPENCL})
    target_include_directories(${name} SYSTEM PRIVATE "${OPENCL_HPP_INCLUDE_DIR}")
    target_link_libraries(${name} PRIVATE kerngauge::opencl OpenCL::OpenCL)
  elseif(plugin_OPENCL)
    message(STATUS "${name} has no OpenCL: that needs kerngauge's module (KERNGAUGE_OPENCL), ocl-icd-opencl-dev and opencl-clhpp-headers")
  endif()
  if(plugin_CUDA AND TARGET kerngauge::cuda AND NOT without_cuda)
    target_sources(${name} PRIVATE ${plugin_CUDA})
    target_link_libraries(${name} PRIVATE kerngauge::cuda)
  elseif(plugin_CUDA)
    message(STATUS "${name} has no CUDA: that needs kerngauge's module (KERNGAUGE_CUDA) and a toolkit from 12.0 on")
  endif()
endfunction()

# A macro, since a function cannot enable a language.
macro(kerngauge_add_plugin)
  if(";${ARGV};" MATCHES ";CUDA;" AND TARGET kerngauge::cuda)
    get_property(kerngauge_cmake_folder GLOBAL PROPERTY kerngauge_cmake_folder)
    include("${kerngauge_cmake_folder}/cuda_toolkit.cmake")
  endif()
  _kerngauge_define_plugin(${ARGV})
endmacro()
