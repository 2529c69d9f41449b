// A comparison for people and for programs. Names and messages come from other people's files, and
// stay text in every format.
#pragma once

#include "analysis/gate/comparison.hpp"

namespace kerngauge {

std::string verdict_text(const Comparison& comparison, bool colour);
/// Short enough for a comment on GitHub. The worst cases are the ones kept.
std::string verdict_markdown(const Comparison& comparison);
std::string verdict_junit(const Comparison& comparison);
Json verdict_document(const Comparison& comparison);
/// One element of the document's "hosts".
Json host_json(const HostVerdict& host);

}  // namespace kerngauge
