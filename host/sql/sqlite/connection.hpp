// One SQLite connection that can only read. It lasts for one call.
#pragma once

#include "base/error.hpp"
#include "tables/value.hpp"

#include <sqlite3.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace assay::sql {

using tables::Value;
using Arguments = std::span<sqlite3_value*>;

// The value lasts as long as SQLite keeps `value`.
Value value_of(sqlite3_value* value);
// SQLite copies the bytes unless they are `lasting`.
void set_result(sqlite3_context* context, const Value& value, bool lasting = false);

// SQLite's own account of a failure.
class SqliteError : public Error {
public:
  SqliteError(int status, const std::string& message)
      : Error(Kind::failed, message), status_(status) {}
  int status() const { return status_; }

private:
  int status_;
};

// Every refusal of a statement starts with the same word, which clients look for.
[[noreturn]] void refuse_statement(std::string_view reason);
constexpr std::string_view only_reading =
    "only reading is allowed: one SELECT, WITH, VALUES, EXPLAIN or introspection PRAGMA";

class Connection;

class Statement {
public:
  // Whether there is a row. Throws Error.
  bool step();
  int width() const { return sqlite3_column_count(handle()); }
  Value operator[](int column) const { return value_of(sqlite3_column_value(handle(), column)); }
  // NULL is empty.
  std::string text(int column) const;
  int64_t integer(int column) const { return sqlite3_column_int64(handle(), column); }

  // Null if the text held no statement.
  sqlite3_stmt* handle() const { return handle_.get(); }

private:
  friend class Connection;
  Statement(Connection& connection, sqlite3_stmt* handle)
      : connection_(&connection), handle_(handle, sqlite3_finalize) {}

  Connection* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

class Connection {
public:
  using Function = std::function<void(sqlite3_context*, Arguments)>;

  // A column that a statement reads. `column` is empty if it only counts rows. A pragma counts as
  // a read of its table function, such as pragma_table_info, with no column.
  struct Read {
    std::string_view schema;
    std::string_view table;
    std::string_view column;
    bool is_in_view;
  };

  // `uri` is opened read-only as the schema `name`, which "main" also means. Of the modules for
  // virtual tables that this SQLite has, only known ones stay.
  explicit Connection(const std::string& uri = ":memory:", std::string name = "main");
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { handle_.reset(); }

  sqlite3* handle() const { return handle_.get(); }
  // The first statement of `sql`; `rest` gets what follows. Throws Error.
  Statement prepare(std::string_view sql, std::string_view* rest = nullptr);
  void run(std::string_view sql);

  void drop_module(const char* name);
  // From here on: query_only, no further files, and an authorizer that allows only reading.
  // `check_read` may throw to forbid a read.
  void lock(std::function<void(const Read&)> check_read = {});
  // Runs statements of Assay's own, which the authorizer lets pass.
  void trusting(const std::function<void()>& body);
  // As `trusting`, for a statement that changes temporary objects.
  void change(std::string_view sql);

  // `function` may throw. It gets any number of arguments if `arguments` is -1.
  void define(const std::string& name, int arguments, int flags, Function function);
  // Called now and then while a statement runs. It throws to stop that.
  void watch(std::function<void()> watcher);

  // Runs `body` inside a callback from SQLite, and returns a status for it. The statement that
  // then fails throws what `body` threw.
  template <typename Body> int shield(Body&& body) noexcept {
    try {
      body();
      return SQLITE_OK;
    } catch (...) {
      thrown_ = thrown_ ? thrown_ : std::current_exception();
      return SQLITE_ERROR;
    }
  }
  // The same inside a function.
  template <typename Body> void shield(sqlite3_context* context, Body&& body) noexcept {
    if (shield(body) != SQLITE_OK) {
      sqlite3_result_error_code(context, SQLITE_ERROR);
    }
  }
  void require(int status);

private:
  struct Definition {
    Connection* connection;
    Function function;
  };

  void authorize(int action, const char* first, const char* second, const char* schema,
                 const char* view) const;

  std::string name_;
  std::vector<std::unique_ptr<Definition>> definitions_;
  std::function<void()> watcher_;
  std::function<void(const Read&)> check_read_;
  bool trusted_ = true;
  std::exception_ptr thrown_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

} // namespace assay::sql
