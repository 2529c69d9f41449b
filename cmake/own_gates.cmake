# For `ctest -L perf`: the quick preset on each device, against this machine's testbed.
set(KERNGAUGE_PERF_DEVICES cpu CACHE STRING "The devices that get a gate, such as cpu;cuda:0")

foreach(device IN LISTS KERNGAUGE_PERF_DEVICES)
  kerngauge_add_gate(perf.${device} RUN --device ${device} DEVICES ${device})
  set_tests_properties(perf.${device} PROPERTIES SKIP_RETURN_CODE 4)  # It has no baseline.
endforeach()
