#include "analysis/result.hpp"

#include <fmt/format.h>

#include <array>
#include <span>
#include <sstream>

#include "analysis/table.hpp"

namespace kerngauge {

std::string CaseId::name() const {
  std::string text = fmt::format("{}/{}/{}", workload, variant, device);
  for (const auto& [axis, value] : axes) text += fmt::format("/{}:{}", axis, value);
  return text + fmt::format("/threads:{}/{}", threads, phase);
}

std::optional<CaseId> parse_case_name(const std::string& name) {
  std::vector<std::string> parts;
  std::istringstream stream(name);
  for (std::string part; std::getline(stream, part, '/');) parts.push_back(part);
  if (parts.size() < 5) return std::nullopt;
  CaseId id{.workload = parts[0], .variant = parts[1], .device = parts[2], .phase = parts.back()};
  for (const std::string& part : std::span(parts).subspan(3, parts.size() - 4)) {
    const std::size_t colon = part.find(':');
    id.axes.emplace_back(part.substr(0, colon), part.substr(colon + 1));
  }
  id.threads = static_cast<unsigned>(std::strtoul(id.axes.back().second.c_str(), nullptr, 10));
  id.axes.pop_back();
  return id.name() == name ? std::optional(id) : std::nullopt;
}

CaseId ceiling_id(const std::string& device, const std::string& what, unsigned threads) {
  return {"peak", "tuned", device, {{"what", what}}, threads, "steady"};
}

std::string status_name(Status status) {
  constexpr std::array names{"ok", "unavailable", "wrong", "error", "crashed", "timeout"};
  return names.at(static_cast<std::size_t>(status));
}

double Work::load() const {
  const bool bandwidth = ceiling == "copy" || ceiling == "upload" || ceiling == "download";
  return bandwidth ? bytes : operations;
}

std::string Work::rate_text(double amount, const char* per) const {
  if (items == 0) return fmt::format("{}B/{}", format_metric(bytes / amount), per);
  return fmt::format("{} {}/{}", format_metric(items / amount), unit, per);
}

std::string CaseResult::outcome() const {
  return unverified() ? unverified_note : status_name(status);
}

std::vector<double> CaseResult::times() const {
  std::vector<double> seconds;
  seconds.reserve(rounds.size());
  for (const Round& round : rounds) seconds.push_back(round.seconds);
  return seconds;
}

double CaseResult::watts() const {
  const auto found = sustained.counters.find("watts");
  return found != sustained.counters.end() ? found->second : 0;
}

void absorb(CaseResult& total, CaseResult later) {
  if (later.status == Status::unavailable && !total.rounds.empty()) later.status = Status::error;
  if (later.status != Status::ok || total.rounds.empty()) {
    total = std::move(later);
  } else {
    total.rounds.insert(total.rounds.end(), later.rounds.begin(), later.rounds.end());
    total.notes.merge(later.notes);
    if (later.sustained.iterations > 0) total.sustained = std::move(later.sustained);
  }
}

}  // namespace kerngauge
