#include "connection.hpp"

#include "common/quoted_sql.hpp"

#include <fmt/format.h>

#include <poll.h>
#include <unistd.h>

#include <utility>

namespace assay::postgresql {
namespace {

using namespace std::chrono_literals;

constexpr auto time_to_connect = 15s;
// How long past its own time limit a silent server is waited for.
constexpr auto time_to_report = 5s;
constexpr int poll_ms = 50;
constexpr int oldest_version = 120000;
constexpr int first_to_watch_clients = 140000;

// Where libpq is given no file, it reads one in the home folder. Nothing can exist below a device.
constexpr const char* no_file = "/dev/null/none";

// Whatever the account's defaults are, values are spelled as sdk::ResultWriter reads them.
constexpr std::string_view fixed_settings =
    "SET LOCAL TimeZone = UTC; SET LOCAL DateStyle = ISO, YMD; SET LOCAL IntervalStyle = iso_8601;"
    "SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;"
    "SET LOCAL standard_conforming_strings = on; SET LOCAL transform_null_equals = off;";

// libpq takes from these whatever it is not told, and some that it cannot be told.
void forget_libpq_variables() {
  std::vector<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (const std::string_view text = *entry; text.starts_with("PG")) {
      names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) {
    unsetenv(name.c_str());
  }
}

std::string_view field_of(const PGresult* result, int code) {
  const char* value = PQresultErrorField(result, code);
  return value != nullptr ? value : "";
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

// libpq would send only what comes before a NUL.
std::string terminated(std::string_view sql) {
  if (sql.find('\0') != sql.npos) {
    throw sdk::ServerError(ASSAY_SERVER_STATEMENT, "the statement holds a NUL character");
  }
  return std::string(sql);
}

void keep_tree(void* trees, const PGresult* notice) {
  if (field_of(notice, PG_DIAG_SOURCE_FUNCTION) == "elog_node_display") {
    static_cast<std::vector<std::string>*>(trees)->emplace_back(
        field_of(notice, PG_DIAG_MESSAGE_DETAIL));
  }
}

} // namespace

Connection::Connection(const sdk::Call& call, const assay_connection& settings)
    : call_(call), schema_(sdk::view(settings.schema)) {
  const auto copy = [](assay_text text) { return std::string(sdk::view(text)); };
  const bool has_tls = settings.ca_file.size > 0;
  parameters_ = {{"host", copy(settings.host)},
                 {"hostaddr", copy(settings.address)},
                 {"port", std::to_string(settings.port)},
                 {"dbname", copy(settings.database)},
                 {"user", copy(settings.user)},
                 {"password", copy(settings.password)},
                 {"sslmode", has_tls ? "verify-full" : "disable"},
                 {"sslrootcert", has_tls ? copy(settings.ca_file) : no_file},
                 {"sslcert", no_file},
                 {"sslkey", no_file},
                 {"sslcrl", no_file},
                 {"passfile", no_file},
                 {"gssencmode", "disable"},
                 {"client_encoding", "UTF8"},
                 {"application_name", "assay"},
                 {"keepalives_idle", "30"},
                 {"keepalives_interval", "10"},
                 {"keepalives_count", "3"}};
  forget_libpq_variables();
  connect();
}

void Connection::connect() {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : parameters_) {
    keys.push_back(key);
    values.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  link_.reset(PQconnectStartParams(keys.data(), values.data(), 0));
  if (!link_) {
    throw std::bad_alloc();
  }
  PQsetNoticeReceiver(link_.get(), keep_tree, &trees_);
  for (auto step = PGRES_POLLING_WRITING; step != PGRES_POLLING_OK;
       step = PQconnectPoll(link_.get())) {
    if (PQstatus(link_.get()) == CONNECTION_BAD) {
      const std::string reason = first_line(PQerrorMessage(link_.get()));
      // Before this, libpq repeats the address, which the host knows better.
      constexpr std::string_view lead = " failed: ";
      const size_t at = reason.find(lead);
      throw sdk::ServerError(ASSAY_SERVER_CONNECTION,
                             at == reason.npos ? reason : reason.substr(at + lead.size()));
    }
    await(step == PGRES_POLLING_READING ? POLLIN : POLLOUT, time_to_connect);
  }
  if (PQserverVersion(link_.get()) < oldest_version) {
    throw sdk::ServerError(ASSAY_SERVER_CONNECTION, "Assay needs PostgreSQL 12 or later");
  }
  PQsetnonblocking(link_.get(), 1);
}

// A server that closed an idle connection first said why, so the end shows in the second read.
bool Connection::is_alive() {
  return link_ && PQconsumeInput(link_.get()) == 1 && PQconsumeInput(link_.get()) == 1;
}

// Closing rolls back, and keeps a late cancellation from hitting the next statement.
void Connection::abandon() {
  if (PQtransactionStatus(link_.get()) == PQTRANS_ACTIVE) {
    const std::unique_ptr<PGcancel, Releaser<PQfreeCancel>> request(PQgetCancel(link_.get()));
    std::array<char, 256> reason{};
    PQcancel(request.get(), reason.data(), reason.size());
  }
  link_.reset();
}

void Connection::read_only(uint64_t time_limit_ms, const std::function<void()>& body) {
  try {
    if (!is_alive()) {
      connect();
    }
    time_limit_ = std::chrono::milliseconds(std::min<uint64_t>(time_limit_ms, INT32_MAX));
    search_path_ = schema_;
    execute(fmt::format("BEGIN READ ONLY; SET LOCAL statement_timeout = {};"
                        "SET LOCAL search_path = {}; {}{}",
                        time_limit_.count(), quoted_name(schema_), fixed_settings,
                        PQserverVersion(link_.get()) >= first_to_watch_clients
                            ? "SET LOCAL client_connection_check_interval = 1000"
                            : ""));
    body();
  } catch (...) {
    if (PQtransactionStatus(link_.get()) == PQTRANS_INERROR) {
      execute("ROLLBACK");
    } else {
      abandon();
    }
    throw;
  }
  execute("ROLLBACK");
}

void Connection::search_in(const std::string& schema) {
  if (std::exchange(search_path_, schema) != schema) {
    execute("SET LOCAL search_path = " + quoted_name(schema));
  }
}

Rows Connection::look_up(const char* sql, const std::vector<std::string>& parameters) {
  // An operator in the users' schema could stand in for one of the system's.
  search_in("pg_catalog");
  std::vector<const char*> values;
  for (const std::string& parameter : parameters) {
    values.push_back(parameter.c_str());
  }
  send(PQsendQueryParams(link_.get(), sql, static_cast<int>(values.size()), nullptr, values.data(),
                         nullptr, nullptr, 0));
  const Result result = last_result();
  Rows rows(PQntuples(result.get()));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      rows[row].emplace_back(PQgetvalue(result.get(), row, column));
    }
  }
  return rows;
}

