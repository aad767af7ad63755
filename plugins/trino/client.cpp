#include "client.hpp"

#include "words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace assay::trino {
namespace {

using namespace std::chrono_literals;

// The pause doubles each time, which comes to 6.35 seconds.
constexpr auto first_pause = 50ms;
constexpr int most_retries = 7;
constexpr auto longest_retry_after = 30s;
// To stop a query and to roll back must together fit the 3 seconds that the host waits.
constexpr auto time_to_tidy = 1400ms;
constexpr uint64_t catalogue_time_limit_ms = 60'000;
constexpr long too_many_requests = 429;

[[noreturn]] void fail_to_connect(const std::string& reason, std::string name = {}) {
  throw sdk::ServerError(ASSAY_SERVER_CONNECTION, reason, std::move(name));
}

// The body is left out: a proxy may repeat the request's password in it.
[[noreturn]] void fail_with_status(long status) {
  const char* meaning = "the server failed";
  if (status == 401 || status == 403) {
    meaning = "the server refused the account";
  } else if (status == 404 || status == 410) {
    meaning = "the server is not Trino's coordinator, or has forgotten the query";
  } else if (status == too_many_requests) {
    meaning = "the server is too busy";
  } else if (status / 100 == 3) {
    meaning = "the server redirects, and Assay does not follow";
  }
  fail_to_connect(fmt::format("{}: HTTP {}", meaning, status));
}

[[noreturn]] void fail_with_error(Element error, unsigned lines_added) {
  static const std::set<std::string_view> lost_node{
      "NO_NODES_AVAILABLE",   "PAGE_TRANSPORT_ERROR", "PAGE_TRANSPORT_TIMEOUT",
      "REMOTE_HOST_GONE",     "REMOTE_TASK_ERROR",    "REMOTE_TASK_MISMATCH",
      "SERVER_SHUTTING_DOWN", "SERVER_STARTING_UP",   "TOO_MANY_REQUESTS_FAILED"};
  const std::string name(std::string_view{error["errorName"]});
  if (lost_node.contains(name)) {
    fail_to_connect("a node of the cluster is lost or not ready: " + name, name);
  }
  std::string_view words;
  std::string message(error["message"].get(words) == simdjson::SUCCESS ? words : name);
  if (uint64_t line = 0; error["errorLocation"]["lineNumber"].get(line) == simdjson::SUCCESS) {
    const std::string lead = fmt::format("line {}:", line);
    if (line > lines_added && message.starts_with(lead)) {
      message.replace(0, lead.size(), fmt::format("line {}:", line - lines_added));
    }
  }
  throw sdk::ServerError(
      name == "EXCEEDED_TIME_LIMIT" ? ASSAY_SERVER_TIMEOUT : ASSAY_SERVER_STATEMENT, message, name);
}

std::optional<Element> member(Element object, std::string_view name) {
  Element found;
  return object[name].get(found) == simdjson::SUCCESS && !found.is_null() ? std::optional(found)
                                                                          : std::nullopt;
}

// What the pages of one query have told so far.
class Pages {
public:
  explicit Pages(const Query& query) : query_(query) {}

  const std::string& id() const { return id_; }

  void add(Element page) {
    const std::string_view id = page["id"];
    if (!id_.empty() && id != id_) {
      fail_to_connect("the server sent a page of another query");
    }
    id_ = id;
    if (const auto error = member(page, "error")) {
      fail_with_error(*error, query_.lines_added);
    }
    if (const auto columns = member(page, "columns");
        columns && !std::exchange(has_columns_, true) && query_.on_columns) {
      query_.on_columns(*columns);
    }
    const auto data = member(page, "data");
    if (!has_columns_ && (data || (query_.on_row && !member(page, "nextUri")))) {
      fail_to_connect("the server sent a result without its columns");
    }
    if (data && query_.on_row) {
      for (const Element row : Array(*data)) {
        query_.on_row(row);
      }
    }
  }

private:
  const Query& query_;
  std::string id_;
  bool has_columns_ = false;
};

} // namespace

Client::Client(const sdk::Call& call, const assay_connection& settings)
    : call_(call), catalog_(lower_case(sdk::view(settings.database))),
      schema_(lower_case(sdk::view(settings.schema))),
      session_headers_{fmt::format("X-Trino-User: {}", sdk::view(settings.user)),
                       "X-Trino-Catalog: " + catalog_, "X-Trino-Schema: " + schema_,
                       "X-Trino-Source: assay", "X-Trino-Time-Zone: UTC", "X-Trino-Language: en-US",
                       // Without it, times are rounded to milliseconds.
                       "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME"},
      http_(settings, [this] { keep_waiting(); }) {}

