#include "sql/sqlite/masked_views.hpp"

#include "base/text.hpp"
#include "sql/sqlite/contents.hpp"
#include "sql/sqlite/functions.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

using Extent = Taint::Extent;

std::string view_definition(const std::string& name, const std::string& select) {
  return fmt::format("CREATE TEMP VIEW {} AS {}", quote_name(name), select);
}

// A copy of the rows, on which SQLite can still build an index for a join.
std::string copied(const std::string& select) {
  return fmt::format("WITH {0}rows AS MATERIALIZED ({1}) SELECT * FROM {0}rows", own_prefix,
                     select);
}

bool is_token(const Value& value) {
  constexpr std::string_view start = Pseudonymizer::token_prefix;
  constexpr size_t digits = 32;
  return value.text.size() == start.size() + digits && value.text.starts_with(start) &&
         value.text.find_first_not_of("0123456789abcdef", start.size()) == std::string_view::npos;
}

class JsonPicker {
public:
  void pick(std::string_view function, sqlite3_context* context, Arguments arguments,
            const Mask& mask, std::string_view field) {
    for (size_t place = 1; place < arguments.size(); ++place) {
      refuse_masked_path(value_of(arguments[place]).text, mask);
    }
    sqlite3_value* result = builtins_.call(function, arguments);
    if (const std::string_view part = value_of(result).text;
        is_token(Value::of(part)) || part.find("\"tok_") != std::string_view::npos ||
        part == Mask::placeholder || part.find("\"***") != std::string_view::npos) {
      refuse_statement(fmt::format("that part of `{}` holds a key that is masked as personal data; "
                                   "pick the other keys one by one",
                                   field));
    }
    sqlite3_result_value(context, result);
  }

private:
  // Below a placeholder there is nothing, and NULL would be a wrong answer.
  void refuse_masked_path(std::string_view path, const Mask& mask) {
    if (path.empty() || open_paths_.contains(path)) {
      return;
    }
    for (const std::string& step : split(path, '.')) {
      if (const std::string key = step.substr(0, step.find('[')); mask.hides(key)) {
        refuse_statement(mask.explain(key));
      }
    }
    open_paths_.emplace(path);
  }

  Builtins builtins_;
  std::set<std::string, std::less<>> open_paths_;
};

} // namespace

// Each column has a function of its own, by which a program shows where it is used. None is
// declared deterministic, so SQLite never works out a condition on it beforehand.
std::string MaskedViews::stand_in(const Database& database, const Relation& relation,
                                  const StoredColumn& column, bool is_traced) {
  const std::string function = fmt::format(
      "{}{}", column.plan.is_whole() ? own_prefix : spans_function_prefix, ++functions_);
  if (is_traced && (column.plan.is_whole() || column.found != Extent::none)) {
    origins_.functions[function] = {column.masked, column.name};
  }
  if (column.masked == Extent::placeholder && masking_ != Masking::for_counting) {
    connection_.define(function, 0, SQLITE_DIRECTONLY, [](sqlite3_context* context, Arguments) {
      set_result(context, Value::of(Mask::placeholder), true);
    });
    return function + "()";
  }
  ValueHider& hider = hiders_.emplace_back(database.mask(), column.plan);
  connection_.define(
      function, 2, SQLITE_DIRECTONLY, [&hider](sqlite3_context* context, Arguments arguments) {
        const Value value = value_of(arguments[0]);
        // A view's masked column may come from a table's.
        set_result(context, is_token(value) ? value : hider.hide(value, value_of(arguments[1])));
      });
  const std::optional<uint32_t>& label = column.plan.label_column;
  const char* collation = "BINARY";
  if (!column.plan.is_whole()) {
    sqlite3_table_column_metadata(connection_.handle(), database.name().c_str(),
                                  relation.name.c_str(), column.name.c_str(), nullptr, &collation,
                                  nullptr, nullptr, nullptr);
  }
  return fmt::format("{}({}, {}){}", function, quote_name(column.name),
                     label ? quote_name(relation.columns.at(*label).name) : "NULL",
                     collation == nullptr || sqlite3_stricmp(collation, "BINARY") == 0
                         ? ""
                         : " COLLATE " + quote_name(collation));
}