void Connection::prepare(std::string_view sql) {
  send(PQsendPrepare(link_.get(), "", terminated(sql).c_str(), 0, nullptr));
  last_result();
}

Result Connection::describe(std::string_view sql) {
  search_in(schema_);
  prepare(sql);
  send(PQsendDescribePrepared(link_.get(), ""));
  return last_result();
}

std::string Connection::analysed_tree(std::string_view sql) {
  search_in(schema_);
  execute("SET LOCAL debug_print_parse = off; SET LOCAL debug_pretty_print = off;"
          "SET LOCAL client_min_messages = log; SET LOCAL debug_print_rewritten = on");
  trees_.clear();
  prepare(sql);
  std::string tree = trees_.size() == 1 ? std::move(trees_[0]) : "";
  execute("SET LOCAL debug_print_rewritten = off");
  return tree;
}

void Connection::stream(std::string_view sql,
                        const std::function<void(const PGresult*)>& on_result) {
  search_in(schema_);
  // Unlike a cursor, this leaves the server free to work in parallel. It takes just one statement.
  send(PQsendQueryParams(link_.get(), terminated(sql).c_str(), 0, nullptr, nullptr, nullptr,
                         nullptr, 0));
  PQsetSingleRowMode(link_.get());
  Result result = next_result();
  for (; PQresultStatus(result.get()) == PGRES_SINGLE_TUPLE; result = next_result()) {
    on_result(result.get());
  }
  if (PQresultStatus(result.get()) != PGRES_TUPLES_OK) {
    throw sdk::ServerError(ASSAY_SERVER_STATEMENT, "the statement is not a query");
  }
  on_result(result.get());
  last_result();
}

