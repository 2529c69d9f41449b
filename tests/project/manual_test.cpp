// Holds the manual to the program. The commands in the `sh` and `console` blocks of the README and
// of each guide run in order, in one shell for each page, and must give status 0. In a `console`
// block, commands start with "$ ", and `$ echo $?` shows another status that the last one must
// give. One of these comments may stand on the line before a block:
//   <!-- not tested: REASON -->
//   <!-- may give status 1 or 4: REASON -->   for commands that depend on how busy the machine is
#include <cctype>
#include <set>

#include "support/process/shell_words.hpp"
#include "support/text.hpp"
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

struct CodeBlock {
  std::string line_before, language;
  Words lines;
};

struct ManualPage {
  Words prose;  ///< The lines outside the blocks.
  std::vector<CodeBlock> blocks;
};

ManualPage read_manual_page(const fs::path& file) {
  ManualPage page;
  bool in_block = false;
  for (const std::string& line : split(read_file(file), '\n')) {
    const std::string text = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    if (text.starts_with("```")) {
      in_block = !in_block;
      if (in_block) page.blocks.push_back({page.prose.back(), text.substr(3)});
    }
    (in_block && !text.starts_with("```") ? page.blocks.back().lines : page.prose).push_back(line);
  }
  return page;
}

/// The README and the Markdown files in and below the folder.
Words readme_and_pages_in(const fs::path& folder) {
  Words pages{"README.md"};
  std::error_code ignored;  // The tests may be listed from another folder.
  for (const fs::path& file : fs::recursive_directory_iterator(folder, ignored)) {
    if (file.extension() == ".md") pages.push_back(file);
  }
  std::ranges::sort(pages);
  return pages;
}

struct ShownCommand {
  std::string text;
  Words statuses{"0"};
  Words output;
};

/// Whether the next line belongs to it. A comment's apostrophe opens no quote.
bool goes_on(const std::string& command) {
  const std::string code = split(command, '#').front();
  return code.ends_with('\\') || std::ranges::count(code, '\'') % 2 == 1;
}

std::vector<ShownCommand> commands_in(const CodeBlock& block) {
  const bool has_prompts = block.language == "console";
  if (!has_prompts && block.language != "sh" && block.language != "bash") return {};
  if (block.line_before.starts_with("<!-- not tested: ")) return {};
  Words statuses{"0"};
  if (block.line_before.starts_with("<!-- may give status ")) {
    const std::string list = split(block.line_before, ':').front();
    std::ranges::copy_if(tokens(list, " ,"), std::back_inserter(statuses),
                         [](const std::string& word) { return std::isdigit(word.front()) != 0; });
  }
  std::vector<ShownCommand> commands;
  for (std::size_t i = 0; i < block.lines.size(); ++i) {
    const std::string& line = block.lines[i];
    if (!commands.empty() && goes_on(commands.back().text)) {
      commands.back().text += '\n' + line;
    } else if (line == "$ echo $?") {
      commands.at(commands.size() - 1).statuses = {block.lines.at(++i)};
    } else if (!has_prompts || line.starts_with("$ ")) {
      commands.push_back({line.substr(has_prompts ? 2 : 0), statuses});
    } else {
      commands.at(commands.size() - 1).output.push_back(line);
    }
  }
  return commands;
}

/// What this build or machine lacks for the command, or nothing.
std::string lacking_for(const std::string& command) {
  const auto has = [&](const char* text) { return command.find(text) != std::string::npos; };
  if (has("instructions") && !has_program("valgrind")) return "valgrind is not installed";
  if (has(".onnx") && !(has_module("onnx") && has_module("vart"))) return "ONNX or VART is missing";
  if (has("--preset driver") && device("opencl:0").is_null()) return "there is no OpenCL device";
  if (has("--plugin") && !std::string_view(KERNGAUGE_SANITIZERS).empty())
    return "the example is built without sanitizers";
  return "";
}

class Guide : public InFolder, public testing::WithParamInterface<std::string> {
 protected:
  /// Makes a folder that looks like a built clone, and gives the lines that take a shell there.
  /// The README must put the program on the path itself; the guides start where it has done so.
  [[nodiscard]] std::string enter_clone() const {
    const fs::path clone = path("clone"), build = split_words(built("")).front();
    for (const char* folder : {"examples", "docs", "tests/data"}) {
      make_folder(clone / folder);
      fs::copy(folder, clone / folder, fs::copy_options::recursive);
    }
    make_folder(clone / "build");
    for (const char* name : {"bin", "cmake_install.cmake"})
      fs::create_symlink(build / name, clone / "build" / name);
    // Compiled OpenCL kernels stay cached. `Package` builds the example's CUDA variant.
    return fmt::format(
        "cd {}\n"
        "export XDG_CACHE_HOME=${{XDG_CACHE_HOME:-$HOME/.cache}} HOME={} CUDACXX=false\n"
        "export KERNGAUGE_CACHE=$HOME/cache CXX={} PATH={}:$PATH\n"
        "export GIT_{{AUTHOR,COMMITTER}}_{{NAME,EMAIL}}=test GIT_CONFIG_GLOBAL=/dev/null\n{}",
        shell_word(clone), shell_word(path("")), shell_word(KERNGAUGE_CXX),
        shell_word(fs::path(KERNGAUGE_CMAKE).parent_path()),
        GetParam() == "README.md" ? "" : "PATH=$PWD/build/bin:$PATH\n");
  }
};

