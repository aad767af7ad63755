#include "csv/options.hpp"

#include "csv/tokenizer.hpp"

#include <assay/values/ascii.hpp>

#include <array>

namespace assay::csv {
namespace {

using Name = std::pair<std::string_view, char>;
constexpr std::array delimiter_names{Name{"comma", ','}, Name{"semicolon", ';'},
                                     Name{"tab", '\t'},  Name{"\\t", '\t'},
                                     Name{"pipe", '|'},  Name{"none", no_delimiter}};

bool is_one_mark(std::string_view value) {
  return value.size() == 1 && static_cast<unsigned char>(value[0]) < 0x80 && value[0] != '\0' &&
         !is_line_end(value[0]);
}

char parse_delimiter(std::string_view value) {
  for (const auto& [name, delimiter] : delimiter_names) {
    if (value == name) {
      return delimiter;
    }
  }
  if (!is_one_mark(value)) {
    throw std::invalid_argument("the delimiter option must be one ASCII character, tab or none");
  }
  return value[0];
}

char parse_quote(std::string_view value) {
  if (value.empty() || value == "none") {
    return no_quote;
  }
  if (!is_one_mark(value) || trimmed(value).empty()) {
    throw std::invalid_argument("the quote option must be one ASCII character, or none");
  }
  return value[0];
}

} // namespace

Options::Options(const sdk::Call& call)
    : grid::Options(grid::Options::of(call)), whole_rows(call.flag_setting("read.whole_rows")) {
  if (const auto value = call.setting("read.delimiter")) {
    delimiter = parse_delimiter(*value);
  }
  if (const auto value = call.setting("read.quote")) {
    quote = parse_quote(*value);
  }
  if (delimiter == quote.value_or('"')) {
    throw std::invalid_argument("the delimiter and the quote must differ");
  }
  if (const auto extension = call.setting("input.extension"); extension == ".tsv") {
    usual_delimiter = '\t';
  } else if (extension == ".psv") {
    usual_delimiter = '|';
  }
}

std::string_view delimiter_name(char delimiter) {
  for (const auto& [name, named] : delimiter_names) {
    if (named == delimiter) {
      return name;
    }
  }
  return {};
}

} // namespace assay::csv
