// Leading a table's name to the view or loaded table that stands for it.
#include "base/text.hpp"
#include "sql/sqlite/scope.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

bool starts_a_source(const SqlText& text, size_t at) {
  return text[at - 1].is("from") || text[at - 1].is("join");
}

// A table that goes by another name must still answer to its own, as in `orders.id`.
bool needs_alias(const SqlText& text, TokenRange name) {
  const Token& next = text[name.last];
  const bool is_keyword = next.kind == Token::Kind::word &&
                          sqlite3_keyword_check(next.key.data(), static_cast<int>(next.key.size()));
  if (next.is(".") || next.is("as") || (next.may_be_name() && !is_keyword) ||
      text[name.first - 1].is("in")) {
    return false;
  }
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at].key == text[name.last - 1].key && text[at + 1].is(".") && !text[at - 1].is(".")) {
      return true;
    }
  }
  return false;
}

} // namespace

std::optional<Replacement> Scope::redirected_table(const SqlText& text, size_t at,
                                                   const std::string& home) const {
  const bool is_qualified = text[at + 1].is(".") && text[at + 2].may_be_name();
  const TokenRange range{at, at + (is_qualified ? 3 : 1)};
  const std::string& name = text[range.last - 1].key;
  // A stored view means the tables of its own database.
  const bool is_at_home = !home.empty() && is_ambiguous(name) &&
                          (is_qualified ? text[at].key == "main"
                                        : starts_a_source(text, at) && text.count("with") == 0);
  if (!text[at].may_be_name() || (!is_qualified && !is_at_home)) {
    return std::nullopt;
  }
  const std::string qualifier = is_at_home ? ascii_lower(home) : text[at].key;
  for (auto [found, end] = by_name_.equal_range(name); found != end; ++found) {
    const Entry& entry = entries_[found->second];
    if (ascii_lower(entry.source) != qualifier && (qualifier != "main" || is_ambiguous(name))) {
      continue;
    }
    // In `sales.sales` the second name may be a column's.
    const bool is_column = !starts_a_source(text, at) && !text[range.last].is(".") &&
                           qualifier == name && entry.outline != nullptr &&
                           std::ranges::count(entry.column_names(), name, ascii_lower) > 0;
    if (is_column) {
      return std::nullopt;
    }
    if (entry.outline == nullptr && !entry.relation->is_guarded()) {
      return is_at_home
                 ? std::optional(Replacement{range, entry.database->qualified(*entry.relation)})
                 : std::nullopt;
    }
    const std::string own = temporary_name(entry);
    const bool is_aliased = own != entry.name && needs_alias(text, range);
    return Replacement{range, fmt::format(" temp.{} {}", quote_name(own),
                                          is_aliased ? "AS " + quote_name(entry.name) : "")};
  }
  // SQLite would take the first database's table, past its view. The bare name is barred.
  if (qualifier == "main" && is_ambiguous(name) && !name.starts_with("sqlite_")) {
    return Replacement{range, " temp." + quote_name(name)};
  }
  return std::nullopt;
}

} // namespace assay::sql
