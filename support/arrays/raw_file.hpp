// What the readers of arrays share. Every failure is a UsageError that names the file.
#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>

namespace kerngauge::arrays {

[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& cause);

/// Refuses a file of `size` bytes that ends before `end`, and so inside `what`.
void require_bytes(const std::filesystem::path& path, std::size_t size, double end,
                   const std::string& what);

/// The unsigned number that `digits`, up to eight bytes, encode.
std::size_t number_in(std::string digits, bool big_endian);

class RawFile {
 public:
  explicit RawFile(std::filesystem::path path);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Refuses a file that ends before `length` bytes from `start`, which hold `what`.
  void require(std::size_t start, double length, const std::string& what) const {
    require_bytes(path_, size_, static_cast<double>(start) + length, what);
  }
  void read(std::size_t start, std::span<std::byte> bytes);
  /// The `length` bytes from `start`, or fewer if the file ends first.
  std::string text(std::size_t start, std::size_t length);
  /// Reads an unsigned number of up to eight bytes.
  std::size_t number(std::size_t start, std::size_t bytes, bool big_endian);

 private:
  std::filesystem::path path_;
  std::size_t size_;
  std::ifstream stream_;
};

void swap_byte_order(std::span<std::byte> values, std::size_t element_size);

}  // namespace kerngauge::arrays
