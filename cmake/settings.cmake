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

# Valgrind before 3.20, which counts instructions, cannot read Clang's DWARF 5.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fdebug-default-version=4>")

if(KERNGAUGE_SANITIZERS)
  add_compile_options(-fsanitize=${KERNGAUGE_SANITIZERS} -fno-sanitize-recover=all -g1 -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KERNGAUGE_SANITIZERS})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
if(KERNGAUGE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)  # Small limits keep each input quick.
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

# Line tables let a profiler show source. Aligned code keeps a change elsewhere from moving times.
set(kerngauge_timed_options -g1 -falign-functions=64 -falign-loops=64 -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Highway 1.0 compiles its Neon for this, and GCC cannot inline that into a std::array without it.
  list(APPEND kerngauge_timed_options -march=armv8-a+crypto)
endif()

# Has a fully optimised target share one reading of the common headers. GCC can crash if their
# options differ from the target's.
function(kerngauge_precompile_headers target)
  if(NOT TARGET kerngauge_headers)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/empty.cpp" CONTENT "")
    add_library(kerngauge_headers OBJECT "${PROJECT_BINARY_DIR}/generated/empty.cpp")
    target_link_libraries(kerngauge_headers PRIVATE fmt::fmt Threads::Threads)
    target_compile_options(kerngauge_headers PRIVATE ${kerngauge_timed_options})
    foreach(header algorithm any chrono cmath filesystem functional map memory optional span fmt/format.h)
      target_precompile_headers(kerngauge_headers PRIVATE <${header}>)
    endforeach()
  endif()
  target_compile_options(${target} PRIVATE ${kerngauge_timed_options})
  target_precompile_headers(${target} REUSE_FROM kerngauge_headers)
endfunction()

# For code that is never timed: it also optimises less, and its second unit not at all. List a file
# of the first unit first, so that the templates which both use are linked from that one.
function(kerngauge_set_untimed target)
  target_compile_options(${target} PRIVATE "$<${optimised}:-O1>" -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
  kerngauge_compile_together(${target} ${ARGN})
  set_property(SOURCE "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_second_cxx.cxx"
    PROPERTY COMPILE_OPTIONS -O0)
endfunction()
