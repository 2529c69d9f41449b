# Enables CUDA if there is an nvcc that can build this project, or sets `without_cuda` to why not.
#   -DCMAKE_CUDA_COMPILER=DIR/bin/nvcc   chooses the toolkit
#   -DCMAKE_CUDA_ARCHITECTURES="80;90"   the default is this machine's GPUs, or else Hopper and PTX for any
#   -DKERNGAUGE_CUDA_ALL=ON              every architecture of the toolkit, from Pascal on
option(KERNGAUGE_CUDA_ALL "Compile for every architecture from Pascal on" OFF)

function(kerngauge_check_nvcc nvcc)
  set(trial "${PROJECT_BINARY_DIR}/CMakeFiles/nvcc-trial.cu")
  file(WRITE "${trial}" "#include <span>\n")
  execute_process(COMMAND "${nvcc}" -std=c++20 -ccbin "${CMAKE_CUDA_HOST_COMPILER}" -M "${trial}"
    RESULT_VARIABLE failed ERROR_VARIABLE complaint OUTPUT_QUIET)
  if(failed)
    string(REGEX MATCH "[^\n]*(fatal|error)[^\n]*" complaint "${complaint}")
    set(without_cuda "${nvcc} must be 12.0 or later and accept this compiler (${complaint})" PARENT_SCOPE)
  endif()
endfunction()

function(kerngauge_choose_architectures nvcc)
  execute_process(COMMAND "${nvcc}" --list-gpu-arch OUTPUT_VARIABLE listed)
  string(REGEX MATCHALL "[6-9][0-9]|1[0-9][0-9]" supported "${listed}")
  list(REMOVE_DUPLICATES supported)
  list(SORT supported COMPARE NATURAL)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE present ERROR_QUIET)
  string(REPLACE "." "" present "${present}")
  string(REGEX MATCHALL "[0-9]+" present "${present}")
  set(chosen "")
  foreach(architecture IN LISTS supported)
    if(KERNGAUGE_CUDA_ALL OR architecture IN_LIST present)
      list(APPEND chosen ${architecture})
    endif()
  endforeach()
  if(NOT chosen)
    # The driver compiles PTX for any newer GPU. 6.1 adds dot products, and 9.0 clusters.
    list(GET supported 0 oldest)
    set(chosen ${oldest}-virtual 90)
    if(oldest LESS 61)
      list(INSERT chosen 1 61-virtual)
    endif()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${chosen} PARENT_SCOPE)
endfunction()

find_program(KERNGAUGE_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
set(nvcc "${KERNGAUGE_NVCC}")
if(CMAKE_CUDA_COMPILER)
  set(nvcc "${CMAKE_CUDA_COMPILER}")
elseif(DEFINED ENV{CUDACXX})
  set(nvcc "$ENV{CUDACXX}")
endif()
if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()

file(GLOB gpu_files /dev/nvidiactl /dev/nvhost-gpu /dev/dxg)  # The last two are Jetson's and WSL's.
set(without_cuda "")
if(DEFINED KERNGAUGE_CUDA AND NOT KERNGAUGE_CUDA)
  set(without_cuda "KERNGAUGE_CUDA is off")
elseif(NOT nvcc)
  set(without_cuda "there is no nvcc; install the CUDA toolkit, 12.0 or later")
elseif(KERNGAUGE_CUDA STREQUAL AUTO AND NOT gpu_files AND NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS}
    AND NOT KERNGAUGE_CUDA_ALL)
  set(without_cuda "there is no NVIDIA GPU here. To have it all the same: cmake --preset release -DKERNGAUGE_CUDA=ON")
else()
  kerngauge_check_nvcc("${nvcc}")
endif()

set(KERNGAUGE_CUDA_ROOT "" CACHE INTERNAL "The toolkit in use, for scripts/lint")
if(NOT without_cuda)
  set(CMAKE_CUDA_COMPILER "${nvcc}")
  if(NOT CMAKE_CUDA_ARCHITECTURES AND DEFINED ENV{CUDAARCHS})
    # CMake itself reads it only when a build is first configured.
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures" FORCE)
  elseif(NOT CMAKE_CUDA_ARCHITECTURES)
    kerngauge_choose_architectures("${nvcc}")
  endif()
  enable_language(CUDA)
  # As nvcc reports it: the nvcc on the PATH may be a wrapper that stands outside its toolkit.
  set(KERNGAUGE_CUDA_ROOT "${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}" CACHE INTERNAL "")
  # CMake before 3.25.2 does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  message(STATUS "CUDA ${CMAKE_CUDA_COMPILER_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")
endif()
