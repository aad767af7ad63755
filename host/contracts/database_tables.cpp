#include "base/text.hpp"
#include "contracts/table_file.hpp"
#include "sql/sqlite/checked_statement.hpp"
#include "sql/sqlite/database_reader.hpp"

#include <assay/source.hpp>

#include <cmath>

namespace assay::contracts {
namespace {

using tables::Value;

void set_cell(sdk::BatchWriter& batch, size_t slot, const Value& value) {
  if (value.is_number()) {
    // Infinity has no spelling in JSON's syntax, and a Table Schema has one.
    const bool is_finite = std::isfinite(value.number());
    batch.set(slot, is_finite ? ASSAY_CELL_NUMBER : ASSAY_CELL_TEXT,
              is_finite            ? batch.keep(tables::canonical_text(value))
              : value.number() > 0 ? "INF"
                                   : "-INF");
  } else if (value.kind == Value::Kind::text && is_utf8(value.text)) {
    batch.set(slot, ASSAY_CELL_TEXT, batch.keep(value.text));
  } else if (!value.is_null()) {
    // Like a spreadsheet's error, bytes fit only the type `any`.
    batch.set(slot, ASSAY_CELL_ERROR, batch.keep(to_hex(value.text)));
  }
}

class DatabaseTables final : public TableFile {
public:
  DatabaseTables(const JobContext& context, const std::string& path, const Offering& format)
      : context_(context), reader_(context, path), source_{"data", path, format.name, true} {}

  std::vector<std::string> tables() override { return reader_.tables(); }

  std::vector<tables::ColumnName> columns(uint32_t table) override {
    std::vector<tables::ColumnName> names;
    for (const DatabaseReader::Column& column : reader_.columns(tables().at(table))) {
      names.push_back({column.name, column.masked});
    }
    return names;
  }

  Places scan(uint32_t table, const std::vector<uint32_t>& wanted,
              const Listener& accept) override {
    const std::string from = " FROM " + sql::quote_name(tables().at(table));
    const bool by_rowid = has_rowids(from);
    // With fewer columns, the rows might come from an index, in another order.
    const std::string select = by_rowid ? "SELECT _rowid_, *" : "SELECT 0, *";
    const assay_batch_sink sink{sizeof sink, 1, const_cast<Listener*>(&accept),
                                [](void* listener, const assay_batch* batch) {
                                  (*static_cast<Listener*>(listener))(*batch);
                                  return ASSAY_OK;
                                }};
    sdk::BatchWriter batch(sink, wanted.size(), 0, ASSAY_PLACES_ARE_ROWS);
    uint64_t rows = 0;
    statement(select + from, sql::Masking::none).run([&](std::span<const Value> row) {
      for (size_t slot = 0; slot < wanted.size(); ++slot) {
        set_cell(batch, slot, row[wanted[slot] + 1]);
      }
      batch.end_row(by_rowid ? static_cast<uint64_t>(row[0].integer) ^ sign_bit : ++rows);
      return true;
    });
    batch.flush();
    return by_rowid ? Places::rowids : Places::rows;
  }

private:
  sql::CheckedStatement statement(const std::string& text, sql::Masking masking) const {
    return {context_, {text, {{source_}}}, masking};
  }

  // A view has none, nor has a table WITHOUT ROWID. Those of a masked key may not be shown.
  bool has_rowids(const std::string& from) const {
    bool found = false;
    try {
      statement("SELECT _rowid_" + from, sql::Masking::as_policy_says)
          .run([&](std::span<const Value> row) {
            found = row[0].kind == Value::Kind::integer;
            return false;
          });
    } catch (const Error&) {
      context_.progress();
    }
    return found;
  }

  const JobContext& context_;
  DatabaseReader reader_;
  Source source_;
};

} // namespace

std::unique_ptr<TableFile> open_database(const JobContext& context, const std::string& path,
                                         const Offering& format) {
  return std::make_unique<DatabaseTables>(context, path, format);
}

} // namespace assay::contracts
