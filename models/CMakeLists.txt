# The networks and the estimator. What needs XIR is in xir/, which devices/vart builds.
file(GLOB sources CONFIGURE_DEPENDS *.cpp estimator/*.cpp zoo/*.cpp)
add_library(kerngauge_models STATIC ${sources})
target_link_libraries(kerngauge_models PUBLIC kerngauge_library PRIVATE Eigen3::Eigen)
# The fits are small, and vector code is slow to compile.
target_compile_definitions(kerngauge_models PRIVATE EIGEN_DONT_VECTORIZE)

# Only the arithmetic takes any time to run.
kerngauge_set_untimed(kerngauge_models)
set_source_files_properties(arithmetic.cpp reference.cpp seeding.cpp estimator/dpu_timing.cpp
  PROPERTIES COMPILE_OPTIONS "$<${optimised}:-O3>")

file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/baselines/published/*.csv")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
set(entries "")
foreach(table IN LISTS tables)
  get_filename_component(name "${table}" NAME_WLE)
  file(READ "${table}" content)
  string(APPEND entries "{\"${name}\", R\"csv(${content})csv\"},\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/models/tables.inc" CONTENT "@entries@" @ONLY)
target_include_directories(kerngauge_models PRIVATE "${PROJECT_BINARY_DIR}/generated")
