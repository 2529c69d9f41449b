// Whole files, in and out. A failure is a UsageError or an OutputError that names the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/errors.hpp"
#include "support/limits.hpp"

namespace kerngauge {

/// Whoever was reading standard output has stopped.
struct ClosedPipe : OutputError {
  ClosedPipe() : OutputError("standard output was closed") {}
};

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = most_file_bytes);

/// A short fingerprint of a file's bytes, such as "xxh3:9f86d081884c7d65".
std::string file_digest(const std::filesystem::path& path);
std::string text_digest(std::string_view text);

/// Whether the path is a pipe, a device or a descriptor. Those are appended to, not replaced.
bool is_stream(const std::filesystem::path& path);

/// Replaces the file in one step, so that no reader ever sees half of it. "-" is standard output.
void write_file(const std::filesystem::path& path, std::string_view content);

/// The text with ~ for the home folder in its paths, since results are shared.
std::string without_home(std::string text);

/// Whether both paths lead to one file. False if either does not exist.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

/// Makes the folder and its parents, unless they exist.
void make_folder(const std::filesystem::path& path);

/// Makes others who lock the same folder wait. The lock leaves no file in the folder.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

/// A new folder, which is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Prints to standard error. A closed or full stream loses the text, but must not end the program.
void print_note(std::string_view text);

/// Fails as `write_file` would, so that a long run does not end with nowhere to go.
void require_writable(const std::filesystem::path& path);

}  // namespace kerngauge
