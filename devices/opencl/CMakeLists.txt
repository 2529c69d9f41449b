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
target_link_libraries(kerngauge_opencl PUBLIC "$<BUILD_INTERFACE:OpenCL::OpenCL>" PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(kerngauge_opencl SYSTEM PUBLIC "$<BUILD_INTERFACE:${OPENCL_HPP_INCLUDE_DIR}>")
target_compile_definitions(kerngauge_opencl PUBLIC
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120)
