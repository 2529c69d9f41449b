# The modules: shared libraries under lib/kerngauge/ with the code that needs a further library.
# Each row has a name, its role, what building it takes, and what loading it takes. The role of a
# back end is `listed` if its devices are always looked for, and `on_request` if they are not:
# looking for a DPU can load a bitstream into the FPGA.
set(vart_headers "libvart-dev, libxir-dev and libunilog-dev")
set(kerngauge_module_table
  cpu    listed     "libhwy-dev, libtbb-dev and libhwloc-dev"   "libhwy1, libtbb12 and libhwloc15"
  cuda   listed     "the CUDA toolkit, 12.0 or later"           "nvidia-driver"
  opencl listed     "ocl-icd-opencl-dev and opencl-clhpp-headers" "ocl-icd-libopencl1"
  dpu    on_request "${vart_headers}"                           "libvart2"
  vart   kernels    "${vart_headers}"                           "libvart2"
  gpu_vart kernels  "the CUDA toolkit and ${vart_headers}"      "libvart2"
  onnx   kernels    "libonnx-dev and libprotobuf-dev"           "libonnx1"
  cublas kernels    "the CUDA toolkit's cuBLAS"                 "cuBLAS, or add its folder to LD_LIBRARY_PATH"
  cudnn  kernels    "cuDNN 8.8 or later"                        "cuDNN, or add its folder to LD_LIBRARY_PATH"
  onednn kernels    "libdnnl-dev, and OpenMP for the compiler"  "libdnnl2"
  images kernels    "libopencv-imgcodecs-dev"                   "OpenCV's imgcodecs library"
  opencv kernels    "libopencv-imgproc-dev"                     "OpenCV's core and imgproc libraries"
  umat   kernels    "libopencv-core-dev"                        "OpenCV's core library")
set(rows "")
while(kerngauge_module_table)
  list(POP_FRONT kerngauge_module_table name role to_build to_load)
  list(APPEND kerngauge_module_names ${name})
  set(kerngauge_${name}_role ${role})
  set(kerngauge_${name}_needs "${to_build}")
  if(name STREQUAL cuda)
    string(APPEND to_build ", configure with -DKERNGAUGE_CUDA=ON,")
  endif()
  string(APPEND rows "{\"${name}\", Module::Role::${role}, \"${to_build}\", \"${to_load}\"},\n")
endwhile()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/modules.inc" CONTENT "@rows@" @ONLY)

# For a shared library of code that is timed.
function(kerngauge_set_timed target)
  if(NOT KERNGAUGE_SANITIZERS)  # Clang leaves their runtime to the program.
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${kerngauge_timed_options}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>")
endfunction()

# Builds lib/kerngauge/NAME.so from kernels/*/NAME* and,
# for a back end, the current folder's sources. Plugins link against it for the back end's Queue.
function(kerngauge_add_module name)
  set(patterns "${PROJECT_SOURCE_DIR}/kernels/*/${name}*.cpp" "${PROJECT_SOURCE_DIR}/kernels/*/${name}*.cu")
  if(NOT kerngauge_${name}_role STREQUAL kernels)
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
  if(KERNGAUGE_INSTALL AND kerngauge_${name}_role STREQUAL listed)
    install(TARGETS kerngauge_${name} EXPORT kerngauge-targets LIBRARY DESTINATION lib/kerngauge)
  elseif(KERNGAUGE_INSTALL)
    install(TARGETS kerngauge_${name} LIBRARY DESTINATION lib/kerngauge)
  endif()
endfunction()

# Says why, and removes what an earlier configuration built, which would still be loaded. With no
# further argument, the reason is that its libraries are missing.
function(kerngauge_leave_out_module name)
  set(reason "install ${kerngauge_${name}_needs}")
  if(ARGC GREATER 1)
    set(reason "${ARGV1}")
  endif()
  message(STATUS "The ${name} module is left out: ${reason}")
  file(REMOVE "${PROJECT_BINARY_DIR}/lib/kerngauge/${name}.so")
endfunction()
