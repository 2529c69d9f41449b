#include "kernels/mean3d/slabs.hpp"

#include <fmt/format.h>

#include <atomic>
#include <charconv>
#include <future>

namespace kerngauge::mean3d {
namespace {

/// The driver takes some of a device's memory.
constexpr double usable_share = 0.9;

double usable_memory(const Device& device) {
  const char* const setting = std::getenv("KERNGAUGE_GPU_MEBIBYTES");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty()) return usable_share * device.memory;
  unsigned mebibytes = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), mebibytes);
  if (error != std::errc{} || stop != text.end() || mebibytes == 0) {
    throw UsageError(fmt::format(
        "KERNGAUGE_GPU_MEBIBYTES must be a whole number from 1 to 2^32 - 1, not '{}'", text));
  }
  return std::min(usable_share * device.memory, std::ldexp(mebibytes, 20));
}

Task with_depth(Task task, int depth) {
  task.size.z = depth;
  return task;
}

struct Lane {
  std::unique_ptr<Queue> queue;
  std::shared_ptr<HostVolumes> host = std::make_shared<HostVolumes>();
  Steps steps;
};

void filter_slab(const Task& task, const Slabs& slabs, const HostVolumes& whole, int first,
                 const Lane& lane) {
  const int front = std::clamp(first - task.radius.z, 0, task.size.z - slabs.each.size.z);
  const std::size_t offset = task.row_start(0, front) * static_cast<std::size_t>(task.voxel_bytes);
  *lane.host = {whole.input + offset, whole.output + offset,
                static_cast<std::size_t>(first - front),
                static_cast<std::size_t>(std::min(first + slabs.own, task.size.z) - front)};
  lane.queue->run([&] {
    lane.steps.upload();
    lane.steps.launch();
    lane.steps.download();
  });
}

}  // namespace

Footprint footprint_of(const Task& task, const Device& device) {
  const std::size_t volume = task.outputs() * static_cast<std::size_t>(task.voxel_bytes);
  const auto weights = static_cast<std::size_t>(sizeof(double) * voxels_in_box(task.reach()));
  const std::optional<Plan> plan =
      plan_for(task, {.multiprocessors = device.multiprocessors, .fits_each_size = device.is_gpu});
  Footprint footprint;
  for (const std::size_t bytes :
       plan ? plan->bytes(task) : std::array{volume, volume, weights, 0UL}) {
    footprint.total += static_cast<double>(bytes);
    footprint.largest_buffer = std::max(footprint.largest_buffer, static_cast<double>(bytes));
  }
  return footprint;
}

std::optional<Slabs> slabs_for(const Task& task, const Device& device) {
  const auto fits = [&, memory = usable_memory(device)](int depth, int lanes) {
    const Footprint needed = footprint_of(with_depth(task, depth), device);
    return lanes * needed.total <= memory && needed.largest_buffer <= device.largest_buffer;
  };
  if (fits(task.size.z, 1)) return std::nullopt;
  // One slab uploads while another is filtered and a third downloads. The first upload and the
  // last download overlap nothing, so slabs are as thin as their neighbours' slices allow.
  const int neighbours = 2 * task.radius.z;
  const int wanted = std::max(over(task.size.z, 32), 8 * neighbours);
  for (int lanes = 3; lanes > 0; --lanes) {
    const int least = lanes > 1 ? std::max(neighbours, 1) : 1;
    for (int own = wanted; own >= least; own = own * 3 / 4) {
      if (own + neighbours < task.size.z && fits(own + neighbours, lanes))
        return Slabs{with_depth(task, own + neighbours), own, lanes};
    }
  }
  // The device's own limits are checked for every variant, but this one only here.
  if (const double memory = usable_memory(device); memory < usable_share * device.memory) {
    const int thinnest = std::min(neighbours + 1, task.size.z);
    throw UsageError(fmt::format(
        "mean3d's thinnest slab needs {:.1f} MiB, but KERNGAUGE_GPU_MEBIBYTES allows {}",
        footprint_of(with_depth(task, thinnest), device).total / 0x1p20, memory / 0x1p20));
  }
  return std::nullopt;
}

Steps whole_or_in_slabs(const Task& task, const std::shared_ptr<HostVolumes>& host, Queue& queue,
                        const Backend& backend, std::size_t index, const PrepareVolume& prepare) {
  const std::optional<Slabs> slabs = slabs_for(task, backend.devices().at(index));
  if (!slabs) return prepare(task, host, queue);
  const auto lanes = std::make_shared<std::vector<Lane>>(slabs->lanes);
  for (Lane& lane : *lanes) {
    lane.queue = backend.open(index, 1);
    lane.queue->run([&] { lane.steps = prepare(slabs->each, lane.host, *lane.queue); });
  }
  Steps steps{.notes = lanes->front().steps.notes};
  steps.launch = [task, host, lanes, slabs = *slabs, &queue] {
    queue.finish();  // Its clock has then started.
    std::atomic<int> next = 0;
    std::vector<std::future<void>> running;
    running.reserve(lanes->size());
    for (const Lane& lane : *lanes) {
      running.push_back(std::async(std::launch::async, [&] {
        for (int first = 0; (first = next.fetch_add(slabs.own)) < task.size.z;)
          filter_slab(task, slabs, *host, first, lane);
      }));
    }
    for (std::future<void>& each : running) each.get();
  };
  steps.notes["slabs"] = fmt::format("{} slabs of {} slices, {} at once",
                                     over(task.size.z, slabs->own), slabs->own, slabs->lanes);
  std::string& caveat = steps.notes["caveat"];
  caveat =
      "the volume outgrows the memory that it may use, so tuned ran it in slabs, and its time "
      "includes the "
      "transfers" +
      (caveat.empty() ? "" : "; " + caveat);
  return steps;
}

}  // namespace kerngauge::mean3d
