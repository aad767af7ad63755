#include "sql/sqlite/connection.hpp"

#include "base/text.hpp"
#include "sql/sqlite/spills.hpp"

#include <array>
#include <utility>

namespace assay::sql {
namespace {

constexpr int instructions_between_watches = 20000;

std::string_view view_of(const char* text) { return text != nullptr ? text : ""; }

bool is_introspection(const std::string& pragma, bool has_argument) {
  static const std::vector<std::string> about_an_object{
      "foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo",
      "integrity_check",   "quick_check",      "table_info", "table_list", "table_xinfo"};
  // With an argument, these would change something.
  static const std::vector<std::string> facts{
      "application_id", "auto_vacuum",    "collation_list", "compile_options", "data_version",
      "database_list",  "encoding",       "foreign_keys",   "freelist_count",  "function_list",
      "journal_mode",   "module_list",    "page_count",     "page_size",       "pragma_list",
      "query_only",     "schema_version", "user_version"};
  return contains(about_an_object, pragma) || (!has_argument && contains(facts, pragma));
}

} // namespace

Value value_of(sqlite3_value* value) {
  const auto with_bytes = [value](Value::Kind kind, const void* bytes) {
    const auto size = static_cast<size_t>(sqlite3_value_bytes(value));
    return Value{.kind = kind, .text = {size > 0 ? static_cast<const char*>(bytes) : "", size}};
  };
  switch (sqlite3_value_type(value)) {
  case SQLITE_INTEGER:
    return Value::of(static_cast<int64_t>(sqlite3_value_int64(value)));
  case SQLITE_FLOAT:
    return Value::of(sqlite3_value_double(value));
  case SQLITE_TEXT:
    return with_bytes(Value::Kind::text, sqlite3_value_text(value));
  case SQLITE_BLOB:
    return with_bytes(Value::Kind::blob, sqlite3_value_blob(value));
  default:
    return {};
  }
}

void set_result(sqlite3_context* context, const Value& value, bool lasting) {
  const sqlite3_destructor_type keeping = lasting ? SQLITE_STATIC : SQLITE_TRANSIENT;
  switch (value.kind) {
  case Value::Kind::null:
    return sqlite3_result_null(context);
  case Value::Kind::integer:
    return sqlite3_result_int64(context, value.integer);
  case Value::Kind::real:
  case Value::Kind::decimal:
    return sqlite3_result_double(context, value.real);
  case Value::Kind::text:
    return sqlite3_result_text64(context, value.text.data(), value.text.size(), keeping,
                                 SQLITE_UTF8);
  case Value::Kind::blob:
    return sqlite3_result_blob64(context, value.text.data(), value.text.size(), keeping);
  }
}

void refuse_statement(std::string_view reason) { refuse("Refused: {}", reason); }

bool Statement::step() {
  const int status = sqlite3_step(handle());
  if (status != SQLITE_ROW) {
    connection_->require(status == SQLITE_DONE ? SQLITE_OK : status);
  }
  return status == SQLITE_ROW;
}

std::string Statement::text(int column) const {
  return std::string(view_of(reinterpret_cast<const char*>(sqlite3_column_text(handle(), column))));
}

Connection::Connection(const std::string& uri, std::string name) : name_(std::move(name)) {
  sqlite3* opened = nullptr;
  const std::string spilling = with_spills_in_memory(uri);
  const int status = sqlite3_open_v2(
      spilling.c_str(), &opened,
      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOFOLLOW | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  require(status);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_MAINDBNAME, name_.c_str());
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  // Others, such as sqlite_dbpage, read past the masks or outside the database.
  std::array<const char*, 15> modules{"dbstat",    "fts3",      "fts3tokenize", "fts4",
                                      "fts4aux",   "fts5",      "fts5vocab",    "geopoly",
                                      "json_each", "json_tree", "jsonb_each",   "jsonb_tree",
                                      "rtree",     "rtree_i32", nullptr};
  require(sqlite3_drop_modules(opened, modules.data()));
  sqlite3_set_authorizer(
      opened,
      [](void* self, int action, const char* first, const char* second, const char* schema,
         const char* view) {
        auto& connection = *static_cast<Connection*>(self);
        const int verdict =
            connection.shield([&] { connection.authorize(action, first, second, schema, view); });
        return verdict == SQLITE_OK ? SQLITE_OK : SQLITE_DENY;
      },
      this);
}

void Connection::require(int status) {
  if (const std::exception_ptr thrown = std::exchange(thrown_, nullptr)) {
    std::rethrow_exception(thrown);
  }
  if (status == SQLITE_NOMEM) {
    throw std::bad_alloc();
  }
  if (status == SQLITE_FULL) {
    fail("a sort or a temporary result takes more than 2 GB; filter or aggregate sooner");
  }
  if (status != SQLITE_OK) {
    throw SqliteError(status, sqlite3_errmsg(handle()));
  }
}

Statement Connection::prepare(std::string_view sql, std::string_view* rest) {
  sqlite3_stmt* prepared = nullptr;
  const char* tail = nullptr;
  const int status =
      sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &prepared, &tail);
  Statement statement(*this, prepared);
  require(status);
  if (rest != nullptr) {
    *rest = sql.substr(static_cast<size_t>(tail - sql.data()));
  }
  return statement;
}

