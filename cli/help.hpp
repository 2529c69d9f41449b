// What the parser knows of its verbs and options, for a mistyped word and for the manual page. Only
// arguments.cpp includes this, since CLI11 is slow to compile.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "support/nearest.hpp"
#include "support/pattern.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {

/// Without its groups of options, which CLI11 keeps as subcommands with no name.
inline std::vector<const CLI::App*> verbs_of(const CLI::App& command) {
  return command.get_subcommands([](const CLI::App* each) { return !each->get_name().empty(); });
}

inline Arguments names_of_verbs(const CLI::App& command) {
  Arguments names;
  for (const CLI::App* verb : verbs_of(command)) names.push_back(verb->get_name());
  return names;
}

inline std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  std::vector<const CLI::Option*> options = command.get_options();
  for (const CLI::App* group :
       command.get_subcommands([](const CLI::App* each) { return each->get_name().empty(); })) {
    for (const CLI::Option* option : group->get_options()) {
      if (!option->check_lname("help") && std::ranges::count(options, option) == 0)
        options.push_back(option);
    }
  }
  return options;
}

/// The first option or subcommand that the verb lacks. CLI11 would complain of what follows from
/// it.
inline std::optional<std::string> mistyped_word(const CLI::App& app, const Arguments& arguments) {
  const CLI::App* command = &app;
  auto word = arguments.begin();
  for (; word != arguments.end() && !word->starts_with('-') && !verbs_of(*command).empty();
       ++word) {
    const std::vector<const CLI::App*> verbs = verbs_of(*command);
    const auto found = std::ranges::find(verbs, *word, &CLI::App::get_name);
    if (found == verbs.end())
      return fmt::format("unknown verb '{}'{}", *word, suggestion(*word, names_of_verbs(*command)));
    command = *found;
  }
  Arguments flags;
  for (const CLI::Option* option : options_of(*command)) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    for (const std::string& name : option->get_snames()) flags.push_back("-" + name);
  }
  for (; word != arguments.end() && *word != "--"; ++word) {
    const std::string flag = word->substr(0, word->find('='));
    if (Pattern(R"(^--?[a-zA-Z][-\w]*$)")(flag) && std::ranges::count(flags, flag) == 0)
      return fmt::format("unknown option '{}'{}", flag, suggestion(flag, flags));
  }
  return std::nullopt;
}

/// What the option takes, without CLI11's own notation.
inline std::string value_of(const CLI::Option& option) {
  if (option.get_items_expected_max() == 0 || option.get_positional()) return "";
  const std::string type = option.get_type_name(), value = type.substr(0, type.find(":{"));
  return ' ' + (value.empty() ? type.substr(1) : value);
}

/// On a terminal, it wraps each description within its column.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_option(const CLI::Option* option, bool positional) const override {
    return entry(
        make_option_name(option, positional) + value_of(*option),
        option->get_description() + (option->get_required() && !positional ? " (required)" : ""));
  }
  std::string make_subcommand(const CLI::App* verb) const override {
    return entry(verb->get_name(), verb->get_description());
  }

 private:
  static std::string entry(const std::string& name, const std::string& description) {
    constexpr std::size_t column = 28, indent_of_groups = 2;
    const std::string indent(column, ' ');
    std::string head = fmt::format("  {:<{}}", name + "  ", column - 2);
    if (head.size() > column) head = fmt::format("  {}\n{}", name, indent);
    if (output_columns() < 2 * column) return head + description + '\n';
    const Arguments lines =
        tokens(wrapped(description, "", output_columns() - indent_of_groups - column), "\n");
    return head + CLI::detail::join(lines, '\n' + indent) + '\n';
  }
};

inline std::string as_roff(const std::string& text) {
  std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char c : text)
    escaped += c == '-' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return escaped;
}

/// A section for the verb, or for each of its own verbs.
inline std::string manual_section(const CLI::App& verb, const std::string& name) {
  std::string text;
  for (const CLI::App* inner : verbs_of(verb))
    text += manual_section(*inner, name + ' ' + inner->get_name());
  if (!text.empty()) return text;
  text = fmt::format(".SS {}\n{}.\n", name, as_roff(verb.get_description()));
  for (const CLI::Option* option : options_of(verb)) {
    if (option->get_group().empty() || option->check_lname("help")) continue;
    Arguments names;
    if (option->get_positional()) names.push_back(option->get_name(true));
    for (const std::string& each : option->get_snames()) names.push_back("-" + each);
    for (const std::string& each : option->get_lnames()) names.push_back("--" + each);
    text += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", as_roff(CLI::detail::join(names, ", ")),
                        as_roff(value_of(*option)), as_roff(option->get_description()));
  }
  const std::string& example = verb.get_footer();
  return text + fmt::format(".PP\n.EX\n{}\n.EE\n",
                            as_roff(example.substr(example.rfind("  kerngauge") + 2)));
}

/// The part of cli/kerngauge.1 that has the verbs.
inline std::string manual_page_of(const CLI::App& program) {
  std::string text = ".SH VERBS\n";
  for (const CLI::App* verb : verbs_of(program))
    text += manual_section(*verb, "kerngauge " + verb->get_name());
  return text;
}

}  // namespace kerngauge::cli
