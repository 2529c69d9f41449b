#include "analysis/print/footnotes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace kerngauge {
namespace {

/// A note for each kind of disturbance, such as "2 of 3 rounds: throttled by heat".
std::vector<std::string> disturbance_notes(const CaseResult& result) {
  std::map<std::string, int> counts;
  for (const Round& round : result.rounds) {
    for (const std::string& each : round.disturbances) ++counts[each];
  }
  std::vector<std::string> notes;
  notes.reserve(counts.size());
  for (const auto& [what, count] : counts) {
    notes.push_back(
        fmt::format("{} of {}: {}", count, counted(result.rounds.size(), "round"), what));
  }
  for (const std::string& each : result.sustained.disturbances) {
    notes.push_back("while its power was measured: " + each);
  }
  return notes;
}

}  // namespace

Footnotes::Footnotes(std::span<const CaseResult* const> results) {
  for (const CaseResult* result : results) {
    const auto caveat = result->notes.find("caveat");
    if (caveat != result->notes.end() && std::ranges::count(notes_, caveat->second) == 0)
      notes_.push_back(caveat->second);
  }
}

std::string Footnotes::marks(const CaseResult& result) {
  std::vector<std::string> notes = disturbance_notes(result);
  for (const char* key : {disturbed_ceiling_note, "clock", "build", "caveat"}) {
    if (result.notes.contains(key)) notes.insert(notes.begin(), result.notes.at(key));
  }
  std::string text;
  for (const std::string& note : notes) {
    auto found = std::ranges::find(notes_, note);
    if (found == notes_.end()) found = notes_.insert(found, note);
    text += fmt::format(" [{}]", found - notes_.begin() + 1);
  }
  return text;
}

std::string Footnotes::render() const {
  std::string text;
  for (std::size_t i = 0; i < notes_.size(); ++i) {
    text += fmt::format("[{}] {}\n", i + 1, printable(notes_[i]));
  }
  return text;
}

}  // namespace kerngauge
