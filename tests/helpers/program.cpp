#include "tests/helpers/program.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <cmath>
#include <sstream>

#include "devices/module.hpp"
#include "support/process/memory_file.hpp"
#include "support/process/shell_words.hpp"

namespace kerngauge::test {

// Tests time nothing, so they need not take turns.
const bool without_locks = setenv("KERNGAUGE_LOCKS", "off", 1) == 0;

Words Outcome::lines() const {
  Words all;
  std::istringstream stream(out);
  for (std::string line; std::getline(stream, line);) all.push_back(line);
  return all;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << '\n' << outcome.out << outcome.err;
}

Outcome execute(const std::string& command) {
  Words words = split_words(command);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  const MemoryFile out, err;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  pid_t id = 0;
  const int error = posix_spawnp(&id, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + command);
  int status = 0;
  waitpid(id, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out.path()),
          read_file(err.path())};
}

std::string built(const std::string& path_in_build_tree) {
  const fs::path root = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return fmt::format("\"{}\"", (root / path_in_build_tree).string());
}

Outcome kerngauge(const std::string& arguments, const std::string& environment) {
  return execute(fmt::format("env {} {} {}", environment, built("bin/kerngauge"), arguments));
}

std::string plugin_option(const std::string& name) {
  return " --plugin " + built(fmt::format("lib/lib{}.so", name));
}

bool has_module(const std::string& name) { return fs::exists(module_folder() / (name + ".so")); }

bool has_program(const std::string& name) {
  return execute("sh -c 'command -v " + name + "'").status == 0;
}

fs::path public_file(const std::string& name) {
  const char* folder = std::getenv("KERNGAUGE_TEST_DATA");
  const fs::path path = fs::path(folder != nullptr ? folder : "../shared/data") / name;
  return fs::exists(path) ? path : fs::path();
}

testing::AssertionResult refused(const Outcome& outcome, const std::string& cause) {
  if (outcome.status == 2 && outcome.out.empty() && std::ranges::count(outcome.err, '\n') == 1 &&
      outcome.err.find(cause) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "expected one line with '" << cause << "', got " << outcome;
}

std::vector<Json> iteration_rows(const Json& document, const std::string& part_of_name) {
  std::vector<Json> rows;
  for (const Json& row : document["benchmarks"].elements()) {
    const bool named = row["name"].text().find(part_of_name) != std::string::npos;
    if (named && row["run_type"].text() == "iteration") rows.push_back(row);
  }
  return rows;
}

double number(const Json& value) { return value.get_or(std::nan("")); }

void InFolder::SetUp() {
  std::string name = fs::temp_directory_path() / "kerngauge-test-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  folder_ = name;
}

std::string InFolder::write(const std::string& name, std::string_view content) {
  make_folder((folder_ / name).parent_path());
  write_file(path(name), content);
  return path(name);
}

void InFolder::calm(const std::string& name) {
  Json document = read_json(name);
  Json::Array rows = document["benchmarks"].elements();
  for (Json& row : rows) row.set("disturbances", Json::Array{});
  document.set("benchmarks", std::move(rows));
  write(name, document.pretty());
}

}  // namespace kerngauge::test
