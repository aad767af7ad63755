// One libpq connection. It never blocks for longer than the host lets a plugin stay silent.
#pragma once

#include "common/releaser.hpp"

#include <assay/server.hpp>

#include <libpq-fe.h>

#include <chrono>
#include <functional>
#include <memory>

namespace assay::postgresql {

using Result = std::unique_ptr<PGresult, Releaser<PQclear>>;
using Rows = std::vector<std::vector<std::string>>;

// What the server said of a text that holds more than one statement.
struct SeveralStatements : sdk::ServerError {
  using ServerError::ServerError;
};

class Connection {
public:
  Connection(const sdk::Call& call, const assay_connection& settings);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  const std::string& schema() const { return schema_; }

  // Runs `body` in a read-only transaction, which is then rolled back. All below need one.
  void read_only(uint64_t time_limit_ms, const std::function<void()>& body);

  // The answer to a query of the system's catalogue. NULL is empty.
  Rows look_up(const char* sql, const std::vector<std::string>& parameters);
  // The columns that a statement would give.
  Result describe(std::string_view sql);
  // The statement as the server has analysed it, with its views expanded. It is not planned, so no
  // constant is folded and no function inlined.
  std::string analysed_tree(std::string_view sql);
  // Passes on a result for each row, and at the end one with none.
  void stream(std::string_view sql, const std::function<void(const PGresult*)>& on_result);

private:
  using Clock = std::chrono::steady_clock;

  void connect();
  bool is_alive();
  void abandon();
  void search_in(const std::string& schema);
  void execute(const std::string& script);
  void prepare(std::string_view sql);
  void send(int was_queued);
  Result next_result();
  Result last_result();
  void await(short events, Clock::duration patience);
  [[noreturn]] void fail(const PGresult* result) const;
  [[noreturn]] void fail_as_lost() const;

  sdk::Call call_;
  std::string schema_;
  std::vector<std::pair<const char*, std::string>> parameters_;
  std::unique_ptr<PGconn, Releaser<PQfinish>> link_;
  std::string search_path_;
  std::chrono::milliseconds time_limit_{};
  Clock::time_point sent_at_;
  std::vector<std::string> trees_;
};

} // namespace assay::postgresql
