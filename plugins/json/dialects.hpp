// JSONC, which is JSON with comments and trailing commas, and JSON5.
#pragma once

#include "json/parser.hpp"

#include <assay/reader.hpp>

namespace assay::json {

// Moves `at` past a comment that starts there, or to its first byte that is not UTF-8. False if
// none starts there, or it is never closed.
inline bool pass_comment(const char*& at, const char* end, bool takes_hash = false) {
  const std::string_view rest(at, end);
  const bool is_block = rest.starts_with("/*");
  if (!is_block && !rest.starts_with("//") && !(takes_hash && rest.starts_with('#'))) {
    return false;
  }
  const size_t close = is_block ? rest.find("*/", 2) : rest.find_first_of("\r\n");
  if (is_block && close == std::string_view::npos) {
    return false;
  }
  const std::string_view text = rest.substr(0, is_block ? close + 2 : close);
  at += std::min(text.size(), common::find_bad_utf8(text));
  return true;
}

// Makes a listener one for JSONC.
template <typename Hearer> struct WithComments : Hearer {
  using Hearer::Hearer;
  bool skip_comment(const char*& at, const char* end) { return pass_comment(at, end); }
  void trailing_comma(const char* /*at*/) {}
};

// For a failed parse of the whole input as JSONC.
void report_in_jsonc(const sdk::Call& call, Stop stop);

void validate_jsonc(const sdk::Call& call);
void read_jsonc(const sdk::Call& call, sdk::EventWriter& events);
void validate_json5(const sdk::Call& call);
void read_json5(const sdk::Call& call, sdk::EventWriter& events);

} // namespace assay::json
