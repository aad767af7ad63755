#include "policy/reading.hpp"

#include "policy/gate.hpp"
#include "policy/trusted_reading.hpp"

#include <variant>

namespace assay {
namespace {

struct Option {
  std::variant<std::optional<std::string> ReadingOptions::*,
               std::optional<uint64_t> ReadingOptions::*>
      member;
  Field field;
};

const std::vector<Option>& options() {
  using Options = ReadingOptions;
  static const std::vector<Option> all{
      {&Options::as, {.name = "as", .description = "Its format, e.g. csv"}},
      {&Options::encoding, {.name = "encoding", .description = "If not UTF-8, e.g. windows-1252"}},
      {&Options::delimiter, {.name = "delimiter", .description = "One character, or tab"}},
      {&Options::quote, {.name = "quote", .description = "One character"}},
      {&Options::header_row,
       {.name = "header_row",
        .type = Field::Type::integer,
        .description = "From 1; 0 for none",
        .minimum = 0}},
      {&Options::data_row,
       {.name = "data_row",
        .type = Field::Type::integer,
        .description = "First row of data",
        .minimum = 1}},
      {&Options::range, {.name = "range", .description = "e.g. A5:F15"}},
      {&Options::comment, {.name = "comment", .description = "Skip lines that start so"}},
      {&Options::totals, {.name = "totals", .description = "keep or skip totals rows"}},
      {&Options::decimal_mark, {.name = "decimal_mark", .choices = {".", ","}}},
      {&Options::date_order, {.name = "date_order", .choices = {"dmy", "mdy", "ymd"}}},
      {&Options::text_columns, {.name = "text_columns", .description = "a,b to keep as written"}},
      {&Options::null_values, {.name = "null_values", .description = "a,b to read as NULL"}},
  };
  return all;
}

// Calls visit(name, member) for each option.
template <typename Visit> void for_each_option(Visit&& visit) {
  for (const Option& option : options()) {
    std::visit([&](auto member) { visit(option.field.name, member); }, option.member);
  }
}

void assign(std::optional<std::string>& option, const Json& value) { option = value.text(); }
void assign(std::optional<uint64_t>& option, const Json& value) { option = value.count(); }

bool has_options(const Json& rule) { return rule.has("read") || rule.has("format"); }

ReadingOptions options_of(const Json& rule) {
  ReadingOptions options = ReadingOptions::from(rule["read"]);
  if (rule.has("format")) {
    options.as = rule["format"].text();
  }
  return options;
}

} // namespace

ReadingOptions ReadingOptions::from(const Json& arguments) {
  ReadingOptions given;
  for_each_option([&](const std::string& name, auto member) {
    if (!arguments[name].is_null()) {
      assign(given.*member, arguments[name]);
    }
  });
  return given;
}

Json ReadingOptions::to_json() const {
  Json given = Json::object();
  for_each_option([&](const std::string& name, auto member) {
    if (const auto& option = this->*member) {
      given.set(name, *option);
    }
  });
  if (as_written) {
    given.set("as_written", true);
  }
  if (with_views) {
    given.set("with_views", true);
  }
  return given;
}

void ReadingOptions::update(const ReadingOptions& later) {
  for_each_option([&](const std::string&, auto member) {
    if (later.*member) {
      this->*member = later.*member;
    }
  });
  as_written = as_written || later.as_written;
  with_views = with_views || later.with_views;
}

const std::vector<Field>& reading_options() {
  static const std::vector<Field> fields = [] {
    std::vector<Field> all;
    for (const Option& option : options()) {
      all.push_back(option.field);
    }
    return all;
  }();
  return fields;
}

Json reading_arguments(const Json& arguments) { return ReadingOptions::from(arguments).to_json(); }

ReadingRules::ReadingRules(const Policy& policy, const Json& arguments)
    : packing_(policy.packing()), given_(ReadingOptions::from(arguments)) {
  for (const Json& rule : policy["files"].items()) {
    if (has_options(rule)) {
      rules_.emplace_back(Glob::anywhere(rule["match"].text()), options_of(rule));
    }
  }
}

ReadingOptions ReadingRules::options_for(std::string_view path) const {
  ReadingOptions options;
  for (const auto& [pattern, read] : rules_) {
    if (packing_.matches(pattern, without_backup_suffix(path))) {
      options.update(read);
    }
  }
  options.update(given_);
  return options;
}

ReadingOptions trusted_reading(const Policy& policy, std::string_view path) {
  ReadingOptions options;
  for (const Json& rule : policy["files"].items()) {
    if (has_options(rule) && !rule.has("under_mask_lock") &&
        policy.packing().matches(Glob::anywhere(rule["match"].text()),
                                 without_backup_suffix(path))) {
      options.update(options_of(rule));
    }
  }
  return options;
}

} // namespace assay
