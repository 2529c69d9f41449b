// What the libFuzzer targets share. Each defines `fuzz`, which may throw UsageError.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "support/errors.hpp"
#include "support/process/memory_file.hpp"

namespace kerngauge {

void fuzz(std::string_view bytes);

/// The path of a file that holds the bytes until the next call.
inline std::string as_file(std::string_view bytes) {
  static const MemoryFile file;
  if (ftruncate(file.descriptor(), 0) != 0 ||
      pwrite(file.descriptor(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    throw std::runtime_error("cannot write the input");
  }
  return file.path();
}

}  // namespace kerngauge

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    kerngauge::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const kerngauge::UsageError&) {
    return 0;  // A refusal is the right answer to most inputs.
  }
  return 0;
}
