#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <xir/dpu_controller.hpp>

#include "devices/host.hpp"
#include "devices/vart/queue.hpp"
#include "support/errors.hpp"
#include "support/process/isolated.hpp"
#include "support/text.hpp"

namespace kerngauge::vart_device {
namespace {

struct Core {
  std::size_t number = 0;
  std::string fingerprint, kernel;
};
using Cores = std::vector<Core>;

/// A line for each core. With no DPU, VART aborts.
std::string ask_controller() {
  const std::shared_ptr<xir::DpuController> controller = xir::DpuController::get_instance();
  std::string lines;
  for (std::size_t core = 0; core < controller->get_num_of_dpus(); ++core) {
    lines += fmt::format("{} {} {:#x} {}\n", controller->get_device_id(core), core,
                         controller->get_fingerprint(core), controller->get_kernel_name(core));
  }
  return lines;
}

/// Of each device.
const std::vector<Cores>& all_cores() {
  static const std::vector<Cores> all = [] {
    std::istringstream lines;
    try {
      lines.str(run_isolated(ask_controller));
    } catch (const Aborted& abort) {
      throw Unavailable(fmt::format(
          "VART found no DPU ({}); it needs a board with its bitstream and XRT", abort.what()));
    }
    std::map<std::size_t, Cores> by_device;
    std::size_t device = 0;
    for (Core core;
         std::getline(lines >> device >> core.number >> core.fingerprint, core.kernel);) {
      core.kernel.erase(0, 1);
      by_device[device].push_back(core);
    }
    if (by_device.empty()) throw Unavailable("VART's controller has no DPU core");
    std::vector<Cores> in_order;
    in_order.reserve(by_device.size());
    for (const auto& [id, cores] : by_device) in_order.push_back(cores);
    return in_order;
  }();
  return all;
}

/// The cores that runners take in turn: those of XLNX_DPU_DEVICE_CORES, as in VART, or else all.
std::vector<std::size_t> cores_in_use(const Cores& cores) {
  const char* const chosen = std::getenv("XLNX_DPU_DEVICE_CORES");
  std::vector<std::size_t> numbers;
  const std::vector<std::string> list = tokens(chosen != nullptr ? chosen : "", ", ");
  for (const std::string& text : list) {
    const auto is_it = [&](const Core& core) { return std::to_string(core.number) == text; };
    const auto has_it = [&](const Cores& some) { return std::ranges::any_of(some, is_it); };
    if (std::ranges::none_of(all_cores(), has_it))
      throw UsageError(fmt::format("XLNX_DPU_DEVICE_CORES has '{}', which is no core here", text));
    if (has_it(cores)) numbers.push_back(std::stoul(text));
  }
  if (list.empty()) std::ranges::transform(cores, std::back_inserter(numbers), &Core::number);
  return numbers;
}

std::vector<Device> devices() {
  std::string board;
  std::getline(std::ifstream("/proc/device-tree/model"), board, '\0');
  std::vector<Device> found;
  for (const Cores& cores : all_cores()) {
    std::vector<std::string> fingerprints;
    for (const Core& core : cores) fingerprints.push_back(core.fingerprint);
    Device device{.name = fmt::format("{}:{}", Queue::backend, found.size()),
                  .model = cores.front().kernel,
                  .hardware = fmt::format("{} x {}", cores.size(), cores.front().fingerprint),
                  .location = board_location,
                  .memory = host_memory(),
                  .largest_buffer = host_memory(),
                  .facts = {{"cores", std::to_string(cores.size())},
                            {"fingerprints", fmt::format("{}", fmt::join(fingerprints, " "))}}};
    device.lacks["upload"] = device.lacks["download"] = "each call makes its own transfers";
    if (const auto used = cores_in_use(cores);
        !std::ranges::equal(used, cores, {}, {}, &Core::number))
      device.facts["cores_in_use"] = fmt::format("{}", fmt::join(used, ","));
    if (!board.empty()) device.facts["board"] = board;
    found.push_back(device);
  }
  return found;
}

/// Queues take the cores in turn, as VART's runners do.
std::unique_ptr<kerngauge::Queue> open(std::size_t index, unsigned /*threads*/) {
  static std::size_t opened = 0;
  const std::vector<std::size_t> cores = cores_in_use(all_cores().at(index));
  if (cores.empty()) throw Unavailable("XLNX_DPU_DEVICE_CORES has none of this device's cores");
  return std::make_unique<Queue>(devices().at(index), cores[opened++ % cores.size()]);
}

const bool added = add_backend({.name = Queue::backend,
                                .devices = devices,
                                .open = open,
                                .uncached_environment = {{no_rehearsal_variable, "1"}}});

}  // namespace
}  // namespace kerngauge::vart_device
