// One HTML page that needs nothing else. The scripts in page/ draw it from the data of views.hpp.
#pragma once

#include "analysis/gate/comparison.hpp"

namespace kerngauge {

/// A file or a folder that was named, with its runs from the oldest on.
struct RunGroup {
  std::string name;
  std::vector<RunResult> runs;
  std::optional<Ledger> ledger;  ///< Set if the folder is a testbed.
};

struct PageOptions {
  std::string title;
  bool by_host = false;
  GateOptions gate;
};

std::string report_page(std::vector<RunGroup> groups, const PageOptions& options);

/// The page with its style and scripts, and DATA_GOES_HERE in place of its data.
std::string_view page_template();

}  // namespace kerngauge
