#include "policy/reading.hpp"

#include "policy/gate.hpp"

namespace assay {

const std::vector<Field>& reading_options() {
  static const std::vector<Field> options{
      {.name = "encoding", .description = "If not UTF-8, e.g. windows-1252"},
      {.name = "delimiter", .description = "One character, or tab"},
      {.name = "quote", .description = "One character"},
      {.name = "header_row",
       .type = Field::Type::integer,
       .description = "From 1; 0 for none",
       .minimum = 0},
      {.name = "totals", .description = "keep or skip totals rows"},
      {.name = "decimal_mark", .choices = {".", ","}},
      {.name = "date_order", .choices = {"dmy", "mdy", "ymd"}},
      {.name = "text_columns", .description = "a,b to keep as written"},
  };
  return options;
}

Json reading_arguments(const Json& arguments) {
  Json given = Json::object();
  for (const Field& option : reading_options()) {
    if (!arguments[option.name].is_null()) {
      given.set(option.name, arguments[option.name]);
    }
  }
  return given;
}

ReadingRules::ReadingRules(const Policy& policy, const Json& arguments)
    : given_(reading_arguments(arguments)) {
  for (const Json& rule : policy["files"].items()) {
    if (rule.has("read")) {
      rules_.emplace_back(Glob::anywhere(rule["match"].text()), rule["read"]);
    }
  }
}

Json ReadingRules::for_file(std::string_view path) const {
  Json options = Json::object();
  for (const auto& [pattern, read] : rules_) {
    if (pattern.matches(without_backup_suffix(path))) {
      options.update(read);
    }
  }
  options.update(given_);
  return options;
}

} // namespace assay
