// A test double of NVIDIA's management library. It has no function that changes a setting.
// PRETEND_* variables set what it reports; see where each is read.
#include <cstdlib>
#include <string>

namespace {

using Handle = void*;
using Counter = unsigned long long;

template <class Value>
int give(Value* place, const std::string& variable, unsigned otherwise) {
  const char* const text = std::getenv(("PRETEND_" + variable).c_str());
  *place = static_cast<Value>(text != nullptr ? std::stoul(text) : otherwise);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVML names these.
extern "C" {
int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Handle* device) {
  *device = nullptr;
  return std::string(address) == "0000:01:00.0" ? 0 : 6;
}
int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  unsigned version = 0;
  give(&version, "DRIVER", 580);
  (std::to_string(version) + ".1").copy(text, size - 1);
  return 0;
}
int nvmlDeviceGetMaxPcieLinkGeneration(Handle, unsigned* value) { return give(value, "PCIE", 5); }
int nvmlDeviceGetMaxPcieLinkWidth(Handle, unsigned* value) { return give(value, "ALL_LANES", 16); }
int nvmlDeviceGetCurrPcieLinkWidth(Handle, unsigned* value) { return give(value, "LANES", 16); }
int nvmlDeviceGetEnforcedPowerLimit(Handle, unsigned* value) {
  return give(value, "LIMIT", 700000);
}
int nvmlDeviceGetPowerManagementDefaultLimit(Handle, unsigned* value) {
  return give(value, "USUAL_LIMIT", 700000);
}
int nvmlDeviceGetPersistenceMode(Handle, unsigned* value) { return give(value, "PERSISTENCE", 1); }
int nvmlDeviceGetEccMode(Handle, unsigned* now, unsigned* next) {
  return give(now, "ECC", 1) + give(next, "NEXT_ECC", 0);
}
int nvmlDeviceGetClockInfo(Handle, int clock, unsigned* value) {
  return give(value, "CLOCK", clock == 1 ? 1980 : 2619);
}
int nvmlDeviceGetTemperature(Handle, int, unsigned* value) { return give(value, "HEAT", 61); }
int nvmlDeviceGetCurrentClocksThrottleReasons(Handle, Counter* value) {
  return give(value, "THROTTLE", 1);
}
int nvmlDeviceGetComputeRunningProcesses_v3(Handle, unsigned* count, Handle) {
  give(count, "PROCESSES", 0);
  return *count > 0 ? 7 : 0;
}
int nvmlDeviceGetPowerUsage(Handle, unsigned* milliwatts) {
  give(milliwatts, "MILLIWATTS", 0);
  return *milliwatts > 0 ? 0 : 3;
}
}
// NOLINTEND(readability-identifier-naming)
