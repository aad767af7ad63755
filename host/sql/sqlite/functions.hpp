// The functions that analysts expect and SQLite lacks.
#pragma once

#include "sql/sqlite/connection.hpp"

#include <optional>

namespace assay::sql {

// median, percentile, standard deviation, variance and REGEXP.
void define_analyst_functions(Connection& connection);

// An argument as text, or nothing for NULL.
std::optional<std::string_view> text_of(sqlite3_value* value);

// Defines an aggregate. Of no rows it is NULL. `State` has add(arguments) and finish(context),
// which may throw.
template <typename State>
void define_aggregate(Connection& connection, const char* name, int arguments) {
  const auto step = [](sqlite3_context* context, int count, sqlite3_value** values) {
    auto& owner = *static_cast<Connection*>(sqlite3_user_data(context));
    auto** state = static_cast<State**>(sqlite3_aggregate_context(context, sizeof(State*)));
    if (state == nullptr) {
      sqlite3_result_error_nomem(context);
    } else if (owner.shield([&] {
                 *state = *state != nullptr ? *state : new State;
                 (*state)->add(std::span(values, static_cast<size_t>(count)));
               }) != SQLITE_OK) {
      sqlite3_result_error_code(context, SQLITE_ERROR);
    }
  };
  const auto finish = [](sqlite3_context* context) {
    auto& owner = *static_cast<Connection*>(sqlite3_user_data(context));
    auto** stored = static_cast<State**>(sqlite3_aggregate_context(context, 0));
    const std::unique_ptr<State> state(stored != nullptr ? *stored : nullptr);
    if (state && owner.shield([&] { state->finish(context); }) != SQLITE_OK) {
      sqlite3_result_error_code(context, SQLITE_ERROR);
    }
  };
  connection.require(sqlite3_create_function(connection.handle(), name, arguments,
                                             SQLITE_UTF8 | SQLITE_DETERMINISTIC, &connection,
                                             nullptr, step, finish));
}

} // namespace assay::sql