std::string MaskedViews::select_list(const Database& database, const Relation& relation) {
  std::vector<std::string> items;
  for (const StoredColumn& column : relation.columns) {
    items.push_back(
        (column.masked == Extent::none ? "" : stand_in(database, relation, column, true) + " AS ") +
        quote_name(column.name));
  }
  return join(items, ", ");
}

void MaskedViews::add_table(const Database& database, int schema_number, const Relation& table,
                            const std::string& name, const std::vector<std::string>& rowid_names) {
  std::string terms = select_list(database, table);
  for (const std::string& rowid : rowid_names) {
    if (table.has_rowid() && !table.is_stored_in_masked_order && table.column(rowid) == nullptr) {
      terms += fmt::format(", {0} AS {0}", rowid);
    }
  }
  std::string select = fmt::format("SELECT {} FROM {}", terms, database.qualified(table));
  if (table.is_stored_in_masked_order) {
    std::vector<std::string> order{"NULL"};
    for (const StoredColumn& column : table.columns) {
      if (column.masked != Extent::placeholder) {
        order.push_back(fmt::format("{0} COLLATE BINARY, typeof({0})",
                                    column.masked == Extent::none
                                        ? quote_name(column.name)
                                        : stand_in(database, table, column, false)));
      }
    }
    select = copied(fmt::format("{} NOT INDEXED ORDER BY {} LIMIT -1", select, join(order, ", ")));
  }
  connection_.run(view_definition(name, select));
  shadowed_.push_back({&table, schema_number, name, select, table.is_stored_in_masked_order});
}

void MaskedViews::add_view(const Database& database, const Relation& view, const std::string& body,
                           const std::string& name) {
  const std::string inner = quote_name(fmt::format("{}view_{}", own_prefix, name));
  connection_.run(fmt::format("CREATE TEMP VIEW {} {}", inner, body));
  connection_.run(
      view_definition(name, fmt::format("SELECT {} FROM {}", select_list(database, view), inner)));
}

bool MaskedViews::avoid_revealing_indexes(const Program& program, const SqlText& statement) {
  // Without its indexes a table can only be scanned, which is fine if that happens once.
  const bool scans_once = statement.count("select") == 1 && statement.count("join") == 0 &&
                          std::ranges::count_if(program, [](const Instruction& step) {
                            return step.opens_stored_rows() || step.opcode == "VOpen";
                          }) == 1;
  bool changed = false;
  for (Shadowed& view : shadowed_) {
    const auto reveals = [&](const Instruction& step) {
      return step.opens_stored_rows() && step.p3 == view.schema_number &&
             std::ranges::count(view.table->revealing_indexes, step.p2) > 0;
    };
    if (view.avoids_indexes || std::ranges::none_of(program, reveals)) {
      continue;
    }
    const std::string select = view.select + " NOT INDEXED";
    connection_.change("DROP VIEW temp." + quote_name(view.name));
    connection_.change(view_definition(view.name, scans_once ? select : copied(select)));
    changed = view.avoids_indexes = true;
  }
  return changed;
}

void MaskedViews::guard_json() {
  Taint found;
  const auto note = [&](const Taint& taint) {
    found = taint.extent == Extent::keys ? taint : found;
  };
  for (const auto& [name, taint] : origins_.functions) {
    note(taint);
  }
  for (const auto& [name, taints] : origins_.tables) {
    std::ranges::for_each(taints, note);
  }
  if (!found || masking_ == Masking::for_tracing) {
    return;
  }
  origins_.json_is_guarded = true;
  const auto picker = std::make_shared<JsonPicker>();
  for (const std::string_view function : {"json_extract", "->", "->>"}) {
    connection_.define(std::string(function), function.starts_with('-') ? 2 : -1,
                       SQLITE_DETERMINISTIC, [=, this](sqlite3_context* context, auto arguments) {
                         picker->pick(function, context, arguments, mask_, found.field);
                       });
  }
}

} // namespace assay::sql
