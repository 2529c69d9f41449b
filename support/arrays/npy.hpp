// Reads NumPy's .npy files. Every failure is a std::invalid_argument that names the file.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace kerngauge::arrays {

class NpyFile {
 public:
  /// Reads the header, and holds the file's size against it. The type must be one of `dtypes`.
  NpyFile(std::filesystem::path path, const std::vector<std::string>& dtypes);

  /// As an axis spells it: "u8", "f32".
  [[nodiscard]] const std::string& dtype() const { return dtype_; }
  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  [[nodiscard]] std::size_t elements() const { return elements_; }
  /// All of them, in C order and in this machine's byte order.
  void read(std::span<std::byte> values) const;

 private:
  void parse_header(const std::string& header, const std::vector<std::string>& dtypes);

  std::filesystem::path path_;
  std::string dtype_;
  std::vector<std::size_t> shape_;
  std::size_t elements_ = 1, element_size_ = 0, data_start_ = 0;
  bool swapped_ = false, fortran_order_ = false;
};

}  // namespace kerngauge::arrays
