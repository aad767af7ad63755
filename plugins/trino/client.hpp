// Trino's client protocol: https://trino.io/docs/current/develop/client-protocol.html
#pragma once

#include "http.hpp"

#include <simdjson.h>

namespace assay::trino {

using Element = simdjson::dom::element;
using Array = simdjson::dom::array;
using Rows = std::vector<std::vector<std::string>>;

struct Query {
  std::string sql;
  uint64_t time_limit_ms = 0;
  // How many lines come before the caller's own, from which an error then counts.
  unsigned lines_added = 0;
  // Called once, before any row. An element lasts until its listener returns.
  std::function<void(Array columns)> on_columns{};
  std::function<void(Array row)> on_row{};
};

class Client {
public:
  Client(const sdk::Call& call, const assay_connection& settings);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  // In lower case, as all of Trino's names are.
  const std::string& catalog() const { return catalog_; }
  const std::string& schema() const { return schema_; }

  // Returns the query's id once every row has come. If it throws, it first stops the query.
  std::string execute(const Query& query);
  // The answer to a query of the catalogue, whose values are all text. NULL is empty.
  Rows look_up(const std::string& sql);
  // Runs `body` in a read-only transaction, which is then rolled back.
  void read_only(const std::function<void()>& body);
  // Passes on the server's record of a query that has ended.
  void read_record(const std::string& id, const std::function<void(Element)>& on_record);

private:
  using Clock = std::chrono::steady_clock;

  void keep_waiting() const;
  void tidy_up(const std::function<void()>& step);
  Request request_for(std::string method, std::string path) const;
  std::string send(const Request& request);
  void read_json(const Request& request, const std::function<void(Element)>& reader);

  sdk::Call call_;
  std::string catalog_;
  std::string schema_;
  std::vector<std::string> session_headers_;
  // Empty outside a transaction.
  std::string transaction_;
  // While this is set, the host's wish to stop ends no request.
  std::optional<Clock::time_point> tidy_until_;
  Http http_;
  simdjson::dom::parser parser_;
};

} // namespace assay::trino
