// JSON files as people really have them. A fault is a UsageError, with line and column.
#pragma once

#include "support/json.hpp"

namespace kerngauge {

struct JsonFile {
  Json value;
  bool had_other_text = false;  ///< Whether a program printed more around its results.
};

/// `source` names the bytes in messages. With `among_other_text`, Google Benchmark's document is
/// found between whatever else went to standard output.
JsonFile parse_json_file(std::string bytes, const std::string& source, bool among_other_text,
                         const Json::RowTaker& take_row = {});

}  // namespace kerngauge
