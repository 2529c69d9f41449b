# For a shared library of code that is timed.
function(kerngauge_set_timed target)
  if(NOT KERNGAUGE_SANITIZERS)  # Clang leaves their runtime to the program.
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  # Line tables let a profiler show source. Aligned code keeps a change elsewhere from moving times.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-g1;-falign-functions=64;-falign-loops=64>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>")
endfunction()

# kerngauge_add_module(NAME [KERNELS_ONLY]) builds lib/kerngauge/NAME.so from kernels/*/NAME* and,
# for a back end, the current folder's sources. Plugins link against it for the back end's Queue.
function(kerngauge_add_module name)
  set(patterns "${PROJECT_SOURCE_DIR}/kernels/*/${name}*.cpp" "${PROJECT_SOURCE_DIR}/kernels/*/${name}*.cu")
  if(NOT "KERNELS_ONLY" IN_LIST ARGN)
    list(PREPEND patterns *.cpp *.cu)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(kerngauge_${name} SHARED ${sources})
  set_target_properties(kerngauge_${name} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    EXPORT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/kerngauge"
    INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
  target_link_libraries(kerngauge_${name} PUBLIC kerngauge_library PRIVATE kerngauge_kernels)
  kerngauge_set_timed(kerngauge_${name})
  add_dependencies(kerngauge kerngauge_${name})
  add_library(kerngauge::${name} ALIAS kerngauge_${name})
  set_property(GLOBAL APPEND PROPERTY kerngauge_modules kerngauge_${name})
endfunction()

# Says why, and removes what an earlier configuration built, which would still be loaded.
function(kerngauge_leave_out_module name reason)
  message(STATUS "The ${name} module is left out: ${reason}")
  file(REMOVE "${PROJECT_BINARY_DIR}/lib/kerngauge/${name}.so")
endfunction()
