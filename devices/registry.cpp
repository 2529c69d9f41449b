// What the loaded modules have registered.
#include <deque>

#include "devices/variant.hpp"

namespace kerngauge {
namespace {

struct Library {
  std::string name;
  std::function<std::string()> version;
};

template <class Entry>
std::deque<Entry>& registry() {
  static std::deque<Entry> entries;  // A deque, since callers keep pointers while modules load.
  return entries;
}

}  // namespace

bool add_backend(Backend backend) {
  registry<Backend>().push_back(std::move(backend));
  return true;
}

const Backend* find_backend(const std::string& name) {
  for (const Backend& backend : registry<Backend>()) {
    if (backend.name == name) return &backend;
  }
  return nullptr;
}

bool add_library(const std::string& name, std::function<std::string()> version) {
  registry<Library>().push_back({name, std::move(version)});
  return true;
}

std::map<std::string, std::string> library_versions() {
  std::map<std::string, std::string> versions;
  for (const Library& library : registry<Library>()) versions[library.name] = library.version();
  return versions;
}

void register_variant(Variant variant) { registry<Variant>().push_back(std::move(variant)); }

std::vector<const Variant*> variants_of(std::type_index problem, const std::string& backend) {
  std::vector<const Variant*> found;
  for (const Variant& variant : registry<Variant>()) {
    if (variant.problem == problem && variant.backend == backend) found.push_back(&variant);
  }
  return found;
}

const Variant& find_variant(std::type_index problem, const std::string& backend,
                            const std::string& name) {
  for (const Variant* variant : variants_of(problem, backend)) {
    if (variant->name == name) return *variant;
  }
  throw std::runtime_error("the " + backend + " back end has no variant " + name);
}

std::atomic<unsigned char>& poison_in_use() {
  static std::atomic<unsigned char> byte = poison;
  return byte;
}

}  // namespace kerngauge
