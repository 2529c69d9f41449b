find_package(GTest REQUIRED)
find_package(OpenCL QUIET)
include(GoogleTest)

# Broken variants and pretend devices, which the tests give to the program with --plugin.
foreach(name broken_variants extra_work lonely masks obvious_code pretend_device)
  add_library(${name} MODULE plugins/${name}.cpp)
  target_link_libraries(${name} PRIVATE kerngauge_cpu)
  target_compile_options(${name} PRIVATE -O0)
endforeach()

add_library(pretend_nvml SHARED plugins/pretend_nvml.cpp)
set_target_properties(pretend_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/pretend")

add_executable(scripted_program plugins/scripted_program.cpp)
target_link_libraries(scripted_program PRIVATE kerngauge_library benchmark::benchmark)
add_executable(counted_program plugins/counted_program.cpp)
target_link_libraries(counted_program PRIVATE benchmark::benchmark)
target_compile_options(counted_program PRIVATE -O1 -g1 -gdwarf-4)
add_executable(example_suite ../examples/suite/suite.cpp)
target_link_libraries(example_suite PRIVATE benchmark::benchmark)

# The guides build this one by themselves. This is for lint and for warnings.
add_library(example_repository OBJECT ../examples/repository/benchmarks.cpp ../examples/repository/words.cpp)
target_link_libraries(example_repository PRIVATE benchmark::benchmark)

# A test builds the example against the installed package. This is for lint and for warnings.
kerngauge_add_plugin(example_plugin ../examples/own-workload/workload.cpp
  ../examples/own-workload/cpu.cpp OPENCL ../examples/own-workload/opencl.cpp)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(dpu|fuzz|onnx|page|plugins)/[^/]*$")
add_executable(kerngauge_tests ${test_sources} ../benchmarks/dpu_summary.cpp ../benchmarks/softmax_summary.cpp)
target_link_libraries(kerngauge_tests PRIVATE kerngauge_kernels PNG::PNG TIFF::TIFF GTest::gmock GTest::gtest_main)
target_compile_options(kerngauge_tests PRIVATE -O0)
target_compile_definitions(kerngauge_tests PRIVATE KERNGAUGE_CMAKE="${CMAKE_COMMAND}"
  KERNGAUGE_CXX="${CMAKE_CXX_COMPILER}" KERNGAUGE_SANITIZERS="${KERNGAUGE_SANITIZERS}")
file(GLOB_RECURSE analysis_tests CONFIGURE_DEPENDS analysis/*.cpp support/*.cpp)
kerngauge_compile_together(kerngauge_tests ${analysis_tests})
set(test_programs kerngauge_tests)
add_dependencies(kerngauge_tests
  kerngauge broken_variants extra_work lonely masks obvious_code pretend_device pretend_nvml scripted_program
  counted_program example_suite example_repository example_plugin)

if(TARGET kerngauge_opencl)
  add_library(pretend_opencl SHARED plugins/pretend_opencl.cpp)
  target_compile_definitions(pretend_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(pretend_opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  target_link_options(pretend_opencl PRIVATE LINKER:--no-as-needed)  # It calls OpenCL only through dlsym.
  add_dependencies(kerngauge_tests pretend_opencl)
endif()

if(TARGET kerngauge_dpu)
  add_library(pretend_dpu SHARED plugins/pretend_dpu.cpp)
  set_target_properties(pretend_dpu PROPERTIES
    OUTPUT_NAME vart-dpu-runner LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/pretend")
  target_compile_definitions(pretend_dpu PRIVATE HOST_RUNNER="$<TARGET_FILE:kerngauge_runner>")
  target_compile_options(pretend_dpu PRIVATE -O0)
  target_link_libraries(pretend_dpu PRIVATE kerngauge_kernels kerngauge_board)

  find_package(ZLIB REQUIRED)
  file(GLOB dpu_sources CONFIGURE_DEPENDS dpu/*.cpp)
  add_executable(kerngauge_dpu_tests ${dpu_sources} helpers/program.cpp)
  target_link_libraries(kerngauge_dpu_tests PRIVATE
    kerngauge_kernels kerngauge_gpu_plan kerngauge_cpu ZLIB::ZLIB GTest::gmock GTest::gtest_main)
  target_compile_options(kerngauge_dpu_tests PRIVATE -O0)
  # Kernels mix signed and unsigned indices, and read bytes as words.
  set_property(SOURCE dpu/emulated_gpu.cpp PROPERTY COMPILE_OPTIONS
    -O1 -fno-strict-aliasing -Wno-unknown-pragmas -Wno-sign-conversion)
  kerngauge_compile_together(kerngauge_dpu_tests)
  add_dependencies(kerngauge_dpu_tests kerngauge pretend_dpu)
  list(APPEND test_programs kerngauge_dpu_tests)
endif()

if(TARGET kerngauge_onnx)
  find_package(ZLIB REQUIRED)
  file(GLOB onnx_sources CONFIGURE_DEPENDS onnx/*.cpp)
  add_executable(kerngauge_onnx_tests ${onnx_sources} helpers/program.cpp)
  target_link_libraries(kerngauge_onnx_tests PRIVATE
    kerngauge_kernels kerngauge_onnx_models ZLIB::ZLIB GTest::gmock GTest::gtest_main)
  target_compile_options(kerngauge_onnx_tests PRIVATE -O0)
  kerngauge_compile_together(kerngauge_onnx_tests)
  add_dependencies(kerngauge_onnx_tests kerngauge)
  list(APPEND test_programs kerngauge_onnx_tests)
endif()

file(GLOB page_sources CONFIGURE_DEPENDS page/*.cpp)
add_executable(kerngauge_page_tests ${page_sources} helpers/program.cpp)
target_link_libraries(kerngauge_page_tests PRIVATE kerngauge_kernels GTest::gmock GTest::gtest_main)
target_compile_options(kerngauge_page_tests PRIVATE -O0)
kerngauge_compile_together(kerngauge_page_tests)
add_dependencies(kerngauge_page_tests kerngauge pretend_device)
# One process for each browser, so that it starts only once.
foreach(browser Chromium Firefox)
  add_test(NAME Page.${browser} COMMAND kerngauge_page_tests --gtest_filter=${browser}/*
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(Page.${browser} PROPERTIES COST 100 SKIP_REGULAR_EXPRESSION "(chromium|firefox) is not installed")
endforeach()

# The tests read files of the source tree by relative paths. The longest start first, so that
# none is left to run alone at the end.
set(discovery WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
set(longest "Package.TheExample*:Promise.*:*HostedHistory*")
gtest_discover_tests(kerngauge_tests ${discovery} TEST_FILTER "${longest}" PROPERTIES COST 100)
foreach(program IN LISTS test_programs)
  gtest_discover_tests(${program} ${discovery} TEST_FILTER "-${longest}")
endforeach()

add_custom_target(tests DEPENDS ${test_programs} kerngauge_page_tests)
