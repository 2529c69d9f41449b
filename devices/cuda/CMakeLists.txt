if(without_cuda)
  kerngauge_leave_out_module(cuda "${without_cuda}")
  return()
endif()

kerngauge_add_module(cuda)
# The runtime is linked in, so the module loads where there is no toolkit, and says what it lacks.
set_target_properties(kerngauge_cuda PROPERTIES CUDA_RUNTIME_LIBRARY Static)
target_include_directories(kerngauge_cuda SYSTEM PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}>")
target_compile_options(kerngauge_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_property(SOURCE backend.cpp PROPERTY COMPILE_DEFINITIONS
  KERNGAUGE_NVCC_VERSION="${CMAKE_CUDA_COMPILER_VERSION}" KERNGAUGE_CUDA_ARCHITECTURES="${architectures}")

# wgmma needs a target of its own, whose code runs on no other GPU.
function(kerngauge_add_hopper_source target source)
  add_library(${target}_hopper OBJECT "${source}")
  set_target_properties(${target}_hopper PROPERTIES CUDA_ARCHITECTURES OFF CUDA_VISIBILITY_PRESET hidden)
  target_compile_options(${target}_hopper PRIVATE --expt-relaxed-constexpr -lineinfo
    --generate-code=arch=compute_90a,code=sm_90a --generate-code=arch=compute_90a,code=compute_90a)
  target_include_directories(${target}_hopper PRIVATE "${PROJECT_SOURCE_DIR}")
  target_sources(${target} PRIVATE "$<TARGET_OBJECTS:${target}_hopper>")
endfunction()
kerngauge_add_hopper_source(kerngauge_cuda "${PROJECT_SOURCE_DIR}/kernels/peak/hopper.cu")

# NVRTC is looked for at run time, first where this toolkit has it.
string(REGEX MATCH "^[0-9]+" major "${CMAKE_CUDA_COMPILER_VERSION}")
find_library(nvrtc libnvrtc.so.${major} NO_CACHE NO_DEFAULT_PATH
  PATHS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} "${KERNGAUGE_CUDA_ROOT}/lib")
get_filename_component(nvrtc_folder "${nvrtc}" DIRECTORY)
set_property(SOURCE compiler.cpp PROPERTY COMPILE_DEFINITIONS KERNGAUGE_NVRTC_FOLDER="${nvrtc_folder}")
target_link_libraries(kerngauge_cuda PRIVATE ${CMAKE_DL_LIBS})
