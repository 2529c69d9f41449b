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
