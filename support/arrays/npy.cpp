#include "support/arrays/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "support/arrays/raw_file.hpp"

namespace kerngauge::arrays {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view blanks = " \t\r\n";

/// The header is a Python dictionary. This gives it from the key's value on, or nothing.
std::string_view from_value_of(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const std::size_t colon = header.find(':', header.find(fmt::format("{0}{1}{0}", quote, key)));
    if (colon == std::string_view::npos) continue;
    return header.substr(std::min(header.find_first_not_of(blanks, colon + 1), header.size()));
  }
  return {};
}

/// False unless the text starts with a tuple of whole numbers. Python 2 wrote them as "3L".
bool parse_tuple(std::string_view text, std::vector<std::size_t>& numbers) {
  if (!text.starts_with('(')) return false;
  text.remove_prefix(1);
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" ,L"), text.size()));
    if (text.starts_with(')')) return true;
    const auto [stop, error] =
        std::from_chars(text.data(), text.data() + text.size(), numbers.emplace_back());
    if (error != std::errc{}) return false;
    text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  }
}

/// Reads in pieces, so that the array is never held twice.
void read_transposed(RawFile& file, std::size_t start, const std::vector<std::size_t>& shape,
                     std::size_t element_size, std::span<std::byte> values) {
  std::vector<std::size_t> strides(shape.size(), element_size);
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  std::vector<std::size_t> position(shape.size());
  std::vector<std::byte> piece;
  std::size_t target = 0;
  for (std::size_t done = 0; done < values.size(); done += piece.size()) {
    piece.resize(std::min(values.size() - done, element_size << 16U));
    file.read(start + done, piece);
    for (std::size_t at = 0; at < piece.size(); at += element_size) {
      std::memcpy(&values[target], &piece[at], element_size);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        target += strides[axis];
        if (++position[axis] < shape[axis]) break;
        target -= strides[axis] * shape[axis];
        position[axis] = 0;
      }
    }
  }
}

}  // namespace

NpyFile::NpyFile(std::filesystem::path path, const std::vector<std::string>& dtypes)
    : path_(std::move(path)) {
  RawFile file(path_);
  if (file.text(0, magic.size()) != magic) refuse(path_, "it is not a .npy file");
  const std::size_t version = file.number(magic.size(), 1, false);
  if (version < 1 || version > 3) {
    refuse(path_, fmt::format("its .npy version is {}, and those known are 1 to 3", version));
  }
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::size_t header_start = magic.size() + 2 + length_bytes;
  const std::size_t length = file.number(magic.size() + 2, length_bytes, false);
  file.require(header_start, static_cast<double>(length), "its header");
  constexpr std::size_t longest_header = 1U << 16U;
  parse_header(file.text(header_start, std::min(length, longest_header)), dtypes);
  data_start_ = header_start + length;

  auto bytes = static_cast<double>(element_size_);
  for (const std::size_t extent : shape_) {
    bytes *= static_cast<double>(extent);
    elements_ *= extent;
  }
  const std::string array = fmt::format("({}) of {}", fmt::join(shape_, ", "), dtype_);
  if (bytes == 0) refuse(path_, "its array is empty: " + array);
  file.require(data_start_, bytes, "its array, " + array);
}

void NpyFile::parse_header(const std::string& header, const std::vector<std::string>& dtypes) {
  const std::string_view type = from_value_of(header, "descr");
  const std::string_view order = from_value_of(header, "fortran_order");
  fortran_order_ = order.starts_with("True");
  if (type.empty() || !(fortran_order_ || order.starts_with("False")) ||
      !parse_tuple(from_value_of(header, "shape"), shape_)) {
    refuse(path_, "its .npy header is damaged");
  }
  // Such as '<f4': the byte order, the kind, and the bytes.
  dtype_ = type.starts_with('[') ? "records" : type.substr(0, type.find(type.front(), 1) + 1);
  if (dtype_.size() == 5 && std::string_view("fiu").find(type[2]) != std::string_view::npos &&
      type[3] > '0' && type[3] <= '8') {
    element_size_ = static_cast<std::size_t>(type[3] - '0');
    dtype_ = type[2] + std::to_string(8 * element_size_);
    swapped_ = type[1] == (std::endian::native == std::endian::little ? '>' : '<');
  }
  if (std::ranges::count(dtypes, dtype_) == 0) {
    refuse(path_,
           fmt::format("its type is {}; convert it to one of {}", dtype_, fmt::join(dtypes, ", ")));
  }
}

void NpyFile::read(std::span<std::byte> values) const {
  if (values.size() != elements_ * element_size_) refuse(path_, "it changed during the run");
  RawFile file(path_);
  if (fortran_order_ && shape_.size() > 1) {
    read_transposed(file, data_start_, shape_, element_size_, values);
  } else {
    file.read(data_start_, values);
  }
  if (swapped_) swap_byte_order(values, element_size_);
}

}  // namespace kerngauge::arrays
