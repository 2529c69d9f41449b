// The installed tree, as another project and a shell see it.
#include "devices/device.hpp"
#include "devices/module.hpp"
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

class Package : public InFolder {
 protected:
  static void cmake(const std::string& arguments) {
    const Outcome outcome = execute(fmt::format("\"{}\" {}", KERNGAUGE_CMAKE, arguments));
    ASSERT_EQ(outcome.status, 0) << outcome;
  }
  void edit(const std::string& file, const std::string& old_text, const std::string& new_text) {
    std::string text = read_file(path(file));
    write(file, text.replace(text.find(old_text), old_text.size(), new_text));
  }
};

TEST_F(Package, TheExampleBuildsAgainstAMovedTreeAndASlowdownFailsItsGate) {
  if (!std::string_view(KERNGAUGE_SANITIZERS).empty())
    GTEST_SKIP() << "the example is built without sanitizers";
  ASSERT_NO_FATAL_FAILURE(cmake(fmt::format("--install {} --prefix {}", built(""), path("first"))));
  fs::rename(path("first"), path("tree"));
  for (const char* file :
       {"share/kerngauge/published/vitis-ai-1.4.csv", "share/kerngauge/kernels/nbody/opencl.cl",
        "share/man/man1/kerngauge.1"}) {
    EXPECT_TRUE(fs::exists(path("tree/") + file)) << file;
  }
  fs::copy(path("tree/share/doc/kerngauge/examples/own-workload"), path("source"));
  edit("source/workload.cpp", "1 << 24", "1 << 16");
  ASSERT_NO_FATAL_FAILURE(
      cmake(fmt::format("-G Ninja -S {} -B {} -DCMAKE_PREFIX_PATH={} -DCMAKE_CXX_COMPILER={}",
                        path("source"), path("build"), path("tree"), KERNGAUGE_CXX)));
  ASSERT_NO_FATAL_FAILURE(cmake("--build " + path("build")));
  EXPECT_EQ(read_file(path("build/build.ninja")).find("cuda.cu") != std::string::npos,
            has_module("cuda"));

  const auto installed = [&](const std::string& arguments) {
    return execute(
        fmt::format("env -C {} {} {}", path("source"), path("tree/bin/kerngauge"), arguments));
  };
  const std::string selection = "^scale --plugin " + path("build/scale.so");
  const Outcome verified = installed("verify --set length=1,1001 --phase all " + selection);
  ASSERT_EQ(verified.status, 0) << verified;
  EXPECT_EQ(verified.out.find("opencl:0") != std::string::npos, !device("opencl:0").is_null());
  ASSERT_EQ(installed("run --out result.json " + selection).status, 0);
  calm("source/result.json");
  ASSERT_EQ(installed("baseline save result.json").status, 0);

  // So gross that no noise can hide it.
  edit("source/cpu.cpp", "#include", "#include <unistd.h>\n#include");
  edit("source/cpu.cpp", "queue.for_each_thread", "usleep(30000); queue.for_each_thread");
  ASSERT_NO_FATAL_FAILURE(cmake("--build " + path("build")));
  const Outcome gate = execute("ctest -L perf --output-on-failure --test-dir " + path("build"));
  EXPECT_NE(gate.status, 0);
  EXPECT_THAT(gate.out,
              AllOf(ContainsRegex("scale/plain/cpu/length:[0-9]+/threads:1/steady +slower"),
                    HasSubstr("Verdict: regression")));
}

TEST_F(Package, APluginOfAnotherInterfaceIsRefusedByName) {
  std::string bytes = read_file(module_folder().parent_path() / "libextra_work.so");
  const std::string_view mark = interface_mark;
  for (std::size_t at = 0; (at = bytes.find(mark)) != std::string::npos;)
    bytes[at + mark.size() - 2] = '7';
  EXPECT_TRUE(refused(kerngauge("list --plugin " + write("later.so", bytes)),
                      "later.so: it is for interface version 7, and this kerngauge has version 3"));
  EXPECT_TRUE(refused(kerngauge("list --plugin " + write("other.so", "\177ELF")),
                      "other.so: it was not built with kerngauge's headers"));
}

TEST_F(Package, TheManualPageAndTheCompletionHaveEveryVerbAndOption) {
  const auto complete = [&](const std::string& words) {
    const std::string script = fmt::format(
        R"(source cli/completion.bash; COMP_WORDS=({} {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _kerngauge "$COMP_WORDS" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; printf '%s\n' "${{COMPREPLY[@]}}")",
        built("bin/kerngauge"), words);
    return execute("bash " + write("complete", script)).lines();
  };
  const Words verbs = complete("''");
  EXPECT_THAT(kerngauge("nonsense").err,
              HasSubstr(fmt::format("the verbs are {}\n", fmt::join(verbs, ", "))));
  const std::string page = kerngauge("help --man").out;
  EXPECT_TRUE(read_file("cli/kerngauge.1").find(page) != std::string::npos)
      << "put the output of 'kerngauge help --man' in the place of the section VERBS";
  std::size_t sections = 0;
  for (std::size_t start = page.find(".SS kerngauge "); start != std::string::npos; ++sections) {
    const std::size_t end = page.find(".SS kerngauge ", start + 1);
    std::string section = page.substr(start, end - start);
    std::erase(section, '\\');
    const std::string verb = section.substr(14, section.find('\n') - 14);
    Words flags{"--help"};
    for (const std::string& line : tokens(section, "\n")) {
      const std::size_t flag = line.find("--");
      if (line.starts_with("fB") && flag != std::string::npos)
        std::ranges::copy(tokens(line.substr(flag, line.find("fR") - flag), ", "),
                          std::back_inserter(flags));
    }
    EXPECT_THAT(complete(verb + " --"), testing::UnorderedElementsAreArray(flags)) << verb;
    start = end;
  }
  EXPECT_EQ(sections, verbs.size() - 1 + complete("baseline ''").size());
  EXPECT_THAT(complete("help ru"), ElementsAre("run"));
  EXPECT_THAT(complete("run --res"), ElementsAre("--resume"));
  EXPECT_THAT(complete("baseline s"), ElementsAre("save", "show"));
  EXPECT_THAT(complete("baseline save --ke"), ElementsAre("--keep"));
  EXPECT_THAT(complete("run --device cpu,o"), ElementsAre("cpu,opencl"));
  EXPECT_THAT(complete("run --preset f"), ElementsAre("full"));
  EXPECT_THAT(kerngauge("--version").out, ContainsRegex("^kerngauge [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
}

}  // namespace
}  // namespace kerngauge::test
