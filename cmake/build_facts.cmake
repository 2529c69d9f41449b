# What results record about the build. The flags lose their paths, which may hold a user's name.
set(KERNGAUGE_COMMIT "" CACHE STRING "The commit of a source tree that is no git checkout")

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(SHA1 flags_digest "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
string(SUBSTRING "${flags_digest}" 0 12 flags_digest)
string(REGEX REPLACE "[^ =]*/[^ ]*" "PATH" flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
string(REGEX REPLACE "[^-A-Za-z0-9_=+., ]" "" flags "${flags}")
string(STRIP "${flags}" flags)
set_property(SOURCE fixtures/cases/build.cpp PROPERTY COMPILE_DEFINITIONS
  KERNGAUGE_VERSION="${PROJECT_VERSION}"
  KERNGAUGE_BUILD_TYPE="$<IF:$<BOOL:$<CONFIG>>,$<CONFIG>,Release>"
  KERNGAUGE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  KERNGAUGE_FLAGS="${flags}"
  KERNGAUGE_FLAGS_DIGEST="${flags_digest}")

set(commit_source "${PROJECT_BINARY_DIR}/generated/commit.cpp")
add_custom_target(kerngauge_commit
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${commit_source}"
    "-DCOMMIT=${KERNGAUGE_COMMIT}" -P "${CMAKE_CURRENT_LIST_DIR}/commit.cmake"
  BYPRODUCTS "${commit_source}" COMMENT "Looking up the commit" VERBATIM)
target_sources(kerngauge_library PRIVATE "${commit_source}")
set_property(SOURCE "${commit_source}" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(kerngauge_library kerngauge_commit)
