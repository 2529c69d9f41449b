# Adds a performance gate to CTest, with the label "perf": on any Google Benchmark program, or with
# RUN on kerngauge's cases, against this machine's testbed in baselines/ unless told otherwise.
#
#   kerngauge_add_gate(NAME COMMAND program... BASE_COMMAND program... [OPTIONS of ab...])
#   kerngauge_add_gate(NAME COMMAND program... BASELINE file-or-folder [OPTIONS of compare...])
#   kerngauge_add_gate(NAME RUN selection... [BASELINE file-or-folder] [OPTIONS of run...])
#
# Gates run one at a time. Each also holds the resource lock kerngauge-DEVICE for its DEVICES
# (default: cpu), which a project's other tests of those devices can take too.
# A program may be a target's name. Relative paths start from the current source folder. The
# variable KERNGAUGE names kerngauge itself; the default is the package's, or the path's.
include_guard()

# A command's words, with a target's file in place of its name.
function(_kerngauge_words result program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  set(${result} "${program}" ${ARGN} PARENT_SCOPE)
endfunction()

# The same as one argument of `ab`.
function(_kerngauge_quoted result)
  _kerngauge_words(words ${ARGN})
  list(TRANSFORM words REPLACE "'" "'\"'\"'")
  list(JOIN words "' '" joined)
  set(${result} "'${joined}'" PARENT_SCOPE)
endfunction()

function(kerngauge_add_gate name)
  cmake_parse_arguments(PARSE_ARGV 1 gate "" "BASELINE" "COMMAND;BASE_COMMAND;DEVICES;OPTIONS;RUN")
  set(form "")
  foreach(keyword COMMAND BASE_COMMAND RUN BASELINE UNPARSED_ARGUMENTS)
    if(DEFINED gate_${keyword})
      string(APPEND form " ${keyword}")
    endif()
  endforeach()
  if(NOT form MATCHES "^ (COMMAND BASE_COMMAND|COMMAND BASELINE|RUN|RUN BASELINE)$")
    message(FATAL_ERROR "kerngauge_add_gate(${name}) takes RUN, or COMMAND and then BASE_COMMAND or BASELINE")
  endif()
  if(NOT KERNGAUGE AND TARGET kerngauge::kerngauge)
    set(KERNGAUGE "$<TARGET_FILE:kerngauge::kerngauge>")
  elseif(NOT KERNGAUGE)
    find_program(KERNGAUGE kerngauge REQUIRED)
  endif()

  set(tests ${name})
  if(DEFINED gate_RUN)
    if(NOT gate_BASELINE)
      set(gate_BASELINE auto)
    endif()
    add_test(NAME ${name} COMMAND "${KERNGAUGE}" run ${gate_RUN} --against "${gate_BASELINE}" ${gate_OPTIONS})
  elseif(gate_BASE_COMMAND)
    _kerngauge_quoted(base ${gate_BASE_COMMAND})
    _kerngauge_quoted(new ${gate_COMMAND})
    add_test(NAME ${name} COMMAND "${KERNGAUGE}" ab --base "${base}" --new "${new}" ${gate_OPTIONS})
  else()
    set(result "${CMAKE_CURRENT_BINARY_DIR}/${name}.json")
    _kerngauge_words(words ${gate_COMMAND})
    if(NOT words MATCHES "--benchmark_repetitions=")
      list(APPEND words --benchmark_repetitions=10)
    endif()
    add_test(NAME ${name}.measure COMMAND ${words} "--benchmark_out=${result}" --benchmark_out_format=json)
    add_test(NAME ${name} COMMAND "${KERNGAUGE}" compare "${gate_BASELINE}" "${result}" ${gate_OPTIONS})
    set_tests_properties(${name}.measure PROPERTIES FIXTURES_SETUP ${name})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${name})
    list(APPEND tests ${name}.measure)
  endif()
  if(NOT gate_DEVICES)
    set(gate_DEVICES cpu)
  endif()
  list(TRANSFORM gate_DEVICES PREPEND kerngauge-)
  set_tests_properties(${tests} PROPERTIES LABELS perf RUN_SERIAL ON RESOURCE_LOCK "${gate_DEVICES}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()
