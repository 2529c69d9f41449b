# Puts the report's style and scripts into its page, and the page into the library.
set(page_folder "${PROJECT_SOURCE_DIR}/analysis/report/page")
set(script "")
foreach(part dom format address filter colours plot charts table run_groups sweep_charts run_charts
    run_view verdicts compare_view history_view fleet_view main)
  file(READ "${page_folder}/${part}.js" text)
  string(APPEND script "${text}\n")
endforeach()
file(READ "${page_folder}/page.css" style)
file(READ "${page_folder}/page.html" page)
string(CONFIGURE "${page}" page @ONLY)
file(GLOB page_files "${page_folder}/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})

set(page_source "${PROJECT_BINARY_DIR}/generated/page.cpp")
file(CONFIGURE OUTPUT "${page_source}" @ONLY CONTENT [[
#include <string_view>
namespace kerngauge {
std::string_view page_template() { return R"page(@page@)page"; }
}
]])
target_sources(kerngauge_library PRIVATE "${page_source}")
set_property(SOURCE "${page_source}" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
