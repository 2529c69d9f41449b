find_package(OpenCL QUIET)
find_path(OPENCL_HPP_INCLUDE_DIR CL/opencl.hpp)
if(NOT KERNGAUGE_OPENCL)
  kerngauge_leave_out_module(opencl "KERNGAUGE_OPENCL is off")
  return()
elseif(NOT OpenCL_FOUND OR NOT OPENCL_HPP_INCLUDE_DIR)
  kerngauge_leave_out_module(opencl)
  return()
endif()

kerngauge_add_module(opencl)
kerngauge_set_untimed(kerngauge_opencl)  # Its C++ only enqueues.
target_link_libraries(kerngauge_opencl PUBLIC "$<BUILD_INTERFACE:OpenCL::OpenCL>")
target_include_directories(kerngauge_opencl SYSTEM PUBLIC "$<BUILD_INTERFACE:${OPENCL_HPP_INCLUDE_DIR}>")
target_compile_definitions(kerngauge_opencl PUBLIC
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120)

# kernels/W/NAME.cl becomes kerngauge::W::NAME_source, so that a module is one file.
set(generated "${PROJECT_BINARY_DIR}/generated")
target_include_directories(kerngauge_opencl PRIVATE "${generated}")
file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/kernels/*/*.cl")
foreach(kernel_file IN LISTS kernel_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${kernel_file}")
  file(READ "${PROJECT_SOURCE_DIR}/${kernel_file}" source)
  string(REGEX REPLACE "kernels/(.*)/.*" "\\1" workload "${kernel_file}")
  get_filename_component(name "${kernel_file}" NAME_WE)
  configure_file(source.hpp.in "${generated}/${kernel_file}.hpp" @ONLY)
endforeach()
