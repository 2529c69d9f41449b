// A JSON value. Its source file is the only one that knows RapidJSON.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "support/errors.hpp"

namespace kerngauge {

/// Text that is not JSON. `offset` counts bytes from its start.
struct JsonSyntaxError : UsageError {
  JsonSyntaxError(const std::string& cause, std::size_t at) : UsageError(cause), offset(at) {}
  std::size_t offset;
};

class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;  // Keeps its order, for readable diffs.

  Json() = default;
  Json(bool value) : value_(value) {}
  template <class Number>
    requires(std::integral<Number> || std::floating_point<Number>)
  Json(Number value) : value_(static_cast<double>(value)) {}
  Json(std::string value) : value_(std::move(value)) {}
  Json(const char* value) : value_(std::string(value)) {}
  Json(Array value) : value_(std::move(value)) {}
  Json(Object value) : value_(std::move(value)) {}

  /// The bare NaN and Infinity that Google Benchmark writes are taken. Strings keep their bytes.
  static Json parse(std::string_view text);
  /// Sees each element of the document's list "benchmarks" as it is read. An element for which it
  /// returns true is not kept, so a large file is never whole in memory.
  using RowTaker = std::function<bool(const Json&)>;
  /// Like `parse`, for a value that more text may follow. Takes the value off the front of `text`.
  static Json parse_front(std::string_view& text, const RowTaker& take_row = {});
  /// The value as one line of JSON. Numbers that are not finite become null.
  [[nodiscard]] std::string compact() const;
  [[nodiscard]] std::string pretty() const;

  /// T is bool, double, std::string, Array or Object.
  template <class T>
  [[nodiscard]] const T* get_if() const {
    return std::get_if<T>(&value_);
  }
  template <class T>
  [[nodiscard]] T* get_if() {
    return std::get_if<T>(&value_);
  }
  template <class T>
  [[nodiscard]] T get_or(const T& fallback) const {
    const T* value = get_if<T>();
    return value != nullptr ? *value : fallback;
  }
  [[nodiscard]] bool is_null() const { return value_.index() == 0; }
  [[nodiscard]] std::string text() const { return get_or<std::string>(""); }

  /// These are empty, or null, where the value is of another kind or has no such member.
  [[nodiscard]] const Array& elements() const;
  [[nodiscard]] const Object& members() const;
  const Json& operator[](std::string_view key) const;

  /// Adds or replaces a member, making this value an object first.
  void set(std::string_view key, Json value);

  bool operator==(const Json&) const = default;

 private:
  std::variant<std::monostate, bool, double, std::string, Array, Object> value_;
};

}  // namespace kerngauge
