# For `ctest -L perf`: the quick preset on each device, against this machine's testbed.
include("${CMAKE_CURRENT_LIST_DIR}/kerngauge_gate.cmake")
set(KERNGAUGE_PERF_DEVICES cpu CACHE STRING "The devices that get a gate, such as cpu;cuda:0")

foreach(device IN LISTS KERNGAUGE_PERF_DEVICES)
  add_test(NAME perf.${device} COMMAND kerngauge run --device ${device} --against auto)
  _kerngauge_mark_as_gate(perf.${device} ${device})
  set_tests_properties(perf.${device} PROPERTIES SKIP_RETURN_CODE 4)  # It has no baseline.
endforeach()
