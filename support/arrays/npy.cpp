#include "support/arrays/npy.hpp"

#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <memory>
#include <utility>

#include "support/arrays/raw_file.hpp"
#include "support/pattern.hpp"

namespace kerngauge::arrays {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view blanks = " \t\r\n";

/// The header, a Python dictionary, from the key's value on. Empty if it lacks the key.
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

/// The bytes of a .npy file in order, from the disk or out of an archive.
class NpyBytes {
 public:
  explicit NpyBytes(const std::filesystem::path& path) : path_(path), raw_(path) {
    if (raw_.text(0, 2) != "PK") return;
    archive_.reset(zip_open(path.c_str(), ZIP_RDONLY, nullptr));
    if (!archive_) refuse(path, "the archive is cut short or damaged");
    std::vector<std::string> names(static_cast<std::size_t>(zip_get_num_entries(archive(), 0)));
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = zip_get_name(archive(), i, 0);
    if (names.empty() || !names.front().ends_with(".npy"))
      refuse(path, "it is a ZIP archive, but not NumPy's .npz; unpack it");
    if (names.size() > 1) {
      refuse(path, fmt::format("it holds {} arrays ({}); save one alone", names.size(),
                               fmt::join(names, ", ")));
    }
    zip_stat_t status;
    if (zip_stat_index(archive(), 0, 0, &status) == 0)
      member_.reset(zip_fopen_index(archive(), 0, 0));
    if (!member_)
      refuse(path, fmt::format("its array cannot be read: {}", zip_strerror(archive())));
    size_ = status.size;
  }

  [[nodiscard]] bool is_archive() const { return archive_ != nullptr; }
  [[nodiscard]] std::size_t position() const { return position_; }

  void require(double length, const std::string& what) const {
    require_bytes(path_, size_, static_cast<double>(position_) + length, what);
  }

  std::string next(std::size_t length) {
    require(static_cast<double>(length), "its header");
    std::string bytes(length, '\0');
    const std::size_t start = std::exchange(position_, position_ + length);
    if (!is_archive()) {
      raw_.read(start, std::as_writable_bytes(std::span(bytes)));
    } else if (char beyond = 0;  // Only a read at the end makes libzip test the checksum.
               zip_fread(member_.get(), bytes.data(), length) != std::ssize(bytes) ||
               (position_ == size_ && zip_fread(member_.get(), &beyond, 1) != 0)) {
      refuse(path_, "the archive is cut short or damaged");
    }
    return bytes;
  }

 private:
  [[nodiscard]] zip_t* archive() const { return archive_.get(); }

  std::filesystem::path path_;
  RawFile raw_;
  std::size_t size_ = raw_.size(), position_ = 0;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member_{nullptr, zip_fclose};
};

/// Puts the elements of an array in Fortran order, as they come, at their places in C order.
class Transposer {
 public:
  Transposer(const std::vector<std::size_t>& shape, std::size_t element_size)
      : shape_(shape), strides_(shape.size(), element_size), position_(shape.size()) {
    for (std::size_t axis = shape.size(); axis > 1; --axis)
      strides_[axis - 2] = strides_[axis - 1] * shape[axis - 1];
  }

  void place(std::span<const std::byte> piece, std::span<std::byte> values) {
    for (std::size_t at = 0; at < piece.size(); at += strides_.back()) {
      std::memcpy(&values[target_], &piece[at], strides_.back());
      for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        target_ += strides_[axis];
        if (++position_[axis] < shape_[axis]) break;
        target_ -= strides_[axis] * shape_[axis];
        position_[axis] = 0;
      }
    }
  }

 private:
  std::vector<std::size_t> shape_, strides_, position_;
  std::size_t target_ = 0;
};

}  // namespace

