// Runs the program as a user would.
#pragma once

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "support/files.hpp"
#include "support/json.hpp"

namespace kerngauge::test {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Outcome {
  int status = 0;
  std::string out, err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
  [[nodiscard]] Words lines() const;
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// The command is split into words at blanks outside quotes. No shell runs.
Outcome execute(const std::string& command);
/// `environment` is such as "NO_COLOR=1".
Outcome kerngauge(const std::string& arguments, const std::string& environment = "");

/// Quoted, for a command.
std::string built(const std::string& path_in_build_tree);
std::string plugin_option(const std::string& name);
/// Whether this build has it, such as "umat".
bool has_module(const std::string& name);
/// Whether it is on the path.
bool has_program(const std::string& name);
inline constexpr const char* no_public_files = "KERNGAUGE_TEST_DATA lacks the public files";
/// Empty if the public files are not there.
fs::path public_file(const std::string& name);

/// Status 2, nothing on standard output, and one line that holds the cause.
testing::AssertionResult refused(const Outcome& outcome, const std::string& cause);

/// The rows of a result file whose names hold the text.
std::vector<Json> iteration_rows(const Json& document, const std::string& part_of_name = "");
double number(const Json& value);

/// Each test gets an empty folder.
class InFolder : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  /// Gives the path.
  std::string write(const std::string& name, std::string_view content);
  /// Takes the disturbances out of a result file, so that it can be saved however busy this machine
  /// is.
  void calm(const std::string& name);
  [[nodiscard]] Json read_json(const std::string& name) const {
    return Json::parse(read_file(path(name)));
  }

 private:
  fs::path folder_;
};

}  // namespace kerngauge::test
