// A small git repository whose benchmark program takes its times from the file `cases`.
#pragma once

#include "support/process/shell_words.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {

class InRepository : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    // A case's line may also be in lib/cases. The build fails while there is a file `broken`.
    write("my repo/build.sh",
          fmt::format("test ! -e broken || {{ echo 'error: it is broken'; exit 1; }}\n"
                      "git rev-parse HEAD >> {}\n"
                      "echo exec {} $(cat cases lib/cases 2>/dev/null) '\"$@\"' > \"$1/bench\"\n",
                      path("builds"), shell_word(built("bin/scripted_program"))));
    git("init --quiet --initial-branch main");
  }

  /// The start of a command in one of the folder's repositories, with none of this machine's
  /// settings.
  [[nodiscard]] std::string in(const std::string& repository = "my repo") const {
    return fmt::format("env -C {} GIT_CONFIG_GLOBAL=/dev/null KERNGAUGE_CACHE={} ",
                       shell_word(path(repository)), shell_word(path("the cache")));
  }
  std::string git(const std::string& arguments, const std::string& repository = "my repo") {
    const Outcome outcome = execute(in(repository) +
                                    "git -c user.name=test -c user.email=test@example.com "
                                    "-c protocol.file.allow=always " +
                                    arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << outcome;
    return outcome.out.substr(0, outcome.out.find_last_not_of('\n') + 1);
  }
  /// Gives the new commit.
  std::string commit(const std::string& cases, const std::string& repository = "my repo") {
    write(repository + "/cases", cases + '\n');
    git("add --all", repository);
    git("commit --quiet --allow-empty --message " + shell_word(cases), repository);
    return git("rev-parse HEAD", repository);
  }
  Outcome verb(const std::string& arguments, const std::string& repository = "my repo") {
    return execute(fmt::format(
        "{}{} {} --build 'sh build.sh {{build}}' --run 'sh {{build}}/bench' --no-functions",
        in(repository), built("bin/kerngauge"), arguments));
  }
};

}  // namespace kerngauge::test
