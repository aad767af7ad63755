// The C++ wrapper around server.h. A plugin that uses it links Assay::server.
#pragma once

#include <assay/server.h>
#include <assay/typed_source.hpp>

namespace assay::sdk {

// Thrown by any function of a server, it becomes the error finding.
class ServerError : public std::runtime_error {
public:
  // `code` is one of ASSAY_SERVER_*, and `name` the server's own name for the error.
  ServerError(const char* code, const std::string& message, std::string name = {})
      : std::runtime_error(message), code_(code), name_(std::move(name)) {}

  Finding finding() const { return {.code = code_, .message = what(), .member = name_}; }

private:
  const char* code_;
  std::string name_;
};

struct ServerTable {
  std::string name;
  uint32_t flags = 0;
};

struct ServerColumn {
  Field field;
  std::string declared_type{};
  uint32_t flags = 0;
};

struct PlanItem {
  uint32_t kind = ASSAY_PLAN_HIDES;
  std::string table{};
  std::string column{};
  std::string reason{};
};

// Makes typed batches of a result whose values arrive as text, row by row.
class ResultWriter {
public:
  ResultWriter(const assay_server_column_sink& columns, const assay_typed_batch_sink& rows)
      : column_sink_(columns), row_sink_(rows) {}

  // Once, before any row.
  void begin(std::vector<ServerColumn> columns);

  // The row's next value, spelled as follows. Throws ServerError for any other spelling.
  //   boolean          t, f, true, false
  //   number           digits, with no more decimals than its scale; a real also as 1e5, NaN,
  //                    Infinity and -Infinity
  //   date             2026-03-02, with any count of digits for the year, and then perhaps " BC";
  //                    infinity and -infinity become the last and first value of the type
  //   time, duration   [-]H:MM:SS[.fff], with any count of hours
  //   timestamp        a date and a time, joined by T or a space, and then perhaps Z or +HH[:MM]
  //   others           their bytes
  void add(std::string_view value);
  void add_null();
  void end_row();

  // The wrapper calls it once `run` has returned.
  void flush();

private:
  const assay_server_column_sink& column_sink_;
  const assay_typed_batch_sink& row_sink_;
  std::vector<ServerColumn> columns_;
  std::vector<ColumnData> batch_;
  size_t next_column_ = 0;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  uint64_t rows_sent_ = 0;
};

namespace detail {

void yield_columns(std::span<const ServerColumn> columns, const assay_server_column_sink& sink);

template <typename Body> assay_status serve(const Call& call, Body&& body) {
  return guarded(call.abi(), [&] {
    try {
      body();
    } catch (const ServerError& error) {
      call.error(error.finding());
    }
  });
}

template <typename Server> struct OpenServer {
  OpenServer(const assay_call* abi, const assay_connection& connection)
      : call(abi), server(call, connection) {}

  template <typename Body> static assay_status use(void* handle, Body&& body) {
    auto& self = *static_cast<OpenServer*>(handle);
    return serve(self.call, [&] { body(self.server); });
  }

  Call call;
  Server server;
};

} // namespace detail

// `Server` has the functions below. When Interrupted passes through one, from `Call::heartbeat` or
// the ResultWriter, it must stop the statement on the server.
//   Server(const Call&, const assay_connection&);
//   std::vector<ServerTable> tables();
//   std::vector<ServerColumn> columns(std::string_view table);
//   std::vector<PlanItem> explain(const assay_statement&);
//   void run(const assay_statement&, ResultWriter&);
template <typename Server> Offer server(std::string_view scheme) {
  using Open = detail::OpenServer<Server>;
  static constexpr assay_server table{
      sizeof table,
      [](const assay_call* call, const assay_connection* connection, void** handle) {
        return detail::serve(Call(call), [&] { *handle = new Open(call, *connection); });
      },
      [](void* handle, const assay_server_table_sink* sink) {
        return Open::use(handle, [&](Server& self) {
          for (const ServerTable& found : self.tables()) {
            const assay_server_table plain{sizeof plain, found.flags, text(found.name)};
            proceed_if_ok(sink->accept(sink->state, &plain));
          }
        });
      },
      [](void* handle, assay_text name, const assay_server_column_sink* sink) {
        return Open::use(
            handle, [&](Server& self) { detail::yield_columns(self.columns(view(name)), *sink); });
      },
      [](void* handle, const assay_statement* statement, const assay_plan_sink* sink) {
        return Open::use(handle, [&](Server& self) {
          for (const PlanItem& item : self.explain(*statement)) {
            const assay_plan_item plain{sizeof plain, item.kind, text(item.table),
                                        text(item.column), text(item.reason)};
            proceed_if_ok(sink->accept(sink->state, &plain));
          }
        });
      },
      [](void* handle, const assay_statement* statement, const assay_server_column_sink* columns,
         const assay_typed_batch_sink* rows) {
        return Open::use(handle, [&](Server& self) {
          ResultWriter result(*columns, *rows);
          self.run(*statement, result);
          result.flush();
        });
      },
      [](void* handle) { delete static_cast<Open*>(handle); }};
  return {ASSAY_SERVER_ID, scheme, &table};
}

} // namespace assay::sdk
