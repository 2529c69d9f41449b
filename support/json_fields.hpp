// Converts a struct to JSON and back. The struct lists its members once:
//   static void fields(auto& self, auto visit) { visit("name", self.name); }
// Reading gives a default for whatever has the wrong type, and so reports no fault.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <type_traits>

#include "support/json.hpp"

namespace kerngauge {

template <class T>
concept TextMap = requires { typename T::value_type::second_type; };
template <class T>
concept Sequence = requires(T list) { list.emplace_back(); };
/// An enumeration that is written by name. Its last value stands for any name that is not known.
template <class T>
concept NamedEnum = requires(T value) { value_names(value); };

template <class T>
Json to_json(const T& value) {
  if constexpr (NamedEnum<T>) {
    return value_names(value).at(static_cast<std::size_t>(value));
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<int>(value);
  } else if constexpr (std::is_convertible_v<T, Json>) {
    return value;
  } else if constexpr (TextMap<T>) {
    Json::Object object;
    for (const auto& [key, member] : value) object.emplace_back(key, to_json(member));
    return object;
  } else if constexpr (Sequence<T>) {
    Json::Array array;
    for (const auto& element : value) array.push_back(to_json(element));
    return array;
  } else {
    Json object;
    T::fields(value, [&](const char* key, const auto& field) { object.set(key, to_json(field)); });
    return object;
  }
}

template <class T>
T from_json(const Json& json);

/// Fields that the JSON lacks keep their values, so that builds of different ages can talk.
template <class T>
void read_fields(const Json& json, T& value) {
  T::fields(value, [&]<class Field>(const char* key, Field& field) {
    if (!json[key].is_null()) field = from_json<Field>(json[key]);
  });
}

template <class T>
T from_json(const Json& json) {
  T value{};
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
    value = json.get_or(value);
  } else if constexpr (NamedEnum<T>) {
    const auto names = value_names(value);
    value = static_cast<T>(std::find(names.begin(), names.end() - 1, json.text()) - names.begin());
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(from_json<int>(json));
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = static_cast<T>(json.get_or(0.0));
  } else if constexpr (TextMap<T>) {
    for (const auto& [key, member] : json.members()) {
      value.insert(value.end(), {key, from_json<typename T::value_type::second_type>(member)});
    }
  } else if constexpr (Sequence<T>) {
    for (const Json& each : json.elements()) {
      value.push_back(from_json<typename T::value_type>(each));
    }
  } else {
    read_fields(json, value);
  }
  return value;
}

}  // namespace kerngauge
