# onnx.so reads and quantises ONNX files, and runs those of their nodes that a DPU cannot.
if(KERNGAUGE_ONNX)
  find_package(Protobuf QUIET)  # ONNX's package does not look for it.
  if(Protobuf_FOUND)
    find_package(ONNX QUIET)
  endif()
endif()
if(NOT KERNGAUGE_ONNX)
  kerngauge_leave_out_module(onnx "KERNGAUGE_ONNX is off")
  return()
elseif(NOT TARGET onnx_proto)
  kerngauge_leave_out_module(onnx)
  return()
endif()

file(GLOB planning CONFIGURE_DEPENDS *.cpp)
file(GLOB ops CONFIGURE_DEPENDS ops/*.cpp)
add_library(kerngauge_onnx_models STATIC ${ops} ${planning})
target_link_libraries(kerngauge_onnx_models PUBLIC kerngauge_models onnx_proto PRIVATE Eigen3::Eigen)
target_compile_options(kerngauge_onnx_models PRIVATE "$<${optimised}:-O2>" -ftree-vectorize -fno-math-errno)
# The second unit has the code that goes over every value.
kerngauge_compile_together(kerngauge_onnx_models ${ops} tensor.cpp quantise.cpp host_subgraph.cpp)
set_property(SOURCE "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/kerngauge_onnx_models.dir/Unity/unity_first_cxx.cxx"
  PROPERTY COMPILE_OPTIONS "$<${optimised}:-O1>")

kerngauge_add_module(onnx)
target_link_libraries(kerngauge_onnx PRIVATE kerngauge_onnx_models)