NpyFile::NpyFile(std::filesystem::path path) : path_(std::move(path)) {
  NpyBytes bytes(path_);
  if (bytes.next(1).front() != magic.front() || bytes.next(magic.size() - 1) != magic.substr(1))
    refuse(path_, "it is not a .npy or .npz file");
  const auto version = static_cast<unsigned char>(bytes.next(2).front());
  if (version < 1 || version > 3) {
    refuse(path_, fmt::format("its .npy version is {}, and those known are 1 to 3", version));
  }
  const std::size_t length = number_in(bytes.next(version == 1 ? 2 : 4), false);
  constexpr std::size_t longest_header = 1U << 16U;
  bytes.require(static_cast<double>(length), "its header");
  if (length > longest_header) refuse(path_, "its .npy header is damaged");
  parse_header(bytes.next(length));
  data_start_ = bytes.position();

  auto size = static_cast<double>(type_.size());
  for (const std::size_t extent : shape_) {
    size *= static_cast<double>(extent);
    elements_ *= extent;
  }
  const std::string array = fmt::format("({}) of {}", fmt::join(shape_, ", "), type_.name());
  if (size == 0) refuse(path_, "its array is empty: " + array);
  bytes.require(size, "its array, " + array);
}

void NpyFile::parse_header(const std::string& header) {
  const std::string_view type = from_value_of(header, "descr");
  const std::string_view order = from_value_of(header, "fortran_order");
  fortran_order_ = order.starts_with("True");
  if (type.empty() || !(fortran_order_ || order.starts_with("False")) ||
      !parse_tuple(from_value_of(header, "shape"), shape_)) {
    refuse(path_, "its .npy header is damaged");
  }
  // A type code such as '<f4' has the byte order, the kind, and the size in bytes.
  const std::string code(type.starts_with('[') ? "records"
                                               : type.substr(0, type.find(type.front(), 1) + 1));
  if (!Pattern("^.[<>|=](b1|[iu][1248]|f[248]).$")(code)) {
    refuse(path_, fmt::format("its type is {}, and not a real number of up to 64 bits", code));
  }
  type_ = {code[2], 8 * static_cast<unsigned>(code[3] - '0')};
  swapped_ = code[1] == (std::endian::native == std::endian::little ? '>' : '<');
}

void NpyFile::read(NumberType as, std::span<std::byte> values) const {
  NpyBytes bytes(path_);
  if (values.empty() && !bytes.is_archive()) return;
  if (!values.empty() && values.size() != elements_ * as.size())
    refuse(path_, "it changed during the run");
  bytes.next(data_start_);
  Transposer transposer(fortran_order_ && shape_.size() > 1 ? shape_ : std::vector{elements_},
                        as.size());
  // The array is read in pieces, so that it is never held twice.
  constexpr std::size_t in_piece = 1U << 16U;
  for (std::size_t done = 0; done < elements_; done += in_piece) {
    const std::size_t count = std::min(in_piece, elements_ - done);
    std::string piece = bytes.next(count * type_.size());
    if (values.empty()) continue;
    const std::span stored = std::as_writable_bytes(std::span(piece));
    if (swapped_) swap_byte_order(stored, type_.size());
    std::vector<std::byte> converted(fortran_order_ ? count * as.size() : 0);
    convert(type_, stored, as,
            fortran_order_ ? converted : values.subspan(done * as.size(), count * as.size()));
    transposer.place(converted, values);
  }
}

std::string npy_header(NumberType type, std::span<const std::size_t> shape) {
  const std::string start = std::string(magic) + '\1' + '\0';
  std::string description =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  std::endian::native == std::endian::little ? '<' : '>', type.kind, type.size(),
                  fmt::join(shape, ", "));
  // The data starts at a multiple of 64, after a two-byte length and a closing newline.
  description.append(63 - ((start.size() + 2 + description.size()) % 64), ' ');
  description += '\n';
  return start + static_cast<char>(description.size() % 256) +
         static_cast<char>(description.size() / 256) + description;
}

}  // namespace kerngauge::arrays
