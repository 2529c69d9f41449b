// Keeps every output of a verb from being one of its inputs, under whatever names they were given.
// Either call throws UsageError at a clash, so their order does not matter.
#pragma once

#include <filesystem>

namespace kerngauge {

/// Registers an input. `read_file` calls this, but not for what workers or other readers read.
void claim_input(const std::filesystem::path& path);

/// Registers an output, before the work starts. Also fails if the file cannot be written, or is
/// another output too. An empty path is no output. With a `format`, such as "json", this also
/// refuses a file name that promises another format.
void claim_output(const std::filesystem::path& path, const std::string& format = "");

}  // namespace kerngauge
