// A drop-in for the CUDA sample's `nbody` in scripts.
#include "benchmarks/nbody.hpp"

#include <fmt/format.h>

#include <numeric>

#include "cli/verbs.hpp"
#include "devices/host.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/cases/plugins.hpp"
#include "fixtures/measure/prepared_case.hpp"
#include "kernels/nbody/picture.hpp"
#include "kernels/nbody/reference.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/process/hardware_lock.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {
namespace {

namespace gravity = kerngauge::nbody;

/// The device of each partition of the bodies.
std::vector<Device> choose_devices(const NBodyOptions& options) {
  if (options.cpu &&
      (options.device || options.device_count || options.host_memory || options.block_size > 0)) {
    print_note("warning: -device, -numdevices, -hostmem and -blockSize do nothing with -cpu\n");
  }
  if (options.cpu) return load_backend("cpu").devices();
  std::vector<Device> present;
  try {
    present = load_backend("cuda").devices();
  } catch (const Unavailable& reason) {
    throw UsageError(fmt::format("no CUDA device: {}; -cpu runs on the processor", reason.what()));
  }
  std::vector<unsigned> indices = options.device_list;
  if (indices.empty()) {
    indices.resize(options.device_count.value_or(1));
    std::iota(indices.begin(), indices.end(), options.device.value_or(0));
  }
  std::vector<Device> chosen;
  for (const unsigned index : indices) {
    if (index >= present.size()) {
      throw UsageError(
          fmt::format("there is no CUDA device {}: this machine has {}", index, present.size()));
    }
    chosen.push_back(present[index]);
  }
  return chosen;
}

/// The CUDA sample's default number of bodies.
std::size_t default_bodies(const NBodyOptions& options, const std::vector<Device>& devices) {
  if (options.cpu || options.compare) return 4096;
  const std::size_t block = options.block_size > 0 ? options.block_size : 256;
  std::size_t bodies = 0;
  for (const Device& device : devices)
    bodies += 4 * block * std::stoul(device.facts.at("multiprocessors"));
  return bodies;
}

std::string opening_lines(const NBodyOptions& options, const std::vector<Device>& devices) {
  std::string text;
  if (options.fullscreen || (!options.benchmark && !options.compare && options.snapshot.empty())) {
    text += "> There is no window; -snapshot=FILE.png draws the final state\n";
  }
  text += fmt::format("> Simulation data stored in {} memory\n",
                      options.cpu || options.host_memory ? "system" : "video");
  text +=
      fmt::format("> {} precision floating point simulation\n", options.fp64 ? "Double" : "Single");
  text += fmt::format("> {} Devices used for simulation\n", devices.size());
  for (const Device& device : devices) {
    text += options.cpu ? fmt::format("> Simulation with CPU: [{}], {} threads\n", device.model,
                                      host_threads())
                        : fmt::format("> Compute {} CUDA device: [{}]\n",
                                      device.facts.at("compute_capability"), device.model);
  }
  return text +
         "> Kernel: kerngauge's tiled, which computes all N^2 interactions as the sample does\n";
}

template <class T>
Point choose_point(const Workload<gravity::NBody<T>>& workload, const NBodyOptions& options,
                   const std::vector<Device>& devices) {
  const std::size_t bodies =
      options.bodies ? parse_size("-numbodies", *options.bodies) : default_bodies(options, devices);
  if (options.tipsy.empty()) return {{{"bodies", std::to_string(bodies)}}};
  if (options.bodies) print_note("warning: the tipsy file's count takes the place of -numbodies\n");
  return {workload.inspect_file({options.tipsy}).values, options.tipsy};
}

void require_memory(const Problem& problem, std::size_t bodies,
                    const std::vector<Device>& devices) {
  for (const Device& device : devices) {
    const auto copies =
        static_cast<unsigned>(std::ranges::count(devices, device.name, &Device::name));
    const std::string shortfall =
        memory_shortfall(device, problem.cost(), output_bytes(problem), copies);
    if (!shortfall.empty()) {
      throw UsageError(fmt::format("a simulation of {} bodies {}", bodies, shortfall));
    }
  }
}

template <class T>
std::string result_lines(std::size_t bodies, unsigned steps, double seconds) {
  const double billions =
      static_cast<double>(bodies) * static_cast<double>(bodies) * steps / seconds / 1e9;
  constexpr int flops = gravity::flops_per_interaction<T>;
  return fmt::format(
      "{} bodies, total time for {} iterations: {:.3f} ms\n"
      "= {:.3f} billion interactions per second\n"
      "= {:.3f} {}-precision GFLOP/s at {} flops per interaction\n",
      bodies, steps, seconds * 1e3, billions, billions * flops,
      sizeof(T) == 4 ? "single" : "double", flops);
}

template <class T>
void draw(std::span<const T> numbers, const std::string& file) {
  std::vector<gravity::Quad<double>> positions;
  for (std::size_t i = 0; i < numbers.size(); i += 4) {
    positions.push_back({numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]});
  }
  write_file(file, gravity::draw_png(positions));
}

template <class T>
void simulate(const NBodyOptions& options, const std::vector<Device>& devices) {
  Workload<gravity::NBody<T>> workload = gravity::workload<T>();
  const Point point = choose_point(workload, options, devices);
  const gravity::NBody<T> step = workload.problem(point);
  if (options.compare) {
    workload.sample = [](const gravity::NBody<T>& sizes) {
      return gravity::outputs_of(sizes, seeded_sample(sizes.bodies, sizes.bodies));
    };
  }
  TypedProblem problem(workload, point);
  require_memory(problem, step.bodies, devices);
  print_result(opening_lines(options, devices) +
               fmt::format("number of bodies = {}\n", step.bodies));
  problem.load_input();

  gravity::Simulation<T> simulation{step, {}, options.host_memory, options.block_size};
  for (const Device& device : devices)
    simulation.devices.push_back(static_cast<int>(index_of(device.name)));
  const Backend& backend = load_backend(backend_of(devices.front().name));
  const Factory<gravity::NBody<T>> simulating = [&](Job<gravity::NBody<T>> job, Queue& queue) {
    return find_variant(typeid(simulation), backend.name, "tiled")
        .prepare(Job<gravity::Simulation<T>>{simulation, job.input, job.output}, queue);
  };
  PreparedCase prepared({.id = {.device = devices.front().name, .threads = host_threads()}},
                        backend, problem, {"tiled", backend.name, typeid(step), simulating});
  prepared.get_ready();
  // The sample's untimed first step is the one that is checked.
  const double error = prepared.verify_one_launch(Verifier(problem));
  print_result(
      fmt::format("> Checked against a higher-precision sum: error {:.2g}, limit {:.2g}\n{}", error,
                  workload.tolerance.relative, options.compare ? "  OK\n" : ""));
  if (options.benchmark || !options.compare)
    print_result(result_lines<T>(step.bodies, options.steps, prepared.time(options.steps)));
  if (options.snapshot.empty()) return;
  const HostOutput& output = prepared.download();
  draw<T>(step.positions(std::span(reinterpret_cast<T*>(output.bytes().data()), output.size())),
          options.snapshot);
}

}  // namespace

ExitStatus nbody(const NBodyOptions& options) {
  if (options.snapshot == "-") throw UsageError("-snapshot needs a file's name");
  claim_input(options.tipsy);
  claim_output(options.snapshot, "png");
  const std::vector<Device> devices = choose_devices(options);
  std::set<std::string> hardware;
  for (const Device& device : devices) hardware.insert(hardware_name(device.name, device.location));
  wait_for_hardware(hardware);
  (options.fp64 ? simulate<double> : simulate<float>)(options, devices);
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
