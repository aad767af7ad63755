#include "describe.hpp"

#include "base/text.hpp"
#include "cli/parser.hpp"

#include <map>

namespace assay::packaging {
namespace {

struct Word {
  std::string text;
  std::string summary;
};

// What may follow `assay`, under the empty name, and what may follow each group's word.
std::map<std::string, std::vector<Word>> next_words() {
  std::map<std::string, std::vector<Word>> words;
  std::map<std::string, std::vector<std::string>> groups;
  for (const Command& command : all_commands()) {
    const std::vector<std::string> name = split(command.name, ' ');
    words[name.size() > 1 ? name.front() : ""].push_back({name.back(), command.summary});
    if (name.size() > 1) {
      groups[name.front()].push_back(name.back());
    }
  }
  for (const auto& [group, members] : groups) {
    words[""].push_back({group, join(members, ", ")});
  }
  return words;
}

std::vector<Parameter> flags_of(const Command& command) {
  std::vector<Parameter> flags = all_flags(command);
  flags.push_back({{.name = "help", .type = Field::Type::boolean, .description = "Show examples"}});
  return flags;
}

// For bash and zsh.
std::string quoted(std::string_view text) { return "'" + replaced(text, '\'', "'\\''") + "'"; }

std::string fish_quoted(std::string_view text) {
  return "'" + replaced(replaced(text, '\\', "\\\\"), '\'', "\\'") + "'";
}

std::string zsh_specification(const Parameter& flag, const std::string& spelling) {
  const Field& field = flag.field;
  const std::string values =
      field.choices.empty() ? "_files" : "(" + join(field.choices, " ") + ")";
  return quoted(fmt::format("{}{}[{}]{}", field.type == Field::Type::strings ? "*" : "", spelling,
                            replaced(replaced(field.description, '\\', "\\\\"), ']', "\\]"),
                            takes_value(flag) ? ":value:" + values : ""));
}

} // namespace

// Patterns match the words before the cursor. Where no word is offered, bash offers file names.
std::string bash_completion() {
  std::string cases;
  for (const auto& [group, words] : next_words()) {
    std::vector<std::string> texts;
    for (const Word& word : words) {
      texts.push_back(word.text);
    }
    cases += fmt::format("  '{} ') offered='{}' ;;\n", group, join(texts, " "));
  }
  for (const Command& command : all_commands()) {
    std::vector<std::string> spellings;
    for (const Parameter& flag : flags_of(command)) {
      spellings.push_back(flag_spelling(flag.field.name));
      if (!flag.field.choices.empty()) {
        cases += fmt::format("  '{} '*'{} ') offered={} ;;\n", command.name, spellings.back(),
                             quoted(join(flag.field.choices, " ")));
      }
    }
    cases += fmt::format("  '{} '*) [[ $word != -* ]] || offered='{}' ;;\n", command.name,
                         join(spellings, " "));
  }
  return fmt::format(R"(# bash completion for assay
_assay() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} offered=
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}}
complete -o default -F _assay assay
)",
                     cases);
}

std::string zsh_completion() {
  std::string cases;
  for (const auto& [group, words] : next_words()) {
    cases += fmt::format("'{} ')\n  offered=(\n", group);
    for (const Word& word : words) {
      cases += fmt::format("    {}\n", quoted(word.text + ":" + word.summary));
    }
    cases += "  )\n  _describe command offered ;;\n";
  }
  for (const Command& command : all_commands()) {
    cases += fmt::format("'{0} '*)\n  shift {1} words\n  (( CURRENT -= {1} ))\n  _arguments \\\n",
                         command.name, split(command.name, ' ').size());
    for (const Parameter& flag : flags_of(command)) {
      cases += fmt::format("    {} \\\n", zsh_specification(flag, flag_spelling(flag.field.name)));
      if (flag.letter != 0) {
        cases += fmt::format("    {} \\\n", zsh_specification(flag, {'-', flag.letter}));
      }
    }
    cases += "    '*:file:_files' ;;\n";
  }
  return fmt::format(
      "#compdef assay\nlocal -a offered\ncase \"${{words[2,CURRENT-1]}} \" in\n{}esac\n", cases);
}

std::string fish_completion() {
  std::string script = R"(# fish completion for assay
function __assay_after
    set -l typed (commandline -opc)
    string match -q -- $argv[1] "$typed[2..-1] "
end
)";
  for (const auto& [group, words] : next_words()) {
    for (const Word& word : words) {
      script += fmt::format("complete -c assay -n '__assay_after \"{} \"' -f -a {} -d {}\n", group,
                            word.text, fish_quoted(word.summary));
    }
  }
  for (const Command& command : all_commands()) {
    for (const Parameter& flag : flags_of(command)) {
      const Field& field = flag.field;
      script += fmt::format("complete -c assay -n '__assay_after \"{} *\"' -l {}", command.name,
                            flag_spelling(field.name).substr(2));
      script += flag.letter != 0 ? fmt::format(" -s {}", flag.letter) : "";
      script += takes_value(flag) ? " -r" : "";
      script += field.choices.empty() ? "" : " -f -a " + fish_quoted(join(field.choices, " "));
      script += fmt::format(" -d {}\n", fish_quoted(field.description));
    }
  }
  return script;
}

} // namespace assay::packaging
