# How every target of this project is compiled, and where it goes.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Times mean little in any other" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # The other project's choice stands, but no kernel of ours is timed unoptimised by accident.
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-O3>")
endif()
set(optimised "$<NOT:$<CONFIG:Debug>>")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Designated initialisers leave out what has a default, which -Wextra would complain of.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)  # It reports GCC 12's own use in std::stable_sort.
  list(APPEND warnings -Wno-deprecated-declarations)
endif()
if(KERNGAUGE_WERROR)
  list(APPEND warnings -Werror)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
list(JOIN warnings "," nvcc_warnings)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wconversion;-Wpedantic>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_warnings}>")

if(KERNGAUGE_SANITIZERS)
  add_compile_options(-fsanitize=${KERNGAUGE_SANITIZERS} -fno-sanitize-recover=all -g1 -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KERNGAUGE_SANITIZERS})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
if(KERNGAUGE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Paths below the source count as relative, so that a second tree, such as a gate's, finds what the
# first has compiled.
find_program(ccache ccache NO_CACHE)
foreach(language CXX CUDA)
  if(ccache AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
      CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros "${ccache}")
  endif()
endforeach()

# Most of a file's time goes into the standard library's templates. This compiles a target's C++
# files as one, but for those with options of their own. Files given as further arguments make a
# second unit, for a second core. It is not for timed kernels, whose placement moves their times.
# -DCMAKE_UNITY_BUILD=OFF compiles each file alone.
function(kerngauge_compile_together target)
  if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  set_property(SOURCE ${sources} PROPERTY UNITY_GROUP first)
  set_property(SOURCE ${ARGN} PROPERTY UNITY_GROUP second)
endfunction()

# For code that is never timed: it also optimises less.
function(kerngauge_set_untimed target)
  target_compile_options(${target} PRIVATE "$<${optimised}:-O1>")
  kerngauge_compile_together(${target} ${ARGN})
endfunction()

# Reads the common headers once, for a target whose files are compiled one by one.
function(kerngauge_precompile_headers target)
  foreach(header algorithm any chrono cmath filesystem functional map memory optional span fmt/format.h)
    target_precompile_headers(${target} PRIVATE <${header}>)
  endforeach()
endfunction()
