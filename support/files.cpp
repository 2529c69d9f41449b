#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "support/file_roles.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
  const std::string message = fmt::format("cannot {} {}: {}", action, path.string(),
                                          std::generic_category().message(error));
  if (action == "read") throw UsageError(message);
  throw OutputError(message);
}

template <class Consume>
void read_chunks(const fs::path& path, Consume consume) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail("read", path);
  std::vector<char> chunk(std::size_t{1} << 20U);
  while (std::feof(file.get()) == 0) {
    const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get()) != 0) fail("read", path);
    consume(std::string_view(chunk.data(), size));
  }
}

bool write_all(std::FILE* file, std::string_view content) {
  return std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
         std::fflush(file) == 0;
}

/// A hidden neighbour of the target, removed unless it takes the target's place.
class Replacement {
 public:
  explicit Replacement(const fs::path& path) : path_(path) {
    std::error_code error;
    target_ = fs::weakly_canonical(path, error);  // A link keeps pointing where it did.
    if (error) fail("write", path, error.value());
    if (fs::is_directory(target_) || !path.has_filename()) fail("write", path, EISDIR);
    if (fs::exists(target_) && access(target_.c_str(), W_OK) != 0) fail("write", path);
    draft_ = target_.parent_path() / fmt::format(".kerngauge-{}.tmp", getpid());
    fs::remove(draft_, error);  // A killed process of the same id may have left one.
    file_.reset(std::fopen(draft_.c_str(), "wbxe"));
    if (!file_) fail("write", path);
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { unlink(draft_.c_str()); }

  void commit(std::string_view content) {
    if (!write_all(file_.get(), content) || fsync(fileno(file_.get())) != 0) fail("write", path_);
    if (fs::exists(target_)) fs::permissions(draft_, fs::status(target_).permissions());
    if (std::rename(draft_.c_str(), target_.c_str()) != 0) fail("write", path_);
  }

 private:
  fs::path path_, target_, draft_;
  File file_;
};

}  // namespace

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const auto within_limit = [&](std::size_t size) {
    if (size <= most_bytes) return size;
    throw UsageError(
        fmt::format("{} is larger than the limit of {} MiB", path.string(), most_bytes >> 20U));
  };
  claim_input(path);
  std::string content;
  std::error_code no_size;
  if (const auto size = fs::file_size(path, no_size); !no_size) content.reserve(within_limit(size));
  read_chunks(path, [&](std::string_view chunk) {
    within_limit(content.size() + chunk.size());
    content += chunk;
  });
  return content;
}

std::string file_digest(const fs::path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  read_chunks(path, [&](std::string_view chunk) {
    XXH3_64bits_update(state.get(), chunk.data(), chunk.size());
  });
  return fmt::format("xxh3:{:016x}", XXH3_64bits_digest(state.get()));
}

std::string text_digest(std::string_view text) {
  return fmt::format("xxh3:{:016x}", XXH3_64bits(text.data(), text.size()));
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  const std::string name = path;
  return fs::is_other(path, ignored) || name.starts_with("/dev/std") ||
         name.starts_with("/dev/fd/") || name.starts_with("/proc/");
}

void write_file(const fs::path& path, std::string_view content) {
  if (path == "-") {
    if (write_all(stdout, content)) return;
    if (errno == EPIPE) throw ClosedPipe();
    fail("write", "to standard output");
  } else if (is_stream(path)) {
    const File file(std::fopen(path.c_str(), "abe"));
    if (!file || !write_all(file.get(), content)) fail("write", path);
  } else {
    Replacement(path).commit(content);
  }
}

std::string without_home(std::string text) {
  const char* const variable = std::getenv("HOME");
  const std::string home = fs::path(variable != nullptr ? variable : "/") / "";
  if (home.size() <= 1) return text;
  for (auto at = text.find(home); at != std::string::npos; at = text.find(home, at + 2)) {
    text.replace(at, home.size(), "~/");
  }
  return text;
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent);
}

void make_folder(const fs::path& path) {
  if (path == "-") throw UsageError("a folder cannot be standard output");
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("make the folder", path, error.value());
}

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail("open the folder", folder);
  if (TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX)) == 0) return;
  const int error = errno;
  close(descriptor_);
  fail("lock the folder", folder, error);
}

FolderLock::~FolderLock() { close(descriptor_); }

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "kerngauge-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("make the folder", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code left_behind;
  fs::remove_all(path_, left_behind);
}

void print_note(std::string_view text) { static_cast<void>(write_all(stderr, text)); }

void require_writable(const fs::path& path) {
  if (path != "-" && !is_stream(path)) const Replacement trial(path);
}

}  // namespace kerngauge
