#include "diff/change_list.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace assay {
namespace {

using Words = std::vector<std::string>;

constexpr size_t named_at_most = 5;
constexpr size_t longest_name = 80;

std::string brief(std::string_view name) {
  const std::string_view start = cut_to_bytes(name, longest_name);
  return std::string(start) + (start.size() < name.size() ? "..." : "");
}

// "a, b and c", of which `total` counts those that are not at hand too.
std::string listed(Words words, uint64_t total = 0) {
  total = std::max<uint64_t>(total, words.size());
  words.resize(std::min(words.size(), named_at_most));
  if (total > words.size()) {
    words.push_back(with_commas(total - words.size()) + " more");
  }
  if (words.size() < 2) {
    return join(words, "");
  }
  const std::string last = words.back();
  words.pop_back();
  return join(words, ", ") + " and " + last;
}

std::string named(std::string_view noun, Words names, uint64_t total = 0) {
  for (std::string& name : names) {
    name = name.empty() ? "(root)" : brief(name);
  }
  return fmt::format("{}{} {}", noun, names.size() == 1 ? "" : "s", listed(names, total));
}

// The differences of one table or document.
struct Phrases {
  Words lost;
  Words gained;
  Words others;

  std::string text() const {
    Words parts;
    if (!lost.empty()) {
      parts.push_back("lost " + join(lost, " and "));
    }
    if (!gained.empty()) {
      parts.push_back("gained " + join(gained, " and "));
    }
    parts.insert(parts.end(), others.begin(), others.end());
    return join(parts, "; ");
  }
};

// A database's declared types count only against another database's.
std::pair<std::string, std::string> types_of(const Json& before, const Json& after) {
  const char* key = before.has("declared") && after.has("declared") ? "declared" : "type";
  const auto type_of = [&](const Json& column) {
    return ascii_lower(column[key].text()) +
           (column.has("unit") ? " in " + column["unit"].text() : "");
  };
  return {type_of(before), type_of(after)};
}

struct ColumnChanges {
  ColumnChanges(const Json& old_table, const Json& new_table)
      : growth(std::max(1.0, new_table["rows"].real() / std::max(1.0, old_table["rows"].real()))) {
    const Json& before = old_table["columns"];
    const Json& after = new_table["columns"];
    std::map<std::string_view, const Json*> unpaired;
    for (const Json& column : after.items()) {
      unpaired.emplace(column["name"].text(), &column);
    }
    const Json* last = nullptr;
    for (const Json& column : before.items()) {
      const auto found = unpaired.extract(column["name"].text());
      if (found.empty()) {
        lost.push_back(column["name"].text());
        continue;
      }
      are_moved = are_moved || (last != nullptr && found.mapped() < last);
      last = found.mapped();
      compare(column, *last);
    }
    for (const Json& column : after.items()) {
      if (unpaired.contains(column["name"].text())) {
        added.push_back(column["name"].text());
      }
    }
  }

  void compare(const Json& before, const Json& after) {
    const std::string name = brief(before["name"].text());
    const bool is_masked = before.has("masked") || after.has("masked");
    masks_differ = masks_differ || before["masked"] != after["masked"];
    if (const auto [from, to] = types_of(before, after);
        from != to && (!is_masked || before.has("declared"))) {
      retyped.push(Json::object({{"name", before["name"]}, {"from", from}, {"to", to}}));
      retypings.push_back(fmt::format("{} as {} instead of {}", name, brief(to), brief(from)));
    }
    if (after["nulls"].real() > before["nulls"].real() * growth) {
      emptier.push_back(fmt::format("{} ({} to {})", name, with_commas(before["nulls"].count()),
                                    with_commas(after["nulls"].count())));
    }
  }

  void tell(Phrases& phrases) const {
    if (!lost.empty()) {
      phrases.lost.push_back(named("column", lost));
    }
    if (!added.empty()) {
      phrases.gained.push_back(named("column", added));
    }
    if (!retypings.empty()) {
      phrases.others.push_back("now has " + listed(retypings));
    }
    if (are_moved) {
      phrases.others.emplace_back("has its columns in another order");
    }
  }

