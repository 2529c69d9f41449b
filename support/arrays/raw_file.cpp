#include "support/arrays/raw_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/errors.hpp"

namespace kerngauge::arrays {

void refuse(const std::filesystem::path& path, const std::string& cause) {
  throw UsageError(fmt::format("{}: {}", path.string(), cause));
}

RawFile::RawFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code error;
  size_ = std::filesystem::file_size(path_, error);
  if (error) refuse(path_, error.message());
  stream_.open(path_, std::ios::binary);
  if (!stream_) refuse(path_, std::strerror(errno));
}

void require_bytes(const std::filesystem::path& path, std::size_t size, double end,
                   const std::string& what) {
  if (end > static_cast<double>(size)) {
    refuse(path, fmt::format("the file is cut short: it has {} bytes, and needs {:.0f} for {}",
                             size, end, what));
  }
}

void RawFile::read(std::size_t start, std::span<std::byte> bytes) {
  require(start, static_cast<double>(bytes.size()), "what it describes");
  stream_.seekg(static_cast<std::streamoff>(start));
  if (!stream_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    refuse(path_, "reading it failed");
  }
}

std::string RawFile::text(std::size_t start, std::size_t length) {
  std::string content(std::min(length, size_ - std::min(start, size_)), '\0');
  if (!content.empty()) read(start, std::as_writable_bytes(std::span(content)));
  return content;
}

std::size_t RawFile::number(std::size_t start, std::size_t bytes, bool big_endian) {
  require(start, static_cast<double>(bytes), "a header");
  return number_in(text(start, bytes), big_endian);
}

std::size_t number_in(std::string digits, bool big_endian) {
  if (!big_endian) std::ranges::reverse(digits);
  std::size_t value = 0;
  for (const char digit : digits) value = (value << 8U) | static_cast<unsigned char>(digit);
  return value;
}

void swap_byte_order(std::span<std::byte> values, std::size_t element_size) {
  for (std::size_t at = 0; at < values.size(); at += element_size) {
    std::ranges::reverse(values.subspan(at, element_size));
  }
}

}  // namespace kerngauge::arrays
