# How every target of this project is compiled, and where it goes.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Designated initialisers leave out what has a default, which -Wextra would complain of.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(KERNGAUGE_WERROR)
  list(APPEND warnings -Werror)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
list(JOIN warnings "," nvcc_warnings)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wconversion;-Wpedantic>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_warnings}>")

# Reads the common headers once for all of a target's C++ files.
function(kerngauge_precompile_headers)
  foreach(target IN LISTS ARGN)
    foreach(header algorithm any chrono cmath filesystem functional map memory optional set span
        string variant vector fmt/core.h)
      target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
    endforeach()
  endforeach()
endfunction()

# For code that is never timed: it also optimises less.
function(kerngauge_precompile)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O1>")
  endforeach()
  kerngauge_precompile_headers(${ARGN})
endfunction()