  double growth; // of the rows, with which empty cells may grow too
  Words lost;
  Words added;
  Json retyped = Json::array();
  Words retypings;
  Words emptier;
  bool are_moved = false;
  bool masks_differ = false;
};

void tell_matched_rows(const Json& rows, Phrases& phrases) {
  if (rows["removed"].count() > 0) {
    phrases.lost.push_back(counted(rows["removed"].count(), "row"));
  }
  if (rows["added"].count() > 0) {
    phrases.gained.push_back(counted(rows["added"].count(), "row"));
  }
  if (rows["changed"].count() > 0) {
    Words columns;
    for (const auto& [name, count] : rows["changed_columns"].members()) {
      columns.push_back(name);
    }
    phrases.others.push_back(fmt::format(
        "has {} in {}", counted(rows["changed"].count(), "changed row"), named("column", columns)));
  }
  if (rows["reordered"].is_true()) {
    phrases.others.emplace_back("has its rows in another order");
  }
}

std::string lost_rows(uint64_t before, uint64_t after) {
  const auto percent =
      std::lround(100 * static_cast<double>(before - after) / static_cast<double>(before));
  if (after == 0) {
    return fmt::format("all of its rows ({})", with_commas(before));
  }
  return fmt::format("{} of its rows ({} to {})",
                     percent % 100 == 0 ? with_commas(before - after) : fmt::format("{}%", percent),
                     with_commas(before), with_commas(after));
}

// Digests tell only whether the cells of the same columns are the same.
void tell_digested_rows(const Json& before, const Json& after, const ColumnChanges& columns,
                        Phrases& phrases) {
  const uint64_t old_rows = before["rows"].count();
  const uint64_t new_rows = after["rows"].count();
  if (new_rows < old_rows) {
    phrases.lost.push_back(lost_rows(old_rows, new_rows));
  } else if (new_rows > old_rows) {
    phrases.gained.push_back(fmt::format("{} ({} to {})", counted(new_rows - old_rows, "row"),
                                         with_commas(old_rows), with_commas(new_rows)));
  } else if (before["cells"] != after["cells"] && columns.lost.empty() && columns.added.empty()) {
    const bool masks_differ = columns.masks_differ || before["hides_keys"] != after["hides_keys"];
    const char* changed =
        masks_differ ? "has changed cells, or other values are masked now" : "has changed cells";
    phrases.others.emplace_back(
        before["row_set"] == after["row_set"] ? "has its rows in another order" : changed);
  }
  if (!columns.emptier.empty()) {
    phrases.others.push_back("has more empty cells in " + listed(columns.emptier));
  }
}

} // namespace

std::vector<TablePair> pair_tables(const Words& before, const Words& after) {
  if (before.size() == 1 && after.size() == 1) {
    return {{0, 0}};
  }
  std::multimap<std::string_view, size_t> unpaired;
  for (size_t index = 0; index < after.size(); ++index) {
    unpaired.emplace(after[index], index);
  }
  std::vector<TablePair> pairs;
  for (size_t index = 0; index < before.size(); ++index) {
    const auto found = unpaired.extract(before[index]);
    pairs.push_back({index, found.empty() ? std::nullopt : std::optional(found.mapped())});
  }
  for (const auto& [name, index] : unpaired) {
    pairs.push_back({std::nullopt, index});
  }
  return pairs;
}

void ChangeList::note_limits(const Json& outline) {
  for (const std::string& doubt : outline["doubts"].strings()) {
    if (!contains(doubts_, brief(doubt))) {
      doubts_.push_back(brief(doubt));
    }
  }
  has_masked_ = has_masked_ || outline.has("hides_keys") ||
                std::ranges::any_of(outline["columns"].items(),
                                    [](const Json& column) { return column.has("masked"); });
}

