#include "sql/sqlite/letter_case.hpp"

#include "base/text.hpp"
#include "sql/sqlite/functions.hpp"

#include <utf8proc.h>

#include <array>
#include <cstdlib>

namespace assay::sql {
namespace {

// One character for each, so that `_` in a pattern still stands for one.
template <utf8proc_int32_t (*Convert)(utf8proc_int32_t)> std::string cased(std::string_view text) {
  if (is_ascii(text) || !is_utf8(text)) {
    const bool raises = Convert('a') == 'A';
    std::string bytes(text);
    for (char& byte : bytes) {
      const bool changes = raises ? byte >= 'a' && byte <= 'z' : byte >= 'A' && byte <= 'Z';
      byte = static_cast<char>(byte ^ (changes ? 'a' - 'A' : 0));
    }
    return bytes;
  }
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map_custom(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped, {},
      [](utf8proc_int32_t point, void*) { return Convert(point); }, nullptr);
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, std::free);
  if (size < 0) {
    throw std::bad_alloc();
  }
  return {reinterpret_cast<const char*>(mapped), static_cast<size_t>(size)};
}

template <utf8proc_int32_t (*Convert)(utf8proc_int32_t)>
void change_case(sqlite3_context* context, Arguments arguments) {
  if (const auto text = text_of(arguments[0])) {
    const std::string changed = cased<Convert>(*text);
    set_result(context, Value::of(changed));
  }
}

// By way of the capital, as both Greek sigmas have the same.
utf8proc_int32_t without_case(utf8proc_int32_t point) {
  return utf8proc_tolower(utf8proc_toupper(point));
}

// Pattern, text, and perhaps the escape character.
void like(sqlite3_context* context, Arguments arguments) {
  std::array<std::string, 3> texts;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const auto text = text_of(arguments[index]);
    if (!text) {
      return;
    }
    texts.at(index) = cased<without_case>(*text);
  }
  const auto& [pattern, text, escape] = texts;
  utf8proc_int32_t mark = 0;
  if (arguments.size() == 3 &&
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(escape.c_str()), -1, &mark) !=
          std::ssize(escape)) {
    fail("ESCAPE takes a single character");
  }
  sqlite3_result_int(context, sqlite3_strlike(pattern.c_str(), text.c_str(), mark) == 0 ? 1 : 0);
}

bool has_case_past_ascii(std::string text) {
  std::erase_if(text, [](char byte) { return (byte & 0x80) == 0; });
  return cased<utf8proc_toupper>(text) != cased<utf8proc_tolower>(text);
}

// SQLite's own LIKE is faster, and can use an index.
bool has_only_plain_patterns(const SqlText& text) {
  for (size_t at = 0; at < text.size(); ++at) {
    const Token& pattern = text[at + 1];
    if (text[at].is("like") && (pattern.kind != Token::Kind::string ||
                                has_case_past_ascii(pattern.value) || text[at + 2].is("|"))) {
      return false;
    }
  }
  return true;
}

bool is_built_with(OpenDatabases& databases, const char* function) {
  for (const Database& database : databases.all()) {
    for (Statement row = databases.connection().prepare(
             fmt::format("SELECT sql FROM {}.sqlite_master WHERE type IN ('table', 'index')",
                         quote_name(database.name())));
         row.step();) {
      if (SqlText(row.text(0)).count(function) > 0) {
        return true;
      }
    }
  }
  return false;
}

} // namespace

void extend_letter_case(OpenDatabases& databases, const SqlText& statement) {
  const auto replace = [&](const char* name, int arguments, const Connection::Function& function) {
    if (statement.count(name) > 0 && !is_built_with(databases, name)) {
      databases.connection().define(name, arguments, SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                    function);
    }
  };
  replace("upper", 1, change_case<utf8proc_toupper>);
  replace("lower", 1, change_case<utf8proc_tolower>);
  if (!has_only_plain_patterns(statement)) {
    replace("like", 2, like);
    replace("like", 3, like);
  }
}

} // namespace assay::sql
