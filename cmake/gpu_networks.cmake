# gpu_vart.so runs networks on CUDA devices, through the plugin libvart-kerngauge-cuda-runner.so.
if(NOT TARGET kerngauge_cuda OR NOT TARGET kerngauge_vart)
  kerngauge_leave_out_module(gpu_vart "it needs the cuda and vart modules")
  file(REMOVE "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libvart-kerngauge-cuda-runner.so")
  return()
endif()

set(folder "${PROJECT_SOURCE_DIR}/kernels/dpu/cuda")
add_library(kerngauge_cuda_runner SHARED
  "${folder}/runner.cpp" "${folder}/tensor_maps.cpp" "${folder}/execution.cu" "${folder}/mma.cu")
kerngauge_add_hopper_source(kerngauge_cuda_runner "${folder}/hopper.cu")
target_link_libraries(kerngauge_cuda_runner PRIVATE kerngauge_gpu_plan kerngauge_cuda)
target_compile_options(kerngauge_cuda_runner PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
# VART opens a plugin globally, so it shows nothing but its entry points.
set_target_properties(kerngauge_cuda_runner PROPERTIES OUTPUT_NAME vart-kerngauge-cuda-runner
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static
  INSTALL_RPATH "$ORIGIN;$ORIGIN/kerngauge")
target_link_options(kerngauge_cuda_runner PRIVATE LINKER:--exclude-libs,ALL)
kerngauge_set_timed(kerngauge_cuda_runner)

kerngauge_add_module(gpu_vart)
target_link_libraries(kerngauge_gpu_vart PRIVATE kerngauge_vart kerngauge_cuda)
add_dependencies(kerngauge_gpu_vart kerngauge_cuda_runner)
