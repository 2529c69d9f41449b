// Whole files, in and out. Every failure is a std::invalid_argument that names the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "analysis/limits.hpp"

namespace kerngauge {

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = most_file_bytes);

/// A short fingerprint of a file's bytes, such as "xxh3:9f86d081884c7d65".
std::string file_digest(const std::filesystem::path& path);
std::string text_digest(std::string_view text);

/// A pipe, a device, or whatever a descriptor leads to. It is added to, not replaced.
bool is_stream(const std::filesystem::path& path);

/// Replaces the file in one step, so that no reader ever sees half of it. "-" is standard output.
void write_file(const std::filesystem::path& path, std::string_view content);

/// The text with ~ for the home folder in its paths, since results are shared.
std::string without_home(std::string text);

/// False if either is not there.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

/// With its parents, unless it is there.
void make_folder(const std::filesystem::path& path);

/// Fails as `write_file` would, so that a long run does not end with nowhere to go.
void require_writable(const std::filesystem::path& path);

}  // namespace kerngauge
