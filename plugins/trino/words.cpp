#include "words.hpp"

#include <algorithm>
#include <set>

namespace assay::trino {
namespace {

bool is_in_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

// Of the word, comment or single character with which `text` starts.
size_t first_size(std::string_view text) {
  const auto through = [&](size_t at, size_t size) {
    return at == text.npos ? text.size() : at + size;
  };
  if (text.starts_with("--")) {
    return through(text.find_first_of("\r\n"), 1);
  }
  if (text.starts_with("/*")) {
    return through(text.find("*/", 2), 2);
  }
  if (text[0] == '\'' || text[0] == '"') {
    // A doubled quote makes two words of one, which changes nothing here.
    return through(text.find(text[0], 1), 1);
  }
  return std::max<size_t>(std::ranges::find_if_not(text, is_in_name) - text.begin(), 1);
}

bool is_blank(std::string_view piece) {
  return piece.starts_with("--") || piece.starts_with("/*") ||
         piece.find_first_not_of(" \t\r\n") == piece.npos;
}

bool is_name(std::string_view word) {
  return !word.empty() && (word[0] == '"' || (is_in_name(word[0]) && word[0] > '9'));
}

} // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lower;
}

Words::Words(std::string_view sql) {
  size_t kept = 0;
  for (size_t at = 0; at < sql.size();) {
    const std::string_view piece = sql.substr(at, first_size(sql.substr(at)));
    at += piece.size();
    if (is_blank(piece)) {
      continue;
    }
    words_.push_back(lower_case(piece));
    if (piece != ";") {
      statement_ = sql.substr(0, at);
      kept = words_.size();
    }
  }
  words_.resize(kept);
}

std::string_view Words::word(size_t index) const {
  return index < words_.size() ? std::string_view(words_[index]) : "";
}

// In Trino's grammar, nothing but a query starts in these ways, and no query holds a write.
std::string_view Words::effect() const {
  if (std::ranges::count(words_, ";") > 0) {
    return "it is more than one statement";
  }
  const std::string_view first = word(0);
  return first == "select" || first == "with" || first == "values" || first == "table" ||
                 first == "("
             ? ""
             : "it is not a query";
}

std::string Words::hidden_read() const {
  for (size_t at = 0; at < words_.size(); ++at) {
    // One such as system.query passes its text on to another database, even to be analysed.
    if (word(at) == "table" && word(at + 1) == "(") {
      return "a table function";
    }
    if (word(at) == "for" && word(at + 2) == "as" && word(at + 3) == "of") {
      return "an older version of a table";
    }
    // The record gives a function's name without its schema, so it could pass for a built-in one.
    if (is_name(word(at)) && word(at + 1) == "." && word(at + 3) == "(") {
      return "the stored function " + std::string(word(at + 2));
    }
  }
  return "";
}

bool Words::only_copies_columns() const {
  const auto count = [&](std::string_view wanted) { return std::ranges::count(words_, wanted); };
  if (word(0) != "select" || count("select") > 1 || count("table") + count("values") > 0) {
    return false;
  }
  // Each item is NAME or *, perhaps after `QUALIFIER.`.
  size_t at = word(1) == "distinct" ? 1 : 0;
  std::set<std::string_view> qualifiers;
  do {
    if (word(at + 2) == ".") {
      qualifiers.insert(word(at + 1));
      at += 2;
    }
    at += 2;
  } while ((is_name(word(at - 1)) || word(at - 1) == "*") && word(at) == ",");
  if (word(at) != "from") {
    return false;
  }
  // After a name, a bracket may give a table's columns new names.
  for (; at < words_.size() && word(at) != "where"; ++at) {
    const bool is_keyword =
        word(at) == "from" || word(at) == "join" || word(at) == "on" || word(at) == "using";
    if (is_name(word(at)) && !is_keyword && word(at + 1) == "(") {
      return false;
    }
    // One that is no table's name is a record's, and what follows is its field.
    if (word(at + 1) != "." && word(at + 1) != "=" && word(at + 1) != ")") {
      qualifiers.erase(word(at));
    }
  }
  return qualifiers.empty();
}

} // namespace assay::trino
