// A worker's one session with its server: the host's side of the SDK's server.h. Worker side.
#pragma once

#include "loader/typed_batch.hpp"
#include "workers/job.hpp"

#include <assay/server.hpp>

namespace assay::servers {

struct Statement {
  std::string sql;
  int64_t time_limit_ms = 0; // 0 for the policy's
  // It reads nothing that is masked, so the server's words about a failure may be shown.
  bool is_open = false;
};

// It connects when first asked, and again once the connection has been lost. Each function throws
// Error unless it has the whole answer.
class Session final : private PluginEnvironment {
public:
  using Columns = std::vector<sdk::ServerColumn>;

  static Session& of(const JobContext& context);

  // Those that the connection grants.
  std::vector<sdk::ServerTable> tables();
  Columns columns(const std::string& table);
  std::vector<sdk::PlanItem> explain(const Statement& statement);
  // `columns` is filled before the first batch.
  void run(const Statement& statement, Columns& columns,
           const std::function<void(const TypedBatch&)>& accept);

private:
  explicit Session(const JobContext& context);

  const Catalog& catalog() const override { return context_.catalog(); }
  const Json& settings(std::string_view plugin) const override { return context_.settings(plugin); }
  size_t max_findings() const override { return 1; }
  bool may_read(const std::string& /*path*/) const override { return false; }
  bool advance(uint64_t bytes) const override;

  void open();
  void ask(const Statement& statement, bool reads_rows,
           const std::function<assay_status(const assay_statement&)>& call);
  std::optional<Finding> attempt(int64_t patience_ms, const std::function<assay_status()>& call);
  [[noreturn]] void fail_to_connect(const Finding& finding) const;
  void add_column(const assay_server_column* column, Columns& columns);

  const JobContext& context_;
  const ServerConnection& connection_;
  const Offering& offering_;
  const assay_server& server_;
  assay_connection abi_;
  Input input_;
  Json no_options_;
  PluginCall call_;
  std::unique_ptr<void, void (*)(void*)> handle_;
  int64_t deadline_ms_ = 0;
  bool has_delivered_ = false; // in this attempt
};

} // namespace assay::servers
