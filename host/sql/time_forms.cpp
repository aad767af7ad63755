#include "sql/time_forms.hpp"

#include "base/text.hpp"
#include "tables/dates.hpp"

namespace assay::sql {
namespace {

bool is_comparison(const Token& token) {
  return token.is("between") || token.is("in") ||
         (token.kind == Token::Kind::symbol && token.key.find_first_of("<>=!") == 0);
}

// Whether the token is the first argument of a function, which reads any form.
bool is_argument(const SqlText& text, size_t index) {
  return text[index - 1].is("(") && text[index - 2].is_identifier() && !text[index - 2].is("in");
}

} // namespace

TimeFormWatch::TimeFormWatch(const SqlText& text) : text_(text) {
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

bool TimeFormWatch::compares(std::string_view column) const {
  const std::string key = ascii_lower(column);
  for (size_t index = 0; index < text_.size(); ++index) {
    if (!text_[index].is_identifier() || text_[index].key != key) {
      continue;
    }
    size_t first = index;
    while (text_[first - 1].is(".")) {
      first -= 2;
    }
    if (is_comparison(text_[first - 1]) ||
        is_comparison(text_[index + (text_[index + 1].is("not") ? 2 : 1)]) ||
        (text_[index - 1].is("(") && text_[index - 2].is("using"))) {
      return true;
    }
  }
  return false;
}

void TimeFormWatch::warn(const Json& columns, Json& receipt) {
  for (const Json& column : columns.items()) {
    const std::string& form = column["time_form"].text();
    if (form.empty() || !compares(column["name"].text())) {
      continue;
    }
    forms_.insert(form);
    if (forms_.size() > 1) {
      receipt.slot("warnings")
          .push(Json::object(
              {{"code", "table.time-form"},
               {"message",
                "times written as " + form +
                    " compare as text, and the statement also has times written otherwise"},
               {"help", "write them alike, or compare julianday(x) with julianday(y)"},
               {"count", 1},
               {"column", column["name"]}}));
    }
  }
}

} // namespace assay::sql
