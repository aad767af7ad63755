#include "cli/parser.hpp"

#include "base/text.hpp"
#include "cli/policy_flags.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace assay {
namespace {

// A flag of type `any` may stand alone, and is then true.
constexpr const char* no_value = "true";

CLI::Option* declare(CLI::App& app, const Parameter& parameter, bool is_operand) {
  const Field& field = parameter.field;
  std::string names = is_operand ? field.name : flag_spelling(field.name);
  if (parameter.letter != 0) {
    names = fmt::format("-{},{}", parameter.letter, names);
  }
  std::string description = field.description;
  if (!field.choices.empty()) {
    description += fmt::format("{}{}", description.empty() ? "" : ": ", join(field.choices, ", "));
  }
  if (field.type == Field::Type::boolean) {
    return app.add_flag(names)->description(description);
  }
  CLI::Option* option = app.add_option(names)->description(description)->required(field.required);
  if (field.type == Field::Type::strings) {
    option->expected(1, is_operand ? -1 : 1)
        ->allow_extra_args(is_operand)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  if (field.type == Field::Type::any) {
    return option->expected(0, 1)->default_str(no_value)->option_text("[VALUE]");
  }
  return option->type_name(is_operand ? "" : "VALUE");
}

Json value_of(const Field& field, const CLI::Option& option) {
  if (option.empty()) {
    return field.fallback;
  }
  Json value = option.results();
  if (field.type == Field::Type::boolean) {
    value = option.as<bool>();
  } else if (field.type == Field::Type::any) {
    value = option.results().back() == no_value ? Json(true) : Json(option.results().back());
  } else if (field.type != Field::Type::strings) {
    value = field.from_text(option.results().back());
  }
  if (const auto fault = field.fault(value)) {
    fail("{} {}", option.get_name(), *fault);
  }
  return value;
}

} // namespace

std::string flag_spelling(std::string_view name) { return "--" + join(split(name, '_'), "-"); }

std::vector<Parameter> all_flags(const Command& command) {
  std::vector<Parameter> flags = command.flags;
  flags.push_back({{.name = "format",
                    .description = "Output",
                    .fallback = command.formats.front(),
                    .choices = command.formats}});
  flags.push_back({{.name = "policy", .description = "A policy file, or the name of a pack"}});
  flags.push_back(
      {{.name = "no_mask", .type = Field::Type::boolean, .description = "Mask nothing"}});
  for (const PolicyFlag& flag : policy_flags(command)) {
    if (!flag.name.empty()) {
      flags.push_back(as_parameter(flag));
    }
  }
  return flags;
}

Json parse_command(const Command& command, std::vector<std::string> words) {
  CLI::App app(command.summary, "assay " + command.name);
  app.footer("Examples:\n" + command.examples);
  const std::vector<Parameter> flags = all_flags(command);
  std::vector<std::pair<const Field*, const CLI::Option*>> declared;
  for (const auto* parameters : {&command.operands, &flags}) {
    for (const Parameter& parameter : *parameters) {
      declared.emplace_back(&parameter.field, declare(app, parameter, parameters != &flags));
    }
  }
  Json values = Json::object();
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
    for (const auto& [field, option] : declared) {
      if (Json value = value_of(*field, *option); !value.is_null()) {
        values.set(field->name, std::move(value));
      }
    }
  } catch (const CLI::CallForHelp&) {
    values.set("help", app.help());
  } catch (const CLI::Error& error) {
    fail("{}; see assay {} --help", error.what(), command.name);
  }
  return values;
}

} // namespace assay
