// Arrays in and out of the program.
#pragma once

#include <cstring>
#include <map>

#include "support/arrays/npy.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {

using Shape = std::vector<std::size_t>;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// The content of a .npy file.
template <class T>
std::string npy_of(const Shape& shape, const std::vector<T>& values) {
  return arrays::npy_header(arrays::NumberType::of<T>(), shape) + bytes_of(values);
}

template <class T>
struct Dump {
  Shape shape;
  std::vector<T> values;
};

/// Verifies the selection, and gives each case's output by the name of its file.
template <class T>
std::map<std::string, Dump<T>> outputs_of(const std::string& selection, const fs::path& folder,
                                          const std::string& environment = "") {
  fs::remove_all(folder);
  const Outcome outcome =
      kerngauge(fmt::format("verify {} --dump {}", selection, folder.string()), environment);
  EXPECT_EQ(outcome.status, 0) << outcome;
  std::map<std::string, Dump<T>> dumps;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const arrays::NpyFile array(file);
    Dump<T>& dump = dumps[file.filename()] = {array.shape(), std::vector<T>(array.elements())};
    array.read(array.type(), std::as_writable_bytes(std::span(dump.values)));
  }
  EXPECT_FALSE(dumps.empty());
  return dumps;
}

}  // namespace kerngauge::test
