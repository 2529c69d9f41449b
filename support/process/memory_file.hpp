// A file with no place on any disk, for code that insists on a path. Other processes can open it.
#pragma once

#include <string>

namespace kerngauge {

class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string path() const;
  /// What it holds now, from that byte on.
  [[nodiscard]] std::string text(std::size_t from = 0) const;

 private:
  int descriptor_;
};

}  // namespace kerngauge