void Connection::run(std::string_view sql) {
  for (Statement statement = prepare(sql); statement.step();) {
  }
}

void Connection::drop_module(const char* name) {
  require(sqlite3_create_module(handle(), name, nullptr, nullptr));
}

void Connection::lock(std::function<void(const Read&)> check_read) {
  run("PRAGMA query_only = 1");
  sqlite3_limit(handle(), SQLITE_LIMIT_ATTACHED, 0);
  check_read_ = std::move(check_read);
  trusted_ = false;
}

void Connection::trusting(const std::function<void()>& body) {
  const bool before = std::exchange(trusted_, true);
  const int status = shield(body);
  trusted_ = before;
  require(status);
}

void Connection::change(std::string_view sql) {
  trusting([&] {
    run("PRAGMA query_only = 0");
    run(sql);
    run("PRAGMA query_only = 1");
  });
}

void Connection::authorize(int action, const char* first, const char* second, const char* schema,
                           const char* view) const {
  if (trusted_) {
    return;
  }
  switch (action) {
  case SQLITE_SELECT:
  case SQLITE_RECURSIVE:
    return;
  case SQLITE_READ:
    if (check_read_) {
      check_read_({view_of(schema), view_of(first), view_of(second), view != nullptr});
    }
    return;
  case SQLITE_FUNCTION:
    if (contains({"load_extension", "fts3_tokenizer"}, ascii_lower(view_of(second)))) {
      refuse_statement(fmt::format("the function {} is not allowed", second));
    }
    return;
  case SQLITE_PRAGMA:
    if (!is_introspection(ascii_lower(view_of(first)), second != nullptr)) {
      refuse_statement("only a PRAGMA that describes the database is allowed, such as table_info");
    }
    if (check_read_) {
      check_read_({view_of(schema), "pragma_" + ascii_lower(view_of(first)), "", false});
    }
    return;
  default:
    refuse_statement(only_reading);
  }
}

void Connection::define(const std::string& name, int arguments, int flags, Function function) {
  definitions_.push_back(std::make_unique<Definition>(Definition{this, std::move(function)}));
  const auto call = [](sqlite3_context* context, int count, sqlite3_value** values) {
    const auto& defined = *static_cast<Definition*>(sqlite3_user_data(context));
    defined.connection->shield(context, [&] {
      defined.function(context, {values, static_cast<size_t>(count)});
    });
  };
  require(sqlite3_create_function(handle(), name.c_str(), arguments, SQLITE_UTF8 | flags,
                                  definitions_.back().get(), call, nullptr, nullptr));
}

void Connection::watch(std::function<void()> watcher) {
  watcher_ = std::move(watcher);
  sqlite3_progress_handler(
      handle(), instructions_between_watches,
      [](void* self) {
        auto& connection = *static_cast<Connection*>(self);
        return connection.shield(connection.watcher_);
      },
      this);
}

} // namespace assay::sql
