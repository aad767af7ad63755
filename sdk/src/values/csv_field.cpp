#include <assay/values/csv_field.hpp>

#include <algorithm>

namespace assay::values {
namespace {

bool needs_quotes(std::string_view text) {
  const auto is_special = [](char byte) {
    return byte == ',' || byte == ';' || byte == '"' || byte == '\t' || byte == '\r' ||
           byte == '\n';
  };
  return text.empty() || text.front() == ' ' || text.back() == ' ' ||
         std::ranges::any_of(text, is_special);
}

} // namespace

bool looks_like_formula(std::string_view text) {
  if (text.empty() || text[0] > '@') {
    return false;
  }
  const std::string_view start =
      text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const bool is_signed = start.starts_with('+') || start.starts_with('-');
  return text.starts_with('\t') || text.starts_with('\r') || start.starts_with('=') ||
         start.starts_with('@') ||
         (is_signed && start.find_first_not_of("0123456789.", 1) != std::string_view::npos);
}

void append_csv_field(std::string& line, std::string_view text, bool guards) {
  if (!guards && !needs_quotes(text)) {
    line += text;
    return;
  }
  line += guards ? "\"'" : "\"";
  for (const char letter : text) {
    line.append(letter == '"' ? 2 : 1, letter);
  }
  line += '"';
}

} // namespace assay::values
