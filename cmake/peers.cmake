# The variants that call oneDNN, cuBLAS and cuDNN, each library's in a module of its own.
find_path(ONEDNN_INCLUDE_DIR dnnl.hpp)
find_library(ONEDNN_LIBRARY dnnl)
find_package(OpenMP QUIET COMPONENTS CXX)
if(NOT KERNGAUGE_ONEDNN)
  kerngauge_leave_out_module(onednn "KERNGAUGE_ONEDNN is off")
elseif(NOT ONEDNN_INCLUDE_DIR OR NOT ONEDNN_LIBRARY OR NOT OpenMP_CXX_FOUND)
  kerngauge_leave_out_module(onednn)
else()
  kerngauge_add_module(onednn)
  target_include_directories(kerngauge_onednn SYSTEM PRIVATE "${ONEDNN_INCLUDE_DIR}")
  target_link_libraries(kerngauge_onednn PRIVATE kerngauge_cpu "${ONEDNN_LIBRARY}" OpenMP::OpenMP_CXX)
endif()

if(without_cuda)
  kerngauge_leave_out_module(cublas "so is its back end")
  kerngauge_leave_out_module(cudnn "so is its back end")
  return()
endif()

set(toolkit_folders ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
list(FILTER toolkit_folders EXCLUDE REGEX "/stubs/?$")  # Those link, and cannot be loaded.

# It finds its library where the build did, since the loader may not know the toolkit's folder.
function(kerngauge_add_nvidia_module name library)
  kerngauge_add_module(${name})
  target_link_libraries(kerngauge_${name} PRIVATE kerngauge_cuda "${library}")
  get_filename_component(folder "${library}" DIRECTORY)
  set_property(TARGET kerngauge_${name} APPEND PROPERTY INSTALL_RPATH "${folder}")
  set_property(TARGET kerngauge_${name} PROPERTY BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# Only the toolkit's own, so that builds with two toolkits compare two libraries.
find_path(cublas_headers cublasLt.h NO_CACHE NO_DEFAULT_PATH PATHS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
  ${CMAKE_CUDA_IMPLICIT_INCLUDE_DIRECTORIES})
find_library(cublas_library cublasLt NO_CACHE NO_DEFAULT_PATH
  PATHS ${toolkit_folders} "${KERNGAUGE_CUDA_ROOT}/lib")
if(NOT KERNGAUGE_CUBLAS)
  kerngauge_leave_out_module(cublas "KERNGAUGE_CUBLAS is off")
elseif(NOT cublas_headers OR NOT cublas_library)
  kerngauge_leave_out_module(cublas)
else()
  kerngauge_add_nvidia_module(cublas "${cublas_library}")
endif()

get_filename_component(toolkit "${CMAKE_CUDA_COMPILER}/../.." ABSOLUTE)  # Conda's has cuDNN there.
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} "${toolkit}/include")
find_library(CUDNN_LIBRARY cudnn HINTS ${toolkit_folders} "${toolkit}/lib")
if(NOT KERNGAUGE_CUDNN)
  kerngauge_leave_out_module(cudnn "KERNGAUGE_CUDNN is off")
elseif(NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY)
  kerngauge_leave_out_module(cudnn)
else()
  kerngauge_add_nvidia_module(cudnn "${CUDNN_LIBRARY}")
  target_include_directories(kerngauge_cudnn SYSTEM PRIVATE "${CUDNN_INCLUDE_DIR}")
endif()
