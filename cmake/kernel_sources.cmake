# kernels/W/NAME.cl becomes kerngauge::W::NAME_source, in kernels/W/NAME.cl.hpp, so that a module is one file.
file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/kernels/*/*.cl")
foreach(kernel_file IN LISTS kernel_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${kernel_file}")
  file(READ "${PROJECT_SOURCE_DIR}/${kernel_file}" source)
  string(REGEX REPLACE "kernels/(.*)/.*" "\\1" workload "${kernel_file}")
  get_filename_component(name "${kernel_file}" NAME_WE)
  configure_file(cmake/kernel_source.hpp.in "${PROJECT_BINARY_DIR}/generated/${kernel_file}.hpp" @ONLY)
endforeach()
