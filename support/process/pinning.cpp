#include "support/process/pinning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace kerngauge {

std::vector<int> allowed_processors() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> processors;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &allowed)) processors.push_back(processor);
  }
  return processors;
}

Pinned::Pinned(const std::vector<int>& processors, pid_t thread) : thread_(thread) {
  cpu_set_t allowed{}, only{};
  if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0) return;
  for (const int processor : processors) {
    if (processor >= 0 && CPU_ISSET(processor, &allowed)) CPU_SET(processor, &only);
  }
  if (CPU_COUNT(&only) > 0 && sched_setaffinity(thread, sizeof only, &only) == 0) before_ = allowed;
}

Pinned::~Pinned() {
  if (before_) sched_setaffinity(thread_, sizeof(cpu_set_t), &*before_);
}

std::map<int, int> allowed_cores() {
  std::map<int, int> cores;
  for (const int processor : allowed_processors()) {
    std::ifstream siblings(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", processor));
    int first = 0;
    cores[processor] = siblings >> first ? first : processor;
  }
  return cores;
}

int CoreClaims::claim(int current) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<int, int>> order(cores_.lower_bound(current), cores_.end());
  order.insert(order.end(), cores_.begin(), cores_.lower_bound(current));
  std::erase_if(order, [&](const auto& each) { return claimed_processors_.contains(each.first); });
  if (order.empty()) return -1;
  const auto [processor, core] = std::ranges::min(
      order, {}, [&](const auto& each) { return claimed_cores_.contains(each.second); });
  claimed_processors_.insert(processor);
  claimed_cores_.insert(core);
  return processor;
}

std::vector<int> CoreClaims::unclaimed() const {
  std::vector<int> processors;
  for (const auto& [processor, core] : cores_) {
    if (!claimed_cores_.contains(core)) processors.push_back(processor);
  }
  return processors;
}

}  // namespace kerngauge
