#include "sql/type_watch.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "sql/dialect_traps.hpp"
#include "sql/operands.hpp"
#include "tables/dates.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

// Whether the token is the first argument of a function, which reads any form.
bool is_argument(const SqlText& text, size_t index) {
  return text[index - 1].is("(") && text[index - 2].is_identifier() && !text[index - 2].is("in");
}

Json warning(std::string_view code, const std::string& message, std::string_view help) {
  return Json::object({{"code", code}, {"message", message}, {"help", help}, {"count", 1}});
}

} // namespace

TypeWatch::TypeWatch(const SqlText& text) : text_(text) {
  for (size_t index = 0; index < text.size(); ++index) {
    const Token& token = text[index];
    const bool is_literal = token.kind == Token::Kind::string && !is_argument(text, index);
    if (const auto date = is_literal ? tables::WrittenDate::read(token.value) : std::nullopt;
        date && date->has_time()) {
      forms_.insert(date->time_form().pattern());
    } else if (token.is("current_timestamp") || (token.is("datetime") && text[index + 1].is("(") &&
                                                 is_comparison(text[index - 1]))) {
      forms_.insert(tables::TimeForm().pattern());
    }
  }
}

std::vector<TokenRange> TypeWatch::uses_of(const std::string& name) const {
  const std::string key = ascii_lower(name);
  std::vector<TokenRange> uses;
  for (size_t at = 0; at < text_.size(); ++at) {
    if (text_[at].is_identifier() && text_[at].key == key && !is_any(text_[at + 1], {"(", "."})) {
      uses.push_back(operand_around(text_, at));
    }
  }
  return uses;
}

Json TypeWatch::on_dates(const Json& column) {
  const std::string& name = column["name"].text();
  const std::string& form = column["time_form"].text();
  const std::vector<TokenRange> uses = uses_of(name);
  // The name may then stand for anything.
  const bool is_alias = std::ranges::any_of(uses, [&](TokenRange use) {
    const Token& before = text_[use.first - 1];
    return (before.is("as") && text_[use.first - 3].key != text_[use.first].key) ||
           is_any(before, {")", "end"});
  });
  bool is_compared = false;
  bool meets_day = false;
  bool is_taken_apart = false;
  for (const TokenRange& use : uses) {
    if (text_[use.first].is("replace")) {
      continue;
    }
    if (!is_alias && is_calculated_with(text_, use)) {
      mistakes_[ascii_lower(name)] =
          fmt::format("`{}` holds dates, and SQL would calculate with their years alone; {}", name,
                      date_arithmetic_advice);
    }
    is_compared = is_compared || text_[use.first - 2].is("using");
    is_taken_apart =
        is_taken_apart ||
        (is_argument(text_, use.first) && is_any(text_[use.first - 2], {"date", "time"})) ||
        (text_[use.first - 1].is(",") && text_[use.first - 4].is("strftime"));
    for (const Counterpart& other : comparands(text_, use)) {
      const Day day = day_in(text_, other);
      if (!is_alias && day == Day::miswritten) {
        mistakes_[ascii_lower(name)] =
            fmt::format("`{}` holds dates as ISO text, however the file writes them; {}", name,
                        date_literal_advice);
      }
      is_compared = true;
      meets_day = meets_day || (day == Day::iso && !other.starts_a_range);
    }
  }
  if (is_taken_apart && form.find_first_of("123456789") != std::string::npos) {
    return warning(
        "table.time-zones",
        "date, time and strftime give days and hours in UTC, not at the times' own offset",
        "for those as written, pass substr(x, 1, 19)");
  }
  if (form.empty() || !is_compared) {
    return {};
  }
  forms_.insert(form);
  if (meets_day) {
    return warning("table.time-form",
                   "times are compared with a date alone, which comes before every time of its day",
                   "compare date(x) with it");
  }
  return forms_.size() == 1
             ? Json()
             : warning("table.time-form",
                       "times written as " + form +
                           " compare as text, and the statement also has times written otherwise",
                       "write them alike, or compare julianday(x) with julianday(y)");
}

Json TypeWatch::on_booleans() const {
  const bool is_quoted = std::ranges::any_of(text_.tokens(), [](const Token& token) {
    return token.kind == Token::Kind::string && (token.key == "true" || token.key == "false");
  });
  return is_quoted ? warning("table.quoted-boolean",
                             "true and false were read as 1 and 0, which equal no text",
                             "write true or false without quotes")
                   : Json();
}

// A comparison converts text to a number, and these three do not.
Json TypeWatch::on_twins(const Json& column) {
  const std::string& type = column["type"].text();
  if (text_.count("union") + text_.count("except") + text_.count("intersect") == 0 ||
      !contains({"text", "integer", "real"}, type) || column["masked"].is_true()) {
    return {};
  }
  const auto first = is_text_.try_emplace(ascii_lower(column["name"].text()), type == "text").first;
  return first->second == (type == "text")
             ? Json()
             : warning("table.mixed-types",
                       "the column holds text in one table and numbers in another, and UNION, "
                       "EXCEPT and INTERSECT take '7' and 7 for two values",
                       "name it in the text_columns option, or CAST both alike");
}

void TypeWatch::watch(const Json& columns, Json& receipt) {
  for (const Json& column : columns.items()) {
    const std::string& type = column["type"].text();
    if (!type.starts_with("date")) {
      undated_.insert(ascii_lower(column["name"].text()));
    }
    Json found = type.starts_with("date") ? on_dates(column)
                 : type == "boolean"      ? on_booleans()
                                          : on_twins(column);
    if (!found.is_null()) {
      receipt.slot("warnings").push(std::move(found)).set("column", column["name"]);
    }
  }
}

void TypeWatch::require_no_mistake() const {
  for (const auto& [name, mistake] : mistakes_) {
    // Another table's column may be meant.
    if (!undated_.contains(name)) {
      fail("{}", mistake);
    }
  }
}

} // namespace assay::sql
