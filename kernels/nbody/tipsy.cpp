#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <stdexcept>

#include "devices/host.hpp"
#include "kernels/nbody/inputs.hpp"
#include "support/errors.hpp"

namespace kerngauge::nbody {
namespace {

// The header is a double's time, then total, dimensions, gas, dark and star as 32-bit integers.
constexpr std::int64_t bare_header = 28;
constexpr std::int64_t padded_header = 32;
// Every record opens with mass, position and velocity.
constexpr std::array<std::int64_t, 3> record_bytes{48, 36, 44};

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : path_(path) {
    std::error_code error;
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
    if (!error) {
      file_.open(path, std::ios::binary);
      if (!file_) error = {errno, std::generic_category()};
    }
    if (error == std::errc::not_supported) refuse("it is not a regular file");
    if (error) refuse(error.message());
    if (size < bare_header) refuse(fmt::format("it has {} bytes, too few for a header", size));
    read_counts();
    find_first_record(size);
    // Checking such a file would take minutes.
    constexpr double least_bytes_to_run_a_body = 76;
    if (static_cast<double>(total_) * least_bytes_to_run_a_body > host_memory()) {
      refuse(fmt::format("its {} particles need more than the host's memory", total_));
    }
  }

  [[nodiscard]] std::size_t bodies() const { return static_cast<std::size_t>(total_); }

  template <class Visit>
  void for_each_body(Visit visit) {
    std::size_t body = 0;
    for (std::size_t kind = 0; kind < counts_.size(); ++kind) {
      for (std::int64_t i = 0; i < counts_.at(kind); ++i, ++body) {
        read(record_bytes.at(kind));
        const Quad<float> position{number(1), number(2), number(3), number(0)};
        const Quad<float> velocity{number(4), number(5), number(6), 0};
        check(body, position, velocity);
        visit(position, velocity);
      }
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw UsageError(fmt::format("cannot read {} as a tipsy file: {}", path_.string(), cause));
  }

  void read(std::int64_t bytes) {
    if (!file_.read(reinterpret_cast<char*>(words_.data()), bytes)) refuse("reading it failed");
  }
  [[nodiscard]] std::uint32_t word(std::size_t index) const {
    return swapped_ ? __builtin_bswap32(words_.at(index)) : words_.at(index);
  }
  [[nodiscard]] std::int64_t integer(std::size_t index) const {
    return std::bit_cast<std::int32_t>(word(index));
  }
  [[nodiscard]] float number(std::size_t index) const { return std::bit_cast<float>(word(index)); }

  void read_counts() {
    read(bare_header);
    const auto has_dimensions = [&] { return integer(3) >= 1 && integer(3) <= 3; };
    swapped_ = !has_dimensions();
    if (!has_dimensions())
      refuse("it has no tipsy header in either byte order; if it is compressed, unpack it");
    total_ = integer(2);
    counts_ = {integer(4), integer(5), integer(6)};
    if (std::ranges::min(counts_) < 0 || counts_[0] + counts_[1] + counts_[2] != total_) {
      refuse(fmt::format("its header counts {} particles, but {} gas, {} dark and {} star", total_,
                         counts_[0], counts_[1], counts_[2]));
    }
    if (total_ == 0) refuse("it holds no particles");
  }

  void find_first_record(std::int64_t size) {
    std::int64_t records = 0;
    for (std::size_t kind = 0; kind < counts_.size(); ++kind) {
      records += counts_.at(kind) * record_bytes.at(kind);
    }
    header_ = size - records;
    if (header_ != bare_header && header_ != padded_header) {
      refuse(fmt::format(
          "{} particles take {} bytes, but it has {}: {}", total_, records + padded_header, size,
          header_ < padded_header ? "it is cut short"
                                  : "it has more data, or double-precision records"));
    }
    file_.seekg(header_);
  }

  void check(std::size_t body, const Quad<float>& position, const Quad<float>& velocity) const {
    const float mass = position.w;
    // A padded file that lost four bytes has the size of an unpadded one. Read as that, its masses
    // are the padding and then the potentials, which are zero, negative or integer ids.
    const bool real_mass = (mass > 0 && std::isnormal(mass)) || (mass == 0 && body > 0);
    if (header_ == bare_header && !real_mass) {
      refuse(fmt::format("it is cut short by 4 bytes, or particle {} has the mass {}", body, mass));
    }
    if (!std::isfinite(mass) || mass < 0)
      refuse(fmt::format("particle {} has the mass {}", body, mass));
    for (const float value :
         {position.x, position.y, position.z, velocity.x, velocity.y, velocity.z}) {
      if (!std::isfinite(value)) {
        refuse(fmt::format("particle {} has {} in its position or velocity", body, value));
      }
    }
  }

  std::filesystem::path path_;
  std::ifstream file_;
  std::array<std::uint32_t, 12> words_{};
  bool swapped_ = false;
  std::int64_t total_ = 0, header_ = 0;
  std::array<std::int64_t, 3> counts_{};
};

}  // namespace

std::size_t inspect_tipsy(const std::filesystem::path& path) {
  Reader reader(path);
  reader.for_each_body([](const Quad<float>&, const Quad<float>&) {});
  return reader.bodies();
}

template <class T>
State<T> read_tipsy(const std::filesystem::path& path) {
  Reader reader(path);
  State<T> state;
  state.positions.reserve(reader.bodies());
  state.velocities.reserve(reader.bodies());
  reader.for_each_body([&](const Quad<float>& p, const Quad<float>& v) {
    state.positions.push_back({p.x, p.y, p.z, p.w});
    state.velocities.push_back({v.x, v.y, v.z, v.w});
  });
  return state;
}

template State<float> read_tipsy(const std::filesystem::path&);
template State<double> read_tipsy(const std::filesystem::path&);

}  // namespace kerngauge::nbody
