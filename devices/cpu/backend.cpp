#include <fmt/ranges.h>
#include <hwy/highway.h>
#include <oneapi/tbb/version.h>
#include <strings.h>

#include <cstdlib>

#include "devices/cpu/processor.hpp"
#include "devices/cpu/queue.hpp"
#include "devices/host.hpp"
#include "support/errors.hpp"

namespace kerngauge::cpu {
namespace {

/// The instruction sets that are both built and supported, the best first.
const std::vector<std::int64_t>& simd_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::string simd_names() {
  std::vector<std::string> names;
  for (const std::int64_t target : simd_targets()) names.emplace_back(hwy::TargetName(target));
  return fmt::format("{}", fmt::join(names, " "));
}

/// Makes Highway dispatch to the set that KERNGAUGE_SIMD names, or else the best.
std::string choose_simd() {
  const char* wanted = std::getenv("KERNGAUGE_SIMD");
  for (const std::int64_t target : simd_targets()) {
    if (wanted == nullptr || *wanted == '\0' || strcasecmp(wanted, hwy::TargetName(target)) == 0) {
      hwy::DisableTargets(target - 1);  // Better sets have lower bits.
      return hwy::TargetName(target);
    }
  }
  throw UsageError(
      fmt::format("KERNGAUGE_SIMD is '{}', but this processor has only {}", wanted, simd_names()));
}

std::vector<Device> devices() {
  const std::string simd = choose_simd();
  Device device{.name = "cpu",
                .model = processor().model,
                .hardware = processor().layout,
                .location = processor_location,
                .has_arena = true,
                .memory = host_memory(),
                .largest_buffer = host_memory(),
                .caches = processor().caches,
                .facts = {{"cores", std::to_string(processor().cores)},
                          {"simd", simd},
                          {"simd_targets", simd_names()},
                          {"threads", std::to_string(host_threads())}}};
  device.lacks["upload"] = device.lacks["download"] = "it works in host memory, with no transfers";
  if (!processor().has_f16) device.lacks["f16"] = "no AVX512-FP16 in the processor or the build";
  return {device};
}

std::unique_ptr<kerngauge::Queue> open(std::size_t /*index*/, unsigned threads) {
  choose_simd();
  return std::make_unique<Queue>(threads);
}

const bool added =
    add_backend({.name = Queue::backend, .devices = devices, .open = open}) &&
    add_library("onetbb", TBB_runtime_version) &&
    add_library("highway", [] { return fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH); });

}  // namespace
}  // namespace kerngauge::cpu
