// NumPy's .npy format, alone or as the only array of an .npz archive.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/arrays/number_type.hpp"

namespace kerngauge::arrays {

/// Every failure is a UsageError that names the file.
class NpyFile {
 public:
  /// Reads the header, and checks that the file is long enough for the array that it describes.
  explicit NpyFile(std::filesystem::path path);

  [[nodiscard]] NumberType type() const { return type_; }
  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  [[nodiscard]] std::size_t elements() const { return elements_; }
  /// Reads all elements, in C order and converted to `as`. If `values` is empty, this only checks
  /// the file for damage.
  void read(NumberType as, std::span<std::byte> values) const;

 private:
  void parse_header(const std::string& header);

  std::filesystem::path path_;
  NumberType type_;
  std::vector<std::size_t> shape_;
  std::size_t elements_ = 1, data_start_ = 0;
  bool swapped_ = false, fortran_order_ = false;
};

/// The bytes that go before a C-ordered array in this machine's byte order.
std::string npy_header(NumberType type, std::span<const std::size_t> shape);

}  // namespace kerngauge::arrays
