# Run at each build: writes the source's commit to OUTPUT, touching it only if that has changed.
cmake_minimum_required(VERSION 3.22)
if(NOT COMMIT AND EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git -C "${SOURCE}" rev-parse --verify --quiet HEAD
    OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks -C "${SOURCE}" status --porcelain --untracked-files=no
    OUTPUT_VARIABLE changes ERROR_QUIET)
  if(COMMIT AND changes)
    string(APPEND COMMIT "-modified")
  endif()
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
#include "fixtures/cases/build.hpp"
const char* kerngauge::build_commit() { return "@COMMIT@"; }
]])
