// A SQLite database as a provider of tables.
#include "base/digest.hpp"
#include "base/text.hpp"
#include "sql/sqlite/checked_statement.hpp"
#include "sql/sqlite/open_databases.hpp"
#include "tables/cell.hpp"
#include "tables/provider.hpp"

#include <assay/source.hpp>

#include <cmath>

namespace assay::sql {
namespace {

using tables::ColumnName;
using tables::TableKind;
using tables::TableOutline;

void set_as_written(sdk::BatchWriter& batch, size_t slot, const Value& value) {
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

void set_typed(sdk::BatchWriter& batch, size_t slot, const Value& value) {
  if (const assay_cell cell = tables::typed_cell(value); cell.kind != ASSAY_CELL_NULL) {
    batch.set(slot, cell.kind, batch.keep(tables::text_of(cell)));
  }
}

TableOutline outline_of(const Mask& mask, const Database& database, const Relation& relation) {
  using Kind = Relation::Kind;
  TableOutline table{.name = relation.name,
                     .error = relation.problem,
                     .kind = relation.kind == Kind::table  ? TableKind::table
                             : relation.kind == Kind::view ? TableKind::view
                                                           : TableKind::virtual_table};
  if (!table.error.empty()) {
    return table;
  }
  bool has_masked = false;
  for (const StoredColumn& column : relation.columns) {
    const bool masked = column.masked == Mark::Extent::placeholder;
    has_masked = has_masked || masked;
    tables::Declaration declared{.type = column.type,
                                 .not_null = column.not_null,
                                 .is_primary_key = column.key_position > 0};
    if (!column.fallback.is_null()) {
      const std::string& fallback = column.fallback.text();
      declared.fallback = masked || mask.hides(fallback) ? std::string(Mask::placeholder)
                                                         : without_spans(mask, fallback);
    }
    if (!column.is_hidden) {
      table.columns.push_back(
          {.name = column.name, .masked = masked, .declared = declared, .mask = column.plan});
    }
  }
  for (Statement key = database.pragma("foreign_key_list", relation.name); key.step();) {
    table.foreign_keys.push_back(
        {key.integer(0), std::string(key.text(3)), std::string(key.text(2)),
         key[4].is_null() ? std::nullopt : std::optional<std::string>(key.text(4))});
  }
  // A view may take any time to count, and its count may depend on masked values. So may that of
  // an index's vocabulary.
  const bool is_vocabulary =
      relation.definition.mentions("fts5vocab") || relation.definition.mentions("fts4aux");
  table.is_countable = relation.kind != Kind::view && !is_vocabulary &&
                       (relation.kind == Kind::table || !has_masked);
  return table;
}

// It holds no lock between calls, as a worker may keep it for long.
class DatabaseProvider final : public tables::Provider {
public:
  DatabaseProvider(const JobContext& context, Source source)
      : context_(context), source_(std::move(source)) {
    with_database([&](Database& database) {
      Digest schema;
      for (Relation& relation : database.relations()) {
        if (relation.is_the_users()) {
          context.progress();
          names_.push_back(relation.name);
          outlines_.push_back(outline_of(context.mask(), database, database.describe(relation)));
          schema.add(relation.sql);
        }
      }
      version_ = schema.hex();
    });
  }

  const std::vector<std::string>& tables() const override { return names_; }
  std::string version() const override { return version_; }
  TableOutline outline(uint32_t table) override { return outlines_.at(table); }
  Traits traits() const override { return {.has_loose_types = true, .hides_values = true}; }

  std::vector<ColumnName> columns(uint32_t table) override {
    const CheckedStatement all = statement("SELECT *", table, Masking::for_counting);
    require_width(table, all.columns().size());
    std::vector<ColumnName> columns = outlines_.at(table).columns;
    for (size_t index = 0; index < columns.size(); ++index) {
      columns[index].masked = all.flow().results[index].is_whole();
      if (ColumnMask& mask = columns[index].mask; columns[index].masked) {
        mask.extent = ColumnMask::Extent::whole;
        mask.has_tokens = has_tokens(context_.mask(), mask.kind);
      }
    }
    return columns;
  }

  std::optional<uint64_t> row_count(uint32_t table) override {
    const TableOutline& outline = outlines_.at(table);
    std::optional<uint64_t> count;
    if (outline.is_countable && outline.error.empty()) {
      with_database([&](const Database& database) {
        if (const Relation* relation = database.find(outline.name)) {
          count = database.count_rows(*relation);
        }
      });
    }
    return count;
  }

  tables::Places scan(const tables::Scan& scan, const tables::BatchListener& accept) override {
    const bool by_rowid = scan.as_written && has_rowids(scan.table);
    // With fewer columns, the rows might come from an index, in another order.
    CheckedStatement rows = statement(by_rowid ? "SELECT _rowid_, *" : "SELECT 0, *", scan.table,
                                      scan.unmasked ? Masking::none : Masking::for_counting);
    require_width(scan.table, rows.columns().size() - 1);
    const assay_batch_sink sink{sizeof sink, 1, const_cast<tables::BatchListener*>(&accept),
                                [](void* listener, const assay_batch* batch) {
                                  (*static_cast<tables::BatchListener*>(listener))(*batch);
                                  return ASSAY_OK;
                                }};
    sdk::BatchWriter batch(sink, scan.columns.size(), 0, ASSAY_PLACES_ARE_ROWS);
    const auto set = scan.as_written ? set_as_written : set_typed;
    uint64_t count = 0;
    rows.run([&](std::span<const Value> row) {
      for (size_t slot = 0; slot < scan.columns.size(); ++slot) {
        set(batch, slot, row[scan.columns[slot] + 1]);
      }
      ++count;
      batch.end_row(by_rowid ? static_cast<uint64_t>(row[0].integer) ^ tables::rowid_sign_bit
                             : count);
      return count <= scan.row_limit;
    });
    batch.flush();
    return by_rowid ? tables::Places::rowids : tables::Places::rows;
  }

private:
  template <typename Use> void with_database(Use&& use) const {
    try {
      OpenDatabases databases(context_, context_.mask(), {source_});
      use(databases.all().front());
      databases.require_consistent();
    } catch (const SqliteError& error) {
      rethrow_file_fault(error, {source_});
      throw;
    }
  }

  CheckedStatement statement(std::string_view select, uint32_t table, Masking masking) const {
    return {context_,
            {fmt::format("{} FROM {}", select, quote_name(names_.at(table))), {{source_}}},
            masking};
  }

  void require_width(uint32_t table, size_t width) const {
    if (width != outlines_.at(table).columns.size()) {
      fail("{}: the table `{}` was altered while it was read; try again", source_.path,
           names_[table]);
    }
  }

  // A view has none, nor has a table WITHOUT ROWID. Those of a masked key may not be shown.
  bool has_rowids(uint32_t table) const {
    bool found = false;
    try {
      statement("SELECT _rowid_", table, Masking::as_policy_says)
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
  Source source_;
  std::vector<std::string> names_;
  std::vector<TableOutline> outlines_;
  std::string version_;
};

} // namespace
} // namespace assay::sql

namespace assay::tables {

std::unique_ptr<Provider> open_database(const JobContext& context, const std::string& path,
                                        const Offering& format) {
  return std::make_unique<sql::DatabaseProvider>(context,
                                                 Source{"source", path, format.name, true});
}

} // namespace assay::tables
