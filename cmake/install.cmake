# The installed tree, which can be moved, and its packages. The program finds everything under lib/.
include(CMakePackageConfigHelpers)

install(TARGETS kerngauge kerngauge_library EXPORT kerngauge-targets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
foreach(runner kerngauge_runner kerngauge_cuda_runner)
  if(TARGET ${runner})
    install(TARGETS ${runner} LIBRARY DESTINATION lib)
  endif()
endforeach()

# What plugins include. These need no library's headers but their own back end's.
foreach(header devices/device devices/expected devices/laps devices/random
    devices/variant devices/cpu/queue devices/cuda/queue devices/opencl/queue fixtures/axes
    fixtures/problem fixtures/workload support/arrays/calibration support/axis_values support/errors)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${header}.hpp DESTINATION include/kerngauge/${folder})
endforeach()

write_basic_package_version_file(kerngauge-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT kerngauge-targets NAMESPACE kerngauge:: DESTINATION lib/cmake/kerngauge)
install(FILES compare.cmake cmake/cuda_toolkit.cmake cmake/kerngauge-config.cmake
  cmake/kerngauge_gate.cmake cmake/kerngauge_plugin.cmake
  "${PROJECT_BINARY_DIR}/kerngauge-config-version.cmake" DESTINATION lib/cmake/kerngauge)

# The tables and the OpenCL kernels are built in; these copies are for reading.
install(DIRECTORY baselines/published DESTINATION share/kerngauge)
install(DIRECTORY kernels DESTINATION share/kerngauge FILES_MATCHING PATTERN "*.cl"
  REGEX "kernels/(arrays|conv|dpu|gemm|products)$" EXCLUDE)
# compare-cuda builds the program with each toolkit, so it comes with the sources.
set(source share/kerngauge/source)
install(DIRECTORY analysis benchmarks cli cmake devices fixtures kernels models support
  DESTINATION ${source} PATTERN .clang-tidy EXCLUDE)
install(DIRECTORY baselines/published DESTINATION ${source}/baselines)
install(FILES CMakeLists.txt CMakePresets.json DESTINATION ${source})
install(FILES scripts/common.sh DESTINATION ${source}/scripts)
install(PROGRAMS scripts/compare-cuda DESTINATION ${source}/scripts)
file(CREATE_LINK ../${source}/scripts/compare-cuda "${PROJECT_BINARY_DIR}/kerngauge-compare-cuda" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/kerngauge-compare-cuda" DESTINATION bin)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/kerngauge)
install(DIRECTORY docs examples DESTINATION share/doc/kerngauge PATTERN build EXCLUDE)
install(FILES cli/kerngauge.1 DESTINATION share/man/man1)
install(FILES cli/completion.bash DESTINATION share/bash-completion/completions RENAME kerngauge)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The kerngauge developers")
  set(CPACK_PACKAGE_DESCRIPTION "Times tuned kernels on processors, OpenCL and CUDA devices, checks\nevery output, and compares results as a CI gate.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, binutils, git, valgrind")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, ocl-icd-opencl-dev, opencl-clhpp-headers")
  include(CPack)
endif()
