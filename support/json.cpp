#include "support/json.hpp"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>

#include "support/limits.hpp"

namespace kerngauge {
namespace {

// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method):
// RapidJSON names these.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  explicit Builder(const Json::RowTaker& take_row) : take_row_(take_row) {}

  bool Null() { return add(); }
  bool Bool(bool value) { return add(value); }
  bool Int(int value) { return add(value); }
  bool Uint(unsigned value) { return add(value); }
  bool Int64(std::int64_t value) { return add(value); }
  bool Uint64(std::uint64_t value) { return add(value); }
  bool Double(double value) { return add(value); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return add(std::string(text, size));
  }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    keys_.emplace_back(text, size);
    return true;
  }
  bool StartObject() { return ++depth_ <= deepest_nesting; }
  bool StartArray() {
    if (depth_ == 1) in_list_ = true;
    return ++depth_ <= deepest_nesting;
  }
  bool EndObject(rapidjson::SizeType size) {
    Json::Object object;
    object.reserve(size);
    for (std::size_t back = size; back > 0; --back) {
      object.emplace_back(std::move(keys_[keys_.size() - back]),
                          std::move(values_[values_.size() - back]));
    }
    keys_.resize(keys_.size() - size);
    close(std::move(object), size);
    const bool is_row =
        depth_ == 2 && take_row_ && !keys_.empty() && keys_.back() == "benchmarks" && in_list_;
    if (is_row && take_row_(values_.back())) {
      values_.pop_back();
      ++taken_;
    }
    return true;
  }
  bool EndArray(rapidjson::SizeType size) {
    if (depth_ == 2) {
      size -= std::exchange(taken_, 0);
      in_list_ = false;
    }
    const auto end = std::make_move_iterator(values_.end());
    return close(Json::Array(end - size, end), size);
  }
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

  Json take() { return std::move(values_.back()); }

 private:
  bool close(Json container, std::size_t size) {
    --depth_;
    values_.resize(values_.size() - size);
    return add(std::move(container));
  }
  template <class... Value>
  bool add(Value&&... value) {
    values_.emplace_back(std::forward<Value>(value)...);
    return true;
  }

  // Members wait here until their container ends, so that it is allocated once.
  std::vector<std::string> keys_;
  std::deque<Json> values_;  // A vector would hold millions twice as it grows.
  std::size_t depth_ = 0;
  const Json::RowTaker& take_row_;
  bool in_list_ = false;  // Whether a list that is a member of the document is open.
  rapidjson::SizeType taken_ = 0;
};

template <class Writer>
void write_number(Writer& writer, double number) {
  if (!std::isfinite(number)) {
    writer.Null();
  } else if (number == std::trunc(number) && std::abs(number) < 0x1p53) {
    writer.Int64(static_cast<std::int64_t>(number));
  } else {
    writer.Double(number);
  }
}

template <class Writer>
void write(Writer& writer, const Json& value) {
  if (const auto* flag = value.get_if<bool>()) {
    writer.Bool(*flag);
  } else if (const auto* number = value.get_if<double>()) {
    write_number(writer, *number);
  } else if (const auto* text = value.get_if<std::string>()) {
    writer.String(text->data(), static_cast<rapidjson::SizeType>(text->size()));
  } else if (const auto* array = value.get_if<Json::Array>()) {
    writer.StartArray();
    for (const Json& element : *array) write(writer, element);
    writer.EndArray();
  } else if (const auto* object = value.get_if<Json::Object>()) {
    writer.StartObject();
    for (const auto& [key, member] : *object) {
      writer.Key(key.data(), static_cast<rapidjson::SizeType>(key.size()));
      write(writer, member);
    }
    writer.EndObject();
  } else {
    writer.Null();
  }
}

template <unsigned further_flags>
Json parse_stream(rapidjson::MemoryStream& stream, const Json::RowTaker& take_row = {}) {
  constexpr unsigned flags = unsigned{rapidjson::kParseNanAndInfFlag} | further_flags;
  Builder builder(take_row);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  if (result.Code() == rapidjson::kParseErrorTermination) {
    throw JsonSyntaxError(fmt::format("Nested more than {} deep.", deepest_nesting),
                          result.Offset());
  }
  if (result.IsError()) {
    throw JsonSyntaxError(rapidjson::GetParseError_En(result.Code()), result.Offset());
  }
  return builder.take();
}

}  // namespace

Json Json::parse(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  return parse_stream<0>(stream);
}

Json Json::parse_front(std::string_view& text, const RowTaker& take_row) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  Json value = parse_stream<rapidjson::kParseStopWhenDoneFlag>(stream, take_row);
  text.remove_prefix(stream.Tell());
  return value;
}

std::string Json::compact() const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  write(writer, *this);
  return {buffer.GetString(), buffer.GetSize()};
}

std::string Json::pretty() const {
  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
  writer.SetIndent(' ', 2);
  write(writer, *this);
  return std::string(buffer.GetString(), buffer.GetSize()) + '\n';
}

const Json::Array& Json::elements() const {
  static const Array none;
  const auto* array = get_if<Array>();
  return array != nullptr ? *array : none;
}

const Json::Object& Json::members() const {
  static const Object none;
  const auto* object = get_if<Object>();
  return object != nullptr ? *object : none;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  const auto found = std::ranges::find(members(), key, &Object::value_type::first);
  return found != members().end() ? found->second : null;
}

void Json::set(std::string_view key, Json value) {
  if (get_if<Object>() == nullptr) value_ = Object{};
  auto& object = std::get<Object>(value_);
  const auto found = std::ranges::find(object, key, &Object::value_type::first);
  if (found != object.end()) {
    found->second = std::move(value);
  } else {
    object.emplace_back(key, std::move(value));
  }
}

}  // namespace kerngauge
