#include "analysis/results/case_id.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge {

Phase phase_named(const std::string& name) {
  constexpr auto names = value_names(Phase::none);
  return static_cast<Phase>(std::find(names.begin(), names.end() - 1, name) - names.begin());
}

std::string CaseId::name() const {
  std::string text = fmt::format("{}/{}/{}", workload, variant, device);
  for (const auto& [axis, value] : axes) text += fmt::format("/{}:{}", axis, value);
  return text + fmt::format("/threads:{}/{}", threads, phase_name(phase));
}

std::optional<CaseId> parse_case_name(const std::string& name) {
  const std::vector<std::string> parts = split(name, '/');
  if (parts.size() < 5) return std::nullopt;
  CaseId id{.workload = parts[0],
            .variant = parts[1],
            .device = parts[2],
            .phase = phase_named(parts.back())};
  for (const std::string& part : std::span(parts).subspan(3, parts.size() - 4)) {
    const std::size_t colon = part.find(':');
    id.axes.emplace_back(part.substr(0, colon), part.substr(colon + 1));
  }
  id.threads = static_cast<unsigned>(std::strtoul(id.axes.back().second.c_str(), nullptr, 10));
  id.axes.pop_back();
  return id.name() == name ? std::optional(id) : std::nullopt;
}

std::string name_and_others(const std::string& name, std::size_t others) {
  constexpr std::size_t label = 12;
  const std::optional<CaseId> id = parse_case_name(name);
  const bool is_cut = id && output_columns() > 0 && label + name.size() > output_columns();
  return (is_cut ? fmt::format("{}/{}/{}/...", id->workload, id->variant, id->device) : name) +
         (others > 0 ? fmt::format(" and {} more", others) : "");
}

CaseId ceiling_id(const std::string& device, const std::string& what, unsigned threads) {
  return {"peak", "tuned", device, {{"what", what}}, threads, Phase::steady};
}

}  // namespace kerngauge
