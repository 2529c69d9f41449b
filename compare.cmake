# Fails when `kerngauge compare` does. CMake has no floating point, so the program does the work.
#   cmake -DBASELINE=a.json -DRESULT=b.json [-DTHRESHOLD=5%] [-DKERNGAUGE=program] -P compare.cmake
# Every other option of `compare` is a variable too, such as -DSINGLE_THRESHOLD=50% or -DACROSS=ON.
cmake_minimum_required(VERSION 3.22)

if(NOT DEFINED BASELINE OR NOT DEFINED RESULT)
  message(FATAL_ERROR "Give -DBASELINE=FILE and -DRESULT=FILE, before -P")
endif()
if(NOT DEFINED KERNGAUGE)
  find_program(KERNGAUGE kerngauge REQUIRED
    HINTS "${CMAKE_CURRENT_LIST_DIR}/build/bin" "${CMAKE_CURRENT_LIST_DIR}/../../../bin")
endif()

# The call is written with each variable in quotes, since a list would split a value at ; or [.
set(arguments "")
foreach(name THRESHOLD SINGLE_THRESHOLD DETECT FILTER POLICY BASE_COMMIT BASELINES JSON MARKDOWN JUNIT)
  string(TOLOWER "--${name}" option)
  string(REPLACE "_" "-" option "${option}")
  if(NOT "${${name}}" STREQUAL "")
    string(APPEND arguments " \"${option}=\${${name}}\"")
  endif()
endforeach()
if(ACROSS)
  string(APPEND arguments " --across")
endif()
if(ALLOW_NO_BASELINE)
  string(APPEND arguments " --allow-no-baseline")
endif()
cmake_language(EVAL CODE "execute_process(RESULT_VARIABLE status
  COMMAND \"\${KERNGAUGE}\" compare ${arguments} -- \"\${BASELINE}\" \"\${RESULT}\")")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${KERNGAUGE} compare did not pass: status ${status}")
endif()
