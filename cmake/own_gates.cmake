# For `ctest -L perf`: the quick preset on each device, against this machine's testbed.
set(KERNGAUGE_PERF_DEVICES cpu CACHE STRING "The devices that get a gate, such as cpu;cuda:0")

foreach(device IN LISTS KERNGAUGE_PERF_DEVICES)
  kerngauge_add_gate(perf.${device} RUN --device ${device} DEVICES ${device})
  # Only having no baseline is a skip. Status 4 would also let a suspect through.
  set_tests_properties(perf.${device} PROPERTIES
    SKIP_REGULAR_EXPRESSION "Verdict: incomparable: nothing was compared")
endforeach()