void ChangeList::add_table(const Json& before, const Json& after, const Json& rows) {
  ++table_count_;
  const std::string& name = (after.is_null() ? before : after)["name"].text();
  Json entry = Json::object({{"name", name}, {"status", "changed"}});
  Phrases phrases;
  if (before.is_null() || after.is_null()) {
    entry.set("status", before.is_null() ? "added" : "lost");
    phrases.others.emplace_back(before.is_null() ? "is new" : "is gone");
    is_grave_ = is_grave_ || after.is_null();
    ++table_count_; // so that the sentence names it
  } else if (before.has("error") || after.has("error")) {
    entry.set("status", "not_compared");
    phrases.others.push_back(after.has("error") ? "cannot be read: " + after["error"].text()
                                                : "could not be read before, so is not compared");
    is_grave_ = is_grave_ || !before.has("error");
  } else {
    const ColumnChanges columns(before, after);
    columns.tell(phrases);
    if (rows.is_null()) {
      tell_digested_rows(before, after, columns, phrases);
    } else {
      tell_matched_rows(rows, phrases);
    }
    if (const std::string& old_name = before["name"].text();
        old_name != name && !old_name.empty() && !name.empty()) {
      phrases.others.push_back(
          fmt::format("has its table {} renamed to {}", brief(old_name), brief(name)));
    }
    is_grave_ = is_grave_ || !columns.lost.empty() || !columns.retypings.empty();
    for (const Json* outline : {&before, &after, &rows}) {
      note_limits(*outline);
    }
    entry.update(Json::object({{"columns_added", columns.added},
                               {"columns_lost", columns.lost},
                               {"columns_retyped", columns.retyped},
                               {"rows_before", before["rows"]},
                               {"rows_after", after["rows"]},
                               {"rows", rows}}));
  }
  if (std::string text = phrases.text(); !text.empty()) {
    clauses_.push_back({brief(name), std::move(text)});
    tables_.push(std::move(entry));
  }
}

void ChangeList::add_document(const Json& before, const Json& after, const Json& paths) {
  has_masked_ = has_masked_ || before.has("masked") || after.has("masked");
  note_limits(before);
  note_limits(after);
  has_moved_keys_ = before["key_order"] != after["key_order"];
  if (before["values"] == after["values"]) {
    return;
  }
  Phrases phrases;
  const auto tell = [&](const char* kind, const char* lead, Words& words) {
    if (const uint64_t count = paths[kind]["count"].count(); count > 0) {
      words.push_back(lead + named("path", paths[kind]["first"].strings(), count));
    }
  };
  tell("removed", "", phrases.lost);
  tell("added", "", phrases.gained);
  tell("changed", "has changed at ", phrases.others);
  tell("reordered", "has items in another order at ", phrases.others);
  if (paths.is_null()) {
    phrases.others.emplace_back(before["masked"] == after["masked"]
                                    ? "has changed values"
                                    : "has changed values, or other values are masked now");
  }
  clauses_.push_back({"", phrases.text()});
}

bool ChangeList::is_same() const {
  return !has_changes() && !has_masked_ && !is_respelled_ && doubts_.empty();
}

std::string ChangeList::sentence(std::string_view subject, std::string_view same) const {
  const std::string doubts =
      doubts_.empty() ? "" : fmt::format("; some changes may not show ({})", listed(doubts_));
  const char* masked = has_masked_ ? "; masked values were not compared" : "";
  if (has_changes() && table_count_ <= 1) {
    return fmt::format("{} {}{}{}", subject, clauses_.front().text, masked, doubts);
  }
  if (has_changes()) {
    Words parts;
    for (size_t index = 0; index < std::min(clauses_.size(), named_at_most); ++index) {
      const auto& [table, text] = clauses_[index];
      parts.push_back(table.empty() ? "it " + text : fmt::format("table {} {}", table, text));
    }
    if (clauses_.size() > parts.size()) {
      parts.push_back(counted(clauses_.size() - parts.size(), "more table") + " changed");
    }
    return fmt::format("{}: {}{}{}", subject, join(parts, "; "), masked, doubts);
  }
  std::string what = table_count_ > 0 ? "cells" : "values, laid out differently";
  if (is_respelled_) {
    what = "values, with some cells written differently";
  } else if (has_moved_keys_) {
    what += " and with keys in another order";
  }
  if (has_masked_) {
    return fmt::format("{} differs only in masked values or in how it is written{}", subject,
                       doubts);
  }
  if (!doubts_.empty()) {
    return fmt::format("{} differs, but not in the values that were read{}", subject, doubts);
  }
  return fmt::format("{} {} the same {}", subject, same, what);
}

} // namespace assay
