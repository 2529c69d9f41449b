# For find_package(kerngauge): the program kerngauge::kerngauge, kerngauge_add_plugin and
# kerngauge_add_gate.
include("${CMAKE_CURRENT_LIST_DIR}/kerngauge-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/kerngauge_gate.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/kerngauge_plugin.cmake")
