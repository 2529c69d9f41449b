#include "devices/cpu/processor.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <hwy/targets.h>

#include <memory>
#include <stdexcept>

#ifdef KERNGAUGE_CPU_F16
#include <cpuid.h>
#endif

namespace kerngauge::cpu {
namespace {

bool has_f16() {
#ifdef KERNGAUGE_CPU_F16
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return (hwy::SupportedTargets() & HWY_AVX3_DL) != 0 &&
         __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (edx & bit_AVX512FP16) != 0;
#else
  return false;
#endif
}

std::string model_of(hwloc_topology_t topology) {
  for (hwloc_obj_t part = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); part != nullptr;
       part = part->parent) {
    if (const char* name = hwloc_obj_get_info_by_name(part, "CPUModel")) {
      const std::string padded = name;
      return padded.substr(0, padded.find_last_not_of(' ') + 1);
    }
  }
  return "unknown processor";
}

Processor inspect() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw std::runtime_error("hwloc could not start");
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          hwloc_topology_destroy);
  if (hwloc_topology_load(topology) != 0) throw std::runtime_error("hwloc found no processor");

  const int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
  Processor found{.model = model_of(topology),
                  .cores = cores,
                  .layout = fmt::format("{} core{}", cores, cores == 1 ? "" : "s"),
                  .has_f16 = has_f16()};
  for (const auto level : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
    const hwloc_obj* cache = hwloc_get_obj_by_type(topology, level, 0);
    if (cache == nullptr) continue;
    const std::size_t bytes = cache->attr->cache.size;
    found.layout += fmt::format(", L{} {} KiB", cache->attr->cache.depth, bytes / 1024);
    found.cache_of_one_core += bytes;
    const auto count = static_cast<unsigned>(hwloc_get_nbobjs_by_type(topology, level));
    found.cache_of_all_cores += bytes * count;
    if (bytes > 0)
      found.caches.push_back(
          {fmt::format("l{}", cache->attr->cache.depth), static_cast<double>(bytes), count});
  }
  if (found.cache_of_one_core == 0) {  // Many ARM kernels and some hypervisors do not say.
    found.cache_of_one_core = found.cache_of_all_cores = std::size_t{32} << 20U;
  }
  return found;
}

}  // namespace

const Processor& processor() {
  static const Processor found = inspect();
  return found;
}

}  // namespace kerngauge::cpu
