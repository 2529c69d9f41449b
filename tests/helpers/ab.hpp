// Runs `ab` on programs and devices whose times are scripted.
#pragma once

#include "support/process/shell_words.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {

class Ab : public InFolder {
 protected:
  /// The words are the arguments of plugins/scripted_program.cpp.
  Outcome ab(const Words& base, const Words& newer, const std::string& options = "") {
    const auto side = [&](const Words& cases) {
      std::string command = fmt::format("{} --log={}", built("bin/scripted_program"), path("log"));
      for (const std::string& each : cases) command += ' ' + shell_word(each);
      return command;
    };
    return ab_of(side(base), side(newer), options);
  }

  static Outcome ab_of(const std::string& base, const std::string& newer,
                       const std::string& options = "", const std::string& environment = "") {
    return kerngauge(fmt::format("ab --base {} --new {} --json - {}", shell_word(base),
                                 shell_word(newer), options),
                     environment);
  }

  [[nodiscard]] Words log() const { return Outcome{.out = read_file(path("log"))}.lines(); }

  /// Each side is given by its variables.
  static Outcome on_pretend_device(const std::string& base, const std::string& newer,
                                   const std::string& options = "") {
    const auto side = [](const std::string& environment) {
      return fmt::format("env {} {}{}", environment, built("bin/kerngauge"),
                         plugin_option("pretend_device"));
    };
    return ab_of(side(base), side(newer),
                 "^wait --device pretend:0 --set length=4 --min-time 1e-4 " + options);
  }
};

}  // namespace kerngauge::test