void Connection::execute(const std::string& script) {
  send(PQsendQuery(link_.get(), script.c_str()));
  last_result();
}

void Connection::send(int was_queued) {
  sent_at_ = Clock::now();
  for (int unsent = 0; was_queued == 1 && (unsent = PQflush(link_.get())) >= 0;) {
    if (unsent == 0) {
      return;
    }
    await(POLLIN | POLLOUT, time_to_connect);
    was_queued = PQconsumeInput(link_.get());
  }
  fail_as_lost();
}

// Null after the last. An error is thrown once the server is ready again.
Result Connection::next_result() {
  for (Result error;;) {
    while (PQisBusy(link_.get()) == 1) {
      await(POLLIN, time_limit_ > 0ms ? time_limit_ + time_to_report : Clock::duration::max());
      if (PQconsumeInput(link_.get()) == 0) {
        error ? fail(error.get()) : fail_as_lost();
      }
    }
    Result result(PQgetResult(link_.get()));
    if (error) {
      if (!result) {
        fail(error.get());
      }
    } else if (result && PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
      error = std::move(result);
    } else {
      return result;
    }
  }
}

Result Connection::last_result() {
  Result last;
  while (Result result = next_result()) {
    last = std::move(result);
  }
  return last;
}

void Connection::await(short events, Clock::duration patience) {
  const Clock::time_point start = Clock::now();
  pollfd watched{PQsocket(link_.get()), events, 0};
  for (call_.heartbeat(); poll(&watched, 1, poll_ms) <= 0; call_.heartbeat()) {
    if (Clock::now() - start > patience) {
      throw sdk::ServerError(ASSAY_SERVER_CONNECTION,
                             fmt::format("the server sent nothing for {} seconds", patience / 1s));
    }
  }
}

void Connection::fail(const PGresult* result) const {
  const std::string state(field_of(result, PG_DIAG_SQLSTATE));
  std::string message(field_of(result, PG_DIAG_MESSAGE_PRIMARY));
  if (state.empty()) {
    fail_as_lost();
  }
  if (field_of(result, PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR") {
    throw sdk::ServerError(ASSAY_SERVER_CONNECTION, message, state);
  }
  constexpr std::string_view query_canceled = "57014";
  constexpr std::string_view syntax_error = "42601";
  constexpr std::string_view undefined_column = "42703";
  if (state == query_canceled && time_limit_ > 0ms && Clock::now() - sent_at_ >= time_limit_) {
    throw sdk::ServerError(ASSAY_SERVER_TIMEOUT, message, state);
  }
  if (state == syntax_error && field_of(result, PG_DIAG_SOURCE_FUNCTION) == "exec_parse_message") {
    throw SeveralStatements(ASSAY_SERVER_STATEMENT, message, state);
  }
  if (const std::string_view at = field_of(result, PG_DIAG_STATEMENT_POSITION); !at.empty()) {
    message += fmt::format(" (at character {})", at);
  }
  // The hint for a misspelt column would name those of any table.
  if (const std::string_view hint = field_of(result, PG_DIAG_MESSAGE_HINT);
      !hint.empty() && state != undefined_column) {
    message += fmt::format(". {}", hint);
  }
  throw sdk::ServerError(ASSAY_SERVER_STATEMENT, message, state);
}

void Connection::fail_as_lost() const {
  throw sdk::ServerError(ASSAY_SERVER_CONNECTION,
                         "the connection was lost: " + first_line(PQerrorMessage(link_.get())));
}

} // namespace assay::postgresql
