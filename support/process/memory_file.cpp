#include "support/process/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

namespace kerngauge {

MemoryFile::MemoryFile() : descriptor_(memfd_create("kerngauge", MFD_CLOEXEC)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
}

std::string MemoryFile::path() const {
  return std::filesystem::canonical("/proc/self/fd") / std::to_string(descriptor_);
}

std::string MemoryFile::text(std::size_t from) const {
  std::string bytes(std::filesystem::file_size(path()) - from, '\0');
  if (pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(from)) < 0)
    throw std::system_error(errno, std::generic_category(), "pread");
  return bytes;
}

MemoryFile::~MemoryFile() { close(descriptor_); }

}  // namespace kerngauge
