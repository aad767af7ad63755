// How a job that judges rows has the host run statements on a server. The job's worker has no
// network, and the network's worker can read no contract.
#pragma once

#include "servers/server.hpp"
#include "sources/source_tables.hpp"
#include "workers/job.hpp"

#include <map>
#include <span>

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::pushdown {

// Nothing for NULL. A number is in JSON's syntax, or NaN or [-]Infinity; a time in ISO 8601's.
using Datum = std::optional<std::string>;
using Row = std::span<const Datum>;

// 0 for NULL.
uint64_t count_in(const Datum& datum);

// A connection, as a job's request has it.
struct Remote {
  std::string name;
  std::string scheme;
  std::string schema;
  std::vector<std::string> tables{}; // the granted ones
  SharedDescriptor answers{};
};

// For the rows of a statement, or else for the outline of a table.
struct Question {
  std::string sql{};
  uint32_t table = 0;
};

template <typename Request> struct Linked {
  Remote remote;
  Request request;
};

template <typename Request, typename Reply> using LinkedJob = Job<Linked<Request>, Reply, Question>;

// The server could not answer a statement. It may answer the next.
class StatementError : public Error {
public:
  using Error::Error;
};

// The job's side. Its rows are not masked.
class Link {
public:
  Link(const JobContext& context, const Remote& remote);

  const JobContext& context() const { return context_; }
  const Remote& remote() const { return remote_; }
  const servers::SqlDialect& dialect() const { return dialect_; }

  // It lasts as long as this. Throws Error if it cannot be read.
  const tables::TableOutline& table(uint32_t index) const;
  // If `visit` throws, the job must end.
  void each_row(const std::string& sql, const std::function<void(Row)>& visit) const;
  // Of a statement that gives exactly one.
  std::vector<Datum> only_row(const std::string& sql) const;

private:
  const JobContext& context_;
  const Remote& remote_;
  servers::SqlDialect dialect_;
  os::Channel answers_;
  mutable std::map<uint32_t, tables::TableOutline> tables_;
};

// The host's side.
class Connection {
public:
  // Throws Error if the server cannot be reached.
  Connection(Host& host, Control& control, const Source& source);

  template <typename Request, typename Reply>
  Reply run(const LinkedJob<Request, Reply>& job, const std::type_identity_t<Request>& request) {
    return decode<Reply>(exchange(job.name(), [&](Remote remote) {
      return encode(Linked<Request>{std::move(remote), request});
    }));
  }

  Host& host() const { return host_; }
  Control& control() const { return control_; }
  const std::vector<std::string>& tables() const { return tables_; }
  // Throws Error if the source names another table.
  void require_one_table(const std::string& name) const;
  // The place of the table that a caller means by `name`, as `find_table` gives it.
  uint32_t table_called(const std::string& name) const;
  // That one if a table is named, here or by the source, and else all.
  std::vector<uint32_t> tables_meant(const std::string& name) const;
  // Its masks are decided once. Throws Error if it cannot be read.
  const SourceTable& table(uint32_t index);

private:
  Message exchange(std::string_view job, const std::function<Message(Remote)>& request);
  void answer(const Question& question, const os::Channel& answers);

  Host& host_;
  Control& control_;
  Source source_;
  servers::Server server_;
  std::vector<std::string> tables_;
  std::map<uint32_t, SourceTable> outlined_;
};

} // namespace assay::pushdown
