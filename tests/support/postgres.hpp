#pragma once

#include "os/file.hpp"
#include "support/support.hpp"

namespace assay::test {

// A real PostgreSQL server on 127.0.0.1, in a scratch folder. It ends with this object, or with the
// process. It has the database `shop`, and the account `reader`, which may read every table.
class Postgres {
public:
  static constexpr std::string_view password = "tiger-Lily-4711";

  // Each of `settings` is NAME=value.
  explicit Postgres(Arguments settings = {});
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;
  ~Postgres() { stop(); }

  uint16_t port() const { return port_; }
  // Runs a psql script as the superuser. Returns its rows, with | between values and no line end
  // after the last.
  std::string sql(const std::string& script, const std::string& database = "shop") const;
  // Waits until the query gives `expected`.
  void await(const std::string& query, const std::string& expected) const;

  // An entry for the policy, without TLS. `tables` is a TOML array.
  std::string connection(const std::string& name = "warehouse",
                         const std::string& tables = R"(["*"])",
                         const std::string& schema = "public") const;
  // What that entry needs.
  static Arguments environment();

  // At once, as in a crash.
  void stop();
  void start();

private:
  Outcome psql(const std::string& script, const std::string& database) const;

  Folder folder_;
  Arguments settings_;
  uint16_t port_;
  int pid_ = 0;
};

// A socket that listens on a free port of 127.0.0.1, and never answers.
struct SilentPort {
  SilentPort();

  os::Descriptor socket;
  uint16_t number = 0;
};

} // namespace assay::test
