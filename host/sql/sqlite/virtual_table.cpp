#include "sql/sqlite/virtual_table.hpp"

#include "base/text.hpp"
#include "policy/mask.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>
#include <cmath>

namespace assay::sql {

using tables::ColumnType;

namespace {

Taint::Extent extent_of(const tables::ColumnName& column, const tables::Column* loaded) {
  using enum Taint::Extent;
  if (column.masked) {
    return column.mask.has_tokens ? token : placeholder;
  }
  if (loaded != nullptr && loaded->info().has_masked_keys) {
    return keys;
  }
  return loaded != nullptr && loaded->info().span_count > 0 ? spans : none;
}

} // namespace

struct VirtualTable::Module {
  struct Instance : sqlite3_vtab {
    VirtualTable* table;
  };

  struct Cursor : sqlite3_vtab_cursor {
    const uint32_t* rows; // null for the file's order
    size_t at;
    size_t end;

    size_t row() const { return rows != nullptr ? rows[at] : at; }
  };

  static VirtualTable& table_of(sqlite3_vtab* base) { return *static_cast<Instance*>(base)->table; }
  static Cursor& cursor_of(sqlite3_vtab_cursor* base) { return *static_cast<Cursor*>(base); }

  static int connect(sqlite3* handle, void* state, int /*count*/, const char* const* /*arguments*/,
                     sqlite3_vtab** made, char** /*error*/) {
    auto& table = *static_cast<VirtualTable*>(state);
    return table.connection_->shield([&] {
      if (const int most = sqlite3_limit(handle, SQLITE_LIMIT_COLUMN, -1);
          std::ssize(table.names_) > most) {
        fail("the table has {} columns, and SQL takes at most {}; use a profile or a filter",
             table.names_.size(), most);
      }
      table.connection_->require(sqlite3_declare_vtab(handle, table.declaration().c_str()));
      *made = new Instance{{}, &table};
      const std::unique_ptr<char, void (*)(void*)> label(sqlite3_mprintf("vtab:%p", *made),
                                                         sqlite3_free);
      table.labels_.insert(label.get());
      table.origins_->tables[label.get()] = table.taints_;
    });
  }

  static int disconnect(sqlite3_vtab* base) {
    delete static_cast<Instance*>(base);
    return SQLITE_OK;
  }

  static int filter(sqlite3_vtab_cursor* base, int plan, const char* /*text*/, int count,
                    sqlite3_value** key) {
    VirtualTable& table = table_of(base->pVtab);
    Cursor& cursor = cursor_of(base);
    cursor.rows = nullptr;
    cursor.at = 0;
    cursor.end = table.row_count();
    if (table.plans_[plan].by_rowid) {
      const double rowid = sqlite3_value_double(key[0]);
      const bool exists = rowid >= 1 && rowid <= static_cast<double>(cursor.end);
      cursor.end = exists ? static_cast<size_t>(rowid) : 0;
      cursor.at = exists ? cursor.end - 1 : 0;
      return SQLITE_OK;
    }
    return table.connection_->shield([&] {
      if (const auto rows = table.find_rows(plan, {key, static_cast<size_t>(count)})) {
        cursor.rows = rows->data();
        cursor.end = rows->size();
      }
    });
  }

  static int column(sqlite3_vtab_cursor* base, sqlite3_context* context, int index) {
    const VirtualTable& table = table_of(base->pVtab);
    if (const tables::Column* column = table.columns_[index]) {
      set_result(context, column->at(cursor_of(base).row()), true);
    } else if (table.taints_[index].is_whole()) {
      set_result(context, Value::of(Mask::placeholder), true);
    } else {
      sqlite3_result_error(context, "a column was not loaded; name it in the statement", -1);
    }
    return SQLITE_OK;
  }

