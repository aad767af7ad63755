// A caller's statement once every rule has passed it. All SQL in Assay runs through this.
#pragma once

#include "sql/scope.hpp"

namespace assay::sql {

class CheckedStatement {
public:
  // See Scope for `sources`. Throws Error, with a way to mend the statement if there is one.
  CheckedStatement(const JobContext& context, const Json& sources,
                   const std::vector<os::Descriptor>& files, const std::string& sql,
                   Masking masking);

  const std::vector<std::string>& columns() const { return columns_; }
  const Flow& flow() const { return flow_; }
  Json tables_read();
  // Yields rows until there are no more or `on_row` returns false.
  void run(const std::function<bool(std::span<const Value>)>& on_row);

private:
  void explaining(const std::function<void()>& body);
  Statement prepare_one();
  Program settled_program();
  void enforce_mask(const Program& program);

  const Mask& mask_;
  const Json& sources_;
  Masking masking_;
  std::optional<Scope> scope_;
  std::vector<std::string> columns_;
  Flow flow_;
  std::optional<Statement> statement_;
};

} // namespace assay::sql
