// An object of cuDNN's graph API, which is made by setting its attributes and then finalizing it.
#pragma once

#include <cudnn.h>

#include <memory>
#include <span>
#include <vector>

#include "devices/device.hpp"

namespace kerngauge::conv {

/// cuDNN 9 has many such statuses, and cuDNN 8 has one.
inline bool is_unsupported(cudnnStatus_t status) {
  return std::string_view(cudnnGetErrorString(status)).starts_with("CUDNN_STATUS_NOT_SUPPORTED");
}

inline void check(cudnnStatus_t status, const char* action) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuDNN, ") + action + ": " + cudnnGetErrorString(status));
}

class Descriptor {
 public:
  using Name = cudnnBackendAttributeName_t;
  using Kind = cudnnBackendAttributeType_t;

  explicit Descriptor(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t made = nullptr;
    check(cudnnBackendCreateDescriptor(type, &made), "making a descriptor");
    own_ = {made, cudnnBackendDestroyDescriptor};
  }

  [[nodiscard]] cudnnBackendDescriptor_t get() const { return own_.get(); }

  template <class Value>
  Descriptor& set(Name name, Kind kind, std::initializer_list<Value> values) {
    check_attribute(cudnnBackendSetAttribute(get(), name, kind, std::ssize(values),
                                             static_cast<const void*>(values.begin())),
                    name);
    return *this;
  }
  Descriptor& set(Name name, std::initializer_list<std::size_t> numbers) {
    static_assert(sizeof(std::size_t) == sizeof(std::int64_t));
    return set(name, CUDNN_TYPE_INT64, numbers);
  }
  /// The part then lives as long as this does.
  Descriptor& set(Name name, const Descriptor& part) {
    keep(part);
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {part.get()});
  }

  [[nodiscard]] cudnnStatus_t try_to_finalize() const { return cudnnBackendFinalize(get()); }
  Descriptor& finalize(const char* action) {
    check(try_to_finalize(), action);
    return *this;
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> values(Name name, Kind kind, std::size_t most) const {
    std::vector<Value> found(most);
    found.resize(read(name, kind, std::span(found)));
    return found;
  }
  [[nodiscard]] std::int64_t number(Name name) const {
    return values<std::int64_t>(name, CUDNN_TYPE_INT64, 1).at(0);
  }
  /// How many parts the attribute has.
  [[nodiscard]] std::size_t count(Name name) const {
    std::int64_t found = 0;
    check_attribute(
        cudnnBackendGetAttribute(get(), name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &found, nullptr),
        name);
    return static_cast<std::size_t>(found);
  }
  /// cuDNN fills descriptors that the caller has made. This lives as long as they do.
  [[nodiscard]] std::vector<Descriptor> parts(Name name, cudnnBackendDescriptorType_t type,
                                              std::size_t most) const {
    std::vector<Descriptor> made;
    std::vector<cudnnBackendDescriptor_t> addresses(most);
    for (cudnnBackendDescriptor_t& address : addresses) {
      address = made.emplace_back(type).get();
      made.back().keep(*this);
    }
    const std::size_t filled = read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::span(addresses));
    made.erase(made.begin() + static_cast<std::ptrdiff_t>(filled), made.end());
    return made;
  }

 private:
  static void check_attribute(cudnnStatus_t status, Name name) {
    check(status, ("attribute " + std::to_string(name)).c_str());
  }

  template <class Value>
  [[nodiscard]] std::size_t read(Name name, Kind kind, std::span<Value> to) const {
    if (to.empty()) return 0;
    std::int64_t found = 0;
    check_attribute(cudnnBackendGetAttribute(get(), name, kind, std::ssize(to), &found,
                                             static_cast<void*>(to.data())),
                    name);
    return std::min(static_cast<std::size_t>(found), to.size());
  }

  void keep(const Descriptor& other) {
    kept_.insert(kept_.end(), other.kept_.begin(), other.kept_.end());
    kept_.push_back(other.own_);
  }

  std::vector<std::shared_ptr<void>> kept_;
  std::shared_ptr<void> own_;
};

}  // namespace kerngauge::conv
