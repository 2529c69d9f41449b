// Keeps every output of a verb from being one of its inputs, under whatever names they were given.
// Either call throws UsageError at a clash, so their order does not matter.
#pragma once

#include <filesystem>

namespace kerngauge {

/// `read_file` calls this. What is read in another way, or by a worker, needs a call of its own.
void claim_input(const std::filesystem::path& path);

/// Before the work starts. It also fails if the file cannot be written, or is another output too.
/// An empty path is no output.
/// With a `format`, such as "json", it also refuses a name that promises another one.
void claim_output(const std::filesystem::path& path, const std::string& format = "");

}  // namespace kerngauge