void Client::keep_waiting() const {
  if (!tidy_until_) {
    call_.heartbeat();
  } else if (Clock::now() > *tidy_until_) {
    fail_to_connect("the server is slow");
  }
}

// If this fails, the server in time drops a query or transaction that nobody asks after.
void Client::tidy_up(const std::function<void()>& step) {
  const auto outer = std::exchange(tidy_until_, tidy_until_.value_or(Clock::now() + time_to_tidy));
  try {
    step();
  } catch (const std::exception&) {
    // The caller's own result or error says more.
  }
  tidy_until_ = outer;
}

Request Client::request_for(std::string method, std::string path) const {
  return {std::move(method), std::move(path), session_headers_};
}

// To repeat a request is safe: a query starts only when its first link is followed, and a link
// gives the same page until the next one is.
std::string Client::send(const Request& request) {
  for (int retries = 0;; ++retries) {
    Response response = http_.send(request);
    if (response.status == 200 || (response.status == 204 && request.method == "DELETE")) {
      return std::move(response.body);
    }
    const bool is_busy =
        response.status == too_many_requests || (response.status >= 502 && response.status <= 504);
    const bool is_cut = response.is_fault_passing && request.method != "POST";
    if (!(is_busy || is_cut) || retries == most_retries ||
        response.retry_after > longest_retry_after) {
      response.fault.empty() ? fail_with_status(response.status) : fail_to_connect(response.fault);
    }
    http_.pause(
        std::max<std::chrono::milliseconds>(response.retry_after, first_pause * (1 << retries)));
  }
}

void Client::read_json(const Request& request, const std::function<void(Element)>& reader) {
  try {
    reader(parser_.parse(send(request)));
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) {
      throw std::bad_alloc();
    }
    fail_to_connect("the server's answer is not in Trino's protocol");
  }
}

std::string Client::execute(const Query& query) {
  Request request = request_for("POST", "/v1/statement");
  request.body = query.sql;
  request.headers.emplace_back("Content-Type: text/plain; charset=utf-8");
  // NONE says that this client can keep a transaction.
  request.headers.push_back("X-Trino-Transaction-Id: " +
                            (transaction_.empty() ? "NONE" : transaction_));
  if (query.time_limit_ms > 0) {
    request.headers.push_back(
        fmt::format("X-Trino-Session: query_max_run_time={}ms", query.time_limit_ms));
  }
  Pages pages(query);
  std::optional<Http::Location> next;
  const auto read_page = [&](Element page) {
    const auto link = member(page, "nextUri");
    next = link ? std::optional(http_.locate(std::string(std::string_view{*link}))) : std::nullopt;
    if (std::string begun = http_.header("X-Trino-Started-Transaction-Id"); !begun.empty()) {
      transaction_ = std::move(begun);
    }
    if (next && !next->is_on_server) {
      fail_to_connect("the server links to its next page at another address; behind a proxy, "
                      "Trino needs http-server.process-forwarded=true");
    }
    pages.add(page);
  };
  try {
    for (read_json(request, read_page); next;) {
      read_json(request_for("GET", next->path), read_page);
    }
  } catch (...) {
    if (next) {
      tidy_up([&] { send(request_for("DELETE", next->path)); });
    }
    throw;
  }
  return pages.id();
}

Rows Client::look_up(const std::string& sql) {
  Rows rows;
  execute({.sql = sql, .time_limit_ms = catalogue_time_limit_ms, .on_row = [&](Array row) {
             rows.emplace_back();
             for (const Element value : row) {
               rows.back().emplace_back(value.is_null() ? "" : std::string_view{value});
             }
           }});
  return rows;
}

void Client::read_only(const std::function<void()>& body) {
  const auto roll_back = [&] {
    if (!transaction_.empty()) {
      tidy_up([&] { execute({"ROLLBACK"}); });
    }
    transaction_.clear();
  };
  try {
    execute({"START TRANSACTION READ ONLY"});
    if (transaction_.empty()) {
      fail_to_connect("the server began no read-only transaction");
    }
    body();
  } catch (...) {
    roll_back();
    throw;
  }
  roll_back();
}

void Client::read_record(const std::string& id, const std::function<void(Element)>& on_record) {
  read_json(request_for("GET", "/v1/query/" + id), on_record);
}

} // namespace assay::trino
