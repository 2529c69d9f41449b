// A variant is one way to solve a problem on one back end. Its signature names both:
//   Steps tiled(Job<NBody<float>> job, cuda::Queue& queue);
//   const bool added = add_variant("tiled", tiled);
#pragma once

#include <any>
#include <optional>
#include <span>
#include <typeindex>

#include "devices/device.hpp"
#include "devices/laps.hpp"

namespace kerngauge {

/// What one operation costs, from sizes alone.
struct Cost {
  double items = 0;
  std::string unit;  ///< What the items are: "interactions".
  double operations = 0;
  double bytes = 0;     ///< The least traffic to memory.
  std::string ceiling;  ///< The `peak` that bounds it: "f32", "copy".
  double input_bytes = 0;
  /// Working memory beside input and output. `Workload::scratch` adds a variant's own.
  double scratch_bytes = 0;
  double largest_buffer = 0;
  /// If `upload` or `download` moves only part of the input or the output, because `launch` moves
  /// the rest. With 0, that phase is left out.
  std::optional<double> uploaded_bytes, downloaded_bytes;
};

/// The input and the output outlive the steps, and are in host memory.
template <class Problem>
struct Job {
  Problem problem;
  const typename Problem::Input& input;
  std::span<typename Problem::Output> output;
};

/// The steps only enqueue. `launch` is repeated, and must leave the same output each time.
struct Steps {
  Action upload = [] {};
  Action launch;
  Action download = [] {};
  std::optional<Cost> cost;  ///< For a variant that sizes its work to the device.
  /// If a shortcut spares instructions, the share that it still does. Only the share of the ceiling
  /// takes it into account.
  double effort = 1;
  /// These go into the result. One named "caveat" is also a footnote of the table.
  std::map<std::string, std::string> notes;
  unsigned batch = 1;          ///< The operations in one launch.
  std::shared_ptr<Laps> laps;  ///< If `launch` keeps them, the result gets their counters.
  /// For hardware whose accuracy is not known. A difference from the reference then leaves the case
  /// its time, marked unverified.
  bool advisory = false;
  /// Whether `download` spoils the device's output for the next launch. Two launches then show that
  /// all of it is written, and the variant is never prepared again for that.
  bool spoils_output = false;
  /// For work whose cost is the host's. It makes so many launches, and gives their seconds.
  std::function<double(std::size_t launches)> time_on_host;
  /// For `--layers`. It makes one launch, and gives each layer's time for one operation.
  std::function<std::vector<LayerTime>()> time_layers;
};

/// From verification, its message gives the index, both values and the limit. A step that checks
/// something itself may throw it too.
struct WrongAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// In place of WrongAnswer where the reference itself may be at fault, or there is none. The case
/// keeps its time, which is marked.
struct Unverified : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Problem>
using Factory = std::function<Steps(Job<Problem>, Queue&)>;

struct Variant {
  std::string name, backend;
  std::type_index problem;
  std::any factory;

  template <class Problem>
  [[nodiscard]] Steps prepare(Job<Problem> job, Queue& queue) const {
    return std::any_cast<const Factory<Problem>&>(factory)(job, queue);
  }
};

void register_variant(Variant variant);
std::vector<const Variant*> variants_of(std::type_index problem, const std::string& backend);
const Variant& find_variant(std::type_index problem, const std::string& backend,
                            const std::string& name);

/// Takes a function for each data type. Returns true, to initialise a constant.
template <class... Problem, class... BackendQueue>
bool add_variant(const char* name, Steps (*... prepare)(Job<Problem>, BackendQueue&)) {
  const auto add = [name]<class P, class Q>(Steps (*function)(Job<P>, Q&)) {
    const Factory<P> factory = [function](Job<P> job, Queue& queue) {
      return function(job, dynamic_cast<Q&>(queue));
    };
    register_variant({name, Q::backend, typeid(P), factory});
  };
  (add(prepare), ...);
  return true;
}

}  // namespace kerngauge
