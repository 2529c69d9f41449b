#include "devices/host.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace kerngauge {

unsigned host_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return std::thread::hardware_concurrency();  // More processors than the set holds.
  }
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

double host_memory() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  if (rlimit cap{}; getrlimit(RLIMIT_AS, &cap) == 0)
    bytes = std::min(bytes, static_cast<double>(cap.rlim_cur));
  return bytes;
}

}  // namespace kerngauge
