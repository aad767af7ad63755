#include "servers/session.hpp"

#include "base/clock.hpp"
#include "base/text.hpp"
#include "loader/library.hpp"
#include "loader/sinks.hpp"
#include "os/dialer.hpp"

namespace assay::servers {
namespace {

// No packet goes there: the Dialer has connected every socket already.
constexpr std::string_view stand_in_address = "127.0.0.1";
constexpr int64_t login_ms = 15000;
// A server that is silent for this long past its own time limit counts as lost.
constexpr int64_t slack_ms = 3000;

std::string copy(assay_text text) { return std::string(sdk::view(text)); }

template <typename Item> const Item& checked(const Item* item) {
  if (item == nullptr || item->size < sizeof(Item)) {
    throw BrokenBatch("a struct's `size` is not set");
  }
  return *item;
}

std::string replaced(std::string text, std::string_view part, std::string_view with) {
  for (size_t at = 0; !part.empty() && (at = text.find(part, at)) != std::string::npos;
       at += with.size()) {
    text.replace(at, part.size(), with);
  }
  return text;
}

// A server may compute on columns that no plan shows, as in its rules for row security.
std::string without_quoted_values(std::string words, std::string_view sql) {
  const size_t first = words.find_first_of("\"'") + 1;
  const size_t last = words.find_last_of("\"'");
  if (first > 0 && last > first && sql.find(words.substr(first, last - first)) == sql.npos) {
    words.replace(first, last - first, Mask::placeholder);
  }
  return words;
}

int64_t usual_time_limit_ms(const Policy& policy) {
  const int64_t limit = policy["limits.server_timeout_s"].integer() * 1000;
  return policy.audience() == Audience::client
             ? std::min(limit, policy["limits.timeout_ms"].integer())
             : limit;
}

double in_seconds(int64_t milliseconds) { return static_cast<double>(milliseconds) / 1000; }

} // namespace

Session& Session::of(const JobContext& context) {
  // Never destroyed: at exit, its plugin may be gone already.
  static auto* session = new Session(context);
  return *session;
}

Session::Session(const JobContext& context)
    : context_(context), connection_(context.connection()),
      offering_(*find_named(context.catalog().servers(), connection_.scheme)),
      server_(load_table<assay_server>(context.catalog(), offering_, ASSAY_SERVER_ID)),
      abi_{sizeof abi_,
           connection_.port,
           sdk::text(connection_.host),
           sdk::text(stand_in_address),
           sdk::text(connection_.user),
           sdk::text(connection_.password),
           sdk::text(connection_.database),
           sdk::text(connection_.schema),
           sdk::text(connection_.ca_file)},
      input_(Input::from_bytes("", connection_.name)), call_(*this, offering_, input_, no_options_),
      handle_(nullptr, server_.close) {}

bool Session::advance(uint64_t bytes) const {
  return context_.advance(bytes) && monotonic_ms() < deadline_ms_;
}

// Returns the plugin's error, if it reported one.
std::optional<Finding> Session::attempt(int64_t patience_ms,
                                        const std::function<assay_status()>& call) {
  std::destroy_at(&call_.findings());
  std::construct_at(&call_.findings(), max_findings());
  deadline_ms_ = monotonic_ms() + patience_ms;
  has_delivered_ = false;
  try {
    call_.finish(call());
  } catch (const BrokenBatch& broken) {
    throw PluginFailure(
        fmt::format("{}: the {} plugin broke a rule of the SDK ({}); tell its author",
                    connection_.name, offering_.plugin, broken.what()));
  } catch (...) {
    handle_.reset();
    if (monotonic_ms() < deadline_ms_) {
      throw;
    }
    throw Error(Error::Kind::timeout,
                fmt::format("{}: the server at {}:{} did not answer within {} s; check that it is "
                            "running and not overloaded",
                            connection_.name, connection_.host, connection_.port,
                            in_seconds(patience_ms)));
  }
  if (!call_.findings().has_faults()) {
    return std::nullopt;
  }
  Finding finding = call_.findings().located(input_).front();
  if (finding.code != ASSAY_SERVER_STATEMENT && finding.code != ASSAY_SERVER_TIMEOUT) {
    handle_.reset();
  }
  return finding;
}

void Session::fail_to_connect(const Finding& finding) const {
  if (const std::string fault = os::take_dialing_fault(); !fault.empty() && !has_delivered_) {
    fail("{}: cannot reach the server at {}:{} ({}); check that it is running, and the "
         "connection's `url`",
         connection_.name, connection_.host, connection_.port, fault);
  }
  // Only here: in a statement's error, a caller could test guesses at the password.
  const std::string words = replaced(replaced(finding.message, connection_.password, "***"),
                                     stand_in_address, connection_.host);
  if (has_delivered_) {
    fail("{}: the server was lost in the middle of its answer ({}); use no part of that, and try "
         "again",
         connection_.name, words);
  }
  fail("{}: the connection to {}:{} failed ({}); check the server, and the connection's `url`, "
       "`password_env`, `tls` and `ca_file`",
       connection_.name, connection_.host, connection_.port, words);
}

void Session::open() {
  const auto fault = attempt(login_ms, [&] {
    void* handle = nullptr;
    const assay_status status = server_.open(call_.abi(), &abi_, &handle);
    handle_.reset(handle);
    return status;
  });
  if (fault) {
    handle_.reset();
    fail_to_connect(*fault);
  }
}

void Session::ask(const Statement& statement, bool reads_rows,
                  const std::function<assay_status(const assay_statement&)>& call) {
  const int64_t usual_ms = usual_time_limit_ms(context_.policy());
  const int64_t limit_ms =
      statement.time_limit_ms > 0 ? std::min(statement.time_limit_ms, usual_ms) : usual_ms;
  const assay_statement plain{sizeof plain, sdk::text(statement.sql),
                              static_cast<uint64_t>(limit_ms)};
  std::optional<Finding> fault;
  // A server may have closed a connection that lay idle.
  for (bool is_new = false; !is_new;) {
    if (is_new = !handle_; is_new) {
      open();
    }
    fault = attempt(limit_ms + slack_ms, [&] { return call(plain); });
    if (!fault) {
      return;
    }
    if (handle_ || has_delivered_) {
      break;
    }
  }
  if (!handle_) {
    fail_to_connect(*fault);
  }
  if (fault->code == ASSAY_SERVER_TIMEOUT) {
    const bool is_own = limit_ms == context_.policy()["limits.server_timeout_s"].integer() * 1000;
    throw Error(Error::Kind::timeout,
                fmt::format("{}: the statement timed out after {} s, and the server stopped it; "
                            "ask for less, or have the owner raise limits.{}",
                            connection_.name, in_seconds(limit_ms),
                            is_own                ? "server_timeout_s"
                            : limit_ms < usual_ms ? "query_timeout_s"
                                                  : "timeout_ms"));
  }
  if (!reads_rows || fault->member == ASSAY_SERVER_UNFIT_VALUE ||
      context_.mask().for_file(connection_.name).empty()) {
    fail("{}: SQL error: {}", connection_.name, fault->message);
  }
  if (statement.is_open) {
    fail("{}: SQL error: {}", connection_.name,
         without_quoted_values(fault->message, statement.sql));
  }
  fail("{}: the server failed with the error {}, and its words may quote a masked value; check "
       "that the account may read the table, or have the owner run this with --no-mask",
       connection_.name, fault->member);
}

std::vector<sdk::ServerTable> Session::tables() {
  std::vector<sdk::ServerTable> granted;
  Receiver receiver(call_, [&](const assay_server_table* table) {
    has_delivered_ = true;
    if (connection_.grants(sdk::view(checked(table).name))) {
      granted.push_back({copy(table->name), table->flags});
    }
  });
  const auto sink = receiver.sink<assay_server_table_sink>();
  ask({}, false, [&](const assay_statement&) { return server_.tables(handle_.get(), &sink); });
  return granted;
}

void Session::add_column(const assay_server_column* column, Columns& columns) {
  has_delivered_ = true;
  auto* field = const_cast<ArrowSchema*>(checked(column).field);
  ArrowSchema parent{};
  parent.format = "+s";
  parent.n_children = 1;
  parent.children = &field;
  parent.release = [](ArrowSchema*) {};
  columns.push_back({checked_fields(&parent).front(), copy(column->declared_type), column->flags});
}

Session::Columns Session::columns(const std::string& table) {
  Columns all;
  Receiver receiver(call_, [&](const assay_server_column* column) { add_column(column, all); });
  const auto sink = receiver.sink<assay_server_column_sink>();
  ask({}, false, [&](const assay_statement&) {
    return server_.columns(handle_.get(), sdk::text(table), &sink);
  });
  return all;
}

std::vector<sdk::PlanItem> Session::explain(const Statement& statement) {
  std::vector<sdk::PlanItem> plan;
  Receiver receiver(call_, [&](const assay_plan_item* item) {
    has_delivered_ = true;
    plan.push_back({checked(item).kind, copy(item->table), copy(item->column), copy(item->reason)});
  });
  const auto sink = receiver.sink<assay_plan_sink>();
  ask(statement, false,
      [&](const assay_statement& plain) { return server_.explain(handle_.get(), &plain, &sink); });
  return plan;
}

void Session::run(const Statement& statement, Columns& columns,
                  const std::function<void(const TypedBatch&)>& accept) {
  std::vector<sdk::DataType> types;
  columns.clear();
  Receiver of_columns(call_, [&](const assay_server_column* column) {
    add_column(column, columns);
    types.push_back(columns.back().field.type);
  });
  Receiver of_rows(call_, [&](const assay_typed_batch* batch) {
    has_delivered_ = true;
    context_.progress();
    const int64_t start_ms = monotonic_ms();
    accept(checked_batch(batch, types));
    // A slow reader of the rows is not the server's fault.
    deadline_ms_ += monotonic_ms() - start_ms;
  });
  const auto column_sink = of_columns.sink<assay_server_column_sink>();
  auto row_sink = of_rows.sink<assay_typed_batch_sink>();
  row_sink.in_order = 1;
  ask(statement, true, [&](const assay_statement& plain) {
    return server_.run(handle_.get(), &plain, &column_sink, &row_sink);
  });
}

} // namespace assay::servers
