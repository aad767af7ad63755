// A server's table, whose rows are pulled.
#include "tables/provider.hpp"

#include "base/text.hpp"
#include "servers/conditions.hpp"
#include "servers/session.hpp"
#include "servers/table_plan.hpp"

namespace assay::servers {
namespace {

using tables::ColumnName;

class ServerProvider final : public tables::Provider {
public:
  ServerProvider(const JobContext& context, tables::TableFile file)
      : context_(context), file_(std::move(file)), tables_{file_.only_table},
        from_(file_.selection.empty() ? "FROM " + dialect_of(context).table(file_.only_table)
                                      : file_.selection) {}

  const std::vector<std::string>& tables() const override { return tables_; }
  std::vector<ColumnName> columns(uint32_t /*table*/) override { return file_.columns; }
  // Columns are asked for by name, so an index never comes to mean another.
  std::string version() const override { return {}; }
  Traits traits() const override { return {}; }

  // Only in place of a scan: beside one, it could cost more than the scan.
  std::optional<uint64_t> row_count(uint32_t /*table*/) override {
    std::optional<uint64_t> count;
    if (Session::Columns given; !has_scanned_) {
      Session::of(context_).run({"SELECT count(*) FROM (SELECT 1 AS one " + from_ + ") counted"},
                                given, [&](const TypedBatch& batch) {
                                  const sdk::ColumnView& column = batch.columns.at(0);
                                  if (batch.rows > 0 &&
                                      column.type.kind == sdk::DataType::Kind::integer) {
                                    count = sdk::whole_number(column.type, column[0].value());
                                  }
                                });
    }
    return count;
  }

  tables::Places scan(const tables::Scan& scan, const tables::BatchListener& accept) override {
    has_scanned_ = true;
    const uint64_t most = context_.policy()["limits.server_rows"].count();
    uint64_t rows = 0;
    Session::Columns given;
    // One row more shows that the table goes on.
    const Statement statement{
        fmt::format("{} LIMIT {}", query_for(scan), std::min(scan.row_limit, most) + 1)};
    Session::of(context_).run(statement, given, [&](TypedBatch batch) {
      require_declared_types(scan.columns, given);
      batch.columns.erase(batch.columns.begin() + std::ssize(scan.columns), batch.columns.end());
      rows += batch.rows;
      scan.accept_typed ? scan.accept_typed(batch) : spell_as_cells(batch, accept);
    });
    if (rows > most && scan.row_limit > most) {
      refuse("Refused: more than {} of `{}` would have to be pulled from {}; ask for fewer, or "
             "have the owner raise limits.server_rows",
             counted(most, "row"), file_.only_table, file_.path);
    }
    return tables::Places::rows;
  }

private:
  std::string query_for(const tables::Scan& scan) const {
    std::vector<std::string> names;
    for (const uint32_t index : scan.columns) {
      const ColumnName& column = file_.columns.at(index);
      require_own_name(column.declared.value().name);
      names.push_back(
          dialect_of(context_).selected(column.declared.value().name, column.stored_type));
    }
    return fmt::format(
        "SELECT {} {}{}", names.empty() ? "1" : join(names, ", "), from_,
        file_.selection.empty() ? where_clause(scan.hints, file_.columns, mask_of(context_)) : "");
  }

  // The engine ignores letter case, so it would take one such column for the other.
  void require_own_name(const std::string& name) const {
    for (const ColumnName& column : file_.columns) {
      if (const std::string& other = column.declared.value().name;
          other != name && ascii_lower(other) == ascii_lower(name)) {
        fail("{}: two columns of {} differ only in letter case, so neither can be pulled; query "
             "the server alone, or a view that renames one",
             file_.path, file_.only_table);
      }
    }
  }

  void require_declared_types(const std::vector<uint32_t>& asked,
                              const Session::Columns& given) const {
    for (size_t slot = 0; slot < asked.size(); ++slot) {
      const ColumnName& column = file_.columns[asked[slot]];
      if (slot >= given.size() ||
          given[slot].field.type != column.stored_type.value_or(sdk::DataType{})) {
        fail("{}: the type of `{}` in {} changed while it was read; try again", file_.path,
             column.name, file_.only_table);
      }
    }
  }

  const JobContext& context_;
  tables::TableFile file_;
  std::vector<std::string> tables_;
  std::string from_;
  bool has_scanned_ = false;
};

} // namespace
} // namespace assay::servers

std::unique_ptr<assay::tables::Provider> assay::tables::open_server_table(const JobContext& context,
                                                                          const TableFile& file) {
  return std::make_unique<servers::ServerProvider>(context, file);
}
