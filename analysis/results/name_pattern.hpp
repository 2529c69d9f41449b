// What a user gives to choose cases: a case's name, or a regular expression.
#pragma once

#include "analysis/results/case_id.hpp"
#include "support/pattern.hpp"

namespace kerngauge {

/// The case, if the text is one of our names, as a table or a result file spells it.
std::optional<CaseId> pasted_case(const std::string& text);

/// One of our names matches that case alone. Any other text is a regular expression, in which a
/// number after a colon is the whole number. It also matches a name that it equals.
Pattern name_pattern(const std::string& text);

}  // namespace kerngauge