  static sqlite3_module make() {
    sqlite3_module module{};
    // Were the two the same, the module's name would be a table too.
    module.xCreate = [](sqlite3* handle, void* state, int count, const char* const* arguments,
                        sqlite3_vtab** made, char** error) {
      return connect(handle, state, count, arguments, made, error);
    };
    module.xConnect = connect;
    module.xDisconnect = module.xDestroy = disconnect;
    module.xBestIndex = [](sqlite3_vtab* base, sqlite3_index_info* request) {
      return table_of(base).connection_->shield([&] { table_of(base).plan(*request); });
    };
    module.xOpen = [](sqlite3_vtab*, sqlite3_vtab_cursor** made) {
      *made = new (std::nothrow) Cursor{};
      return *made != nullptr ? SQLITE_OK : SQLITE_NOMEM;
    };
    module.xClose = [](sqlite3_vtab_cursor* base) {
      delete &cursor_of(base);
      return SQLITE_OK;
    };
    module.xFilter = filter;
    module.xNext = [](sqlite3_vtab_cursor* base) {
      ++cursor_of(base).at;
      return SQLITE_OK;
    };
    module.xEof = [](sqlite3_vtab_cursor* base) {
      return cursor_of(base).at >= cursor_of(base).end ? 1 : 0;
    };
    module.xColumn = column;
    module.xRowid = [](sqlite3_vtab_cursor* base, sqlite3_int64* rowid) {
      *rowid = static_cast<sqlite3_int64>(cursor_of(base).row()) + 1;
      return SQLITE_OK;
    };
    return module;
  }
};

VirtualTable::VirtualTable(const GivenTable& given, bool is_masked) : table_(*given.data) {
  names_.reserve(given.columns.size()); // taints point at them
  for (const tables::ColumnName& column : given.columns) {
    columns_.push_back(table_.column(static_cast<uint32_t>(names_.size())));
    names_.push_back(column.name);
    taints_.push_back(
        {is_masked ? extent_of(column, columns_.back()) : Taint::Extent::none, names_.back()});
  }
}

void VirtualTable::create(Connection& connection, const std::string& name, Origins& origins) {
  static const sqlite3_module module = Module::make();
  connection_ = &connection;
  origins_ = &origins;
  const std::string module_name = fmt::format("{}table_{}", own_prefix, name);
  connection.require(
      sqlite3_create_module(connection.handle(), module_name.c_str(), &module, this));
  connection.run(fmt::format("CREATE VIRTUAL TABLE temp.{} USING {}", quote_name(name),
                             quote_name(module_name)));
}

bool VirtualTable::has_text_affinity(size_t index) const {
  const ColumnType type = columns_[index] != nullptr ? columns_[index]->type() : ColumnType::text;
  return type != ColumnType::boolean && type != ColumnType::integer && type != ColumnType::real;
}

std::string VirtualTable::declaration() const {
  std::vector<std::string> columns;
  for (size_t index = 0; index < names_.size(); ++index) {
    columns.push_back(quote_name(names_[index]) + (has_text_affinity(index) ? " TEXT"
                                                   : columns_[index]->type() == ColumnType::real
                                                       ? " REAL"
                                                       : " INTEGER"));
  }
  return fmt::format("CREATE TABLE x({})", join(columns, ", "));
}

// When a table takes an IN value by value, SQLite compares each with text as text, and would miss
// '00420' IN (SELECT a_number ...), which is true.
bool VirtualTable::may_look_up(sqlite3_index_info& request, int place) const {
  const int index = request.aConstraint[place].iColumn;
  return !has_text_affinity(index) || (sqlite3_vtab_in(&request, place, -1) == 0 &&
                                       !row_tested_.contains(ascii_lower(names_[index])));
}

// SQLite checks every condition again, so the program still shows each column that it compares.
void VirtualTable::plan(sqlite3_index_info& request) {
  is_used_ = true;
  Plan plan;
  double rows = std::max(static_cast<double>(row_count()), 1.0);
  for (int place = 0; place < request.nConstraint && !plan.by_rowid; ++place) {
    const auto& [index, operation, usable, ignored] = request.aConstraint[place];
    if (usable == 0 ||
        (operation != SQLITE_INDEX_CONSTRAINT_EQ && operation != SQLITE_INDEX_CONSTRAINT_IS)) {
      continue;
    }
    if (index < 0 && plan.keys.empty()) {
      plan.by_rowid = true;
      request.aConstraintUsage[place].argvIndex = 1;
      rows = 1;
    } else if (index >= 0 && columns_[index] != nullptr && may_look_up(request, place)) {
      plan.keys.push_back({static_cast<size_t>(index),
                           sqlite3_stricmp(sqlite3_vtab_collation(&request, place), "BINARY") == 0,
                           operation == SQLITE_INDEX_CONSTRAINT_IS});
      request.aConstraintUsage[place].argvIndex = static_cast<int>(plan.keys.size());
      rows = std::max(rows / columns_[index]->entry_count(), 1.0);
    }
  }
  request.estimatedRows = std::llround(rows);
  request.estimatedCost = rows + 1;
  request.idxNum = static_cast<int>(plans_.size());
  plans_.push_back(std::move(plan));
}

std::optional<std::span<const uint32_t>> VirtualTable::find_rows(size_t number, Arguments key) {
  // Long identifiers would share a hash as doubles.
  constexpr size_t longest_number = 18;
  // A join comes here for every row, so these two keep their memory.
  std::vector<RowIndex::Part>& parts = sought_parts_;
  std::vector<Value>& values = sought_values_;
  parts.clear();
  values.clear();
  for (size_t place = 0; place < key.size(); ++place) {
    const Key& part = plans_[number].keys[place];
    const Value value = value_of(key[place]);
    if (value.is_null() && !part.matches_null) {
      return std::span<const uint32_t>();
    }
    const bool is_text = has_text_affinity(part.column);
    // Against text a real may count as its first 15 digits, which no hash of it can foresee.
    if (!is_text || value.kind != Value::Kind::real ||
        (tables::is_whole(value.real) && std::abs(value.real) < 1e15)) {
      parts.push_back(
          {columns_[part.column], part.is_binary, is_text && value.text.size() > longest_number});
      values.push_back(value);
    }
  }
  if (parts.empty()) {
    return std::nullopt;
  }
  return indexes_.try_emplace(parts, *connection_, parts).first->second.find(values);
}

} // namespace assay::sql