TEST_P(Guide, ItsCommandsWorkInTheOrderGiven) {
  std::vector<ShownCommand> commands;
  for (const CodeBlock& block : read_manual_page(GetParam()).blocks)
    std::ranges::copy(commands_in(block), std::back_inserter(commands));
  ASSERT_FALSE(commands.empty());

  std::string script = enter_clone();
  for (const ShownCommand& command : commands) {
    if (const std::string lack = lacking_for(command.text); !lack.empty()) GTEST_SKIP() << lack;
    script += fmt::format(
        "echo '$' {}\n{}\nstatus=$?\n"
        "case $status in {}) ;; *) echo \"That gave status $status.\"; exit 1 ;; esac\n",
        shell_word(command.text), command.text, fmt::join(command.statuses, "|"));
  }
  const Outcome outcome = execute("bash " + shell_word(write("script", script)));
  ASSERT_EQ(outcome.status, 0) << outcome;

  // Figures differ between machines, but a gate must name the function that the page shows.
  for (const ShownCommand& command : commands) {
    const auto heading = std::ranges::find_if(
        command.output, [](const std::string& line) { return line.starts_with("What grew in"); });
    if (command.output.end() - heading < 3) continue;
    EXPECT_THAT(outcome.out, HasSubstr(tokens(split(heading[2], '(').front(), " ").back()));
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, Guide, testing::ValuesIn(readme_and_pages_in("docs/guides")),
                         [](const testing::TestParamInfo<std::string>& page) {
                           std::string name = fs::path(page.param).stem();
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

/// The anchors that GitHub gives the page's headings.
std::set<std::string> anchors_of(const fs::path& file) {
  std::set<std::string> anchors;
  for (const std::string& line : read_manual_page(file).prose) {
    if (!line.starts_with('#')) continue;
    std::string anchor = lower_case(line.substr(line.find(' ') + 1));
    std::ranges::replace(anchor, ' ', '-');
    std::erase_if(anchor,
                  [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_'; });
    anchors.insert(anchor);
  }
  return anchors;
}

Words relative_links_of(const fs::path& file) {
  Words links;
  for (const std::string& line : read_manual_page(file).prose) {
    for (std::size_t at = 0; (at = line.find("](", at)) != std::string::npos;) {
      at += 2;
      const std::string link = line.substr(at, line.find(')', at) - at);
      if (link.find("://") == std::string::npos) links.push_back(link);
    }
  }
  return links;
}

TEST(Manual, EveryLinkResolvesAndTheReadmeListsEveryPage) {
  Words pages = readme_and_pages_in("docs");
  pages.insert(pages.end(), {"CHANGELOG.md", "CONTRIBUTING.md"});
  std::set<std::string> listed{"README.md"};
  for (const fs::path page : pages) {
    for (const std::string& link : relative_links_of(page)) {
      const Words parts = split(link, '#');
      const fs::path target = parts.front().empty() ? page : page.parent_path() / parts.front();
      if (!fs::exists(target) || (parts.size() > 1 && !anchors_of(target).contains(parts[1])))
        ADD_FAILURE() << page << " links to " << link;
      if (page == "README.md") listed.insert(target);
    }
  }
  EXPECT_THAT(pages, testing::IsSubsetOf(listed));
}

TEST(Manual, TheGuideShowsTheExamplesOwnCode) {
  // The last file that the text has named before a block is the one that the block is from.
  const std::string guide = read_file("docs/guides/write-a-workload.md");
  const std::string folder = "examples/own-workload/";
  int blocks = 0;
  for (const CodeBlock& block : read_manual_page("docs/guides/write-a-workload.md").blocks) {
    if (block.language != "cpp" && block.language != "cmake") continue;
    const std::string code = fmt::format("{}\n", fmt::join(block.lines, "\n"));
    const std::size_t link = guide.rfind(folder, guide.find(code));
    EXPECT_THAT(read_file(guide.substr(link, guide.find(')', link) - link)), HasSubstr(code));
    ++blocks;
  }
  EXPECT_GE(blocks, 3);
}

}  // namespace
}  // namespace kerngauge::test
