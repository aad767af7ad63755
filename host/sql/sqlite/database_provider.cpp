// A SQLite database as a provider of tables.
#include "base/digest.hpp"
#include "base/reads.hpp"
#include "base/text.hpp"
#include "masks/pseudonymizer.hpp"
#include "sql/sqlite/checked_statement.hpp"
#include "sql/sqlite/open_databases.hpp"
#include "tables/cell.hpp"
#include "tables/provider.hpp"

#include <assay/source.hpp>

#include <algorithm>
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

TableOutline outline_of(const Database& database, const Relation& relation) {
  const Mask& mask = database.mask();
  using Kind = Relation::Kind;
  TableOutline table{.name = relation.name,
                     .error = without_spans(mask, relation.problem),
                     .kind = relation.kind == Kind::table  ? TableKind::table
                             : relation.kind == Kind::view ? TableKind::view
                                                           : TableKind::virtual_table};
  if (!table.error.empty()) {
    return table;
  }
  bool has_masked = false;
  for (const StoredColumn& column : relation.columns) {
    const bool masked = column.plan.is_whole();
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
        {key.integer(0), std::string(key.text(3)), without_spans(mask, key.text(2)),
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

// A view needs the engine's checks, and so do rows that a masked key has put in order.
bool is_plain(const Relation& table) {
  return table.kind == Relation::Kind::table && table.owner == nullptr && table.problem.empty() &&
         table.has_rowid() && std::ranges::none_of(table.columns, [](const StoredColumn& column) {
           return column.key_position > 0 && column.plan.is_whole();
         });
}

// Gathers rows of the chosen columns into batches.
class RowSink {
public:
  RowSink(const tables::Scan& scan, const tables::BatchListener& accept)
      : scan_(scan), sink_{sizeof sink_, 1, const_cast<tables::BatchListener*>(&accept),
                           [](void* listener, const assay_batch* batch) {
                             (*static_cast<tables::BatchListener*>(listener))(*batch);
                             return ASSAY_OK;
                           }},
        batch_(sink_, scan.columns.size(), 0, ASSAY_PLACES_ARE_ROWS) {}

  void set(size_t slot, const Value& value) {
    (scan_.as_written ? set_as_written : set_typed)(batch_, slot, value);
  }
  // Returns whether more rows are wanted.
  bool end_row(const Value& rowid) {
    ++count_;
    has_rowids_ = rowid.kind == Value::Kind::integer;
    batch_.end_row(has_rowids_ ? static_cast<uint64_t>(rowid.integer) ^ tables::rowid_sign_bit
                               : count_);
    return count_ <= scan_.row_limit;
  }
  tables::Places finish() {
    batch_.flush();
    return has_rowids_ ? tables::Places::rowids : tables::Places::rows;
  }

private:
  const tables::Scan& scan_;
  assay_batch_sink sink_;
  sdk::BatchWriter batch_;
  uint64_t count_ = 0;
  bool has_rowids_ = false;
};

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
          stored_names_.push_back(relation.name);
          std::string name = without_spans(database.mask(), relation.name);
          name += name == relation.name ? "" : fmt::format(" {}", stored_names_.size());
          names_.push_back(name);
          outlines_.emplace_back(outline_of(database, database.describe(relation))).name = name;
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
    std::vector<ColumnName> columns;
    if (with_plain_table(table, [&](const Database& database, const Relation& relation) {
          columns = outline_of(database, relation).columns;
        })) {
      return columns;
    }
    const CheckedStatement all = select_all(table, Masking::for_counting);
    require_width(table, all.columns().size());
    columns = outlines_.at(table).columns;
    for (size_t index = 0; index < columns.size(); ++index) {
      columns[index].masked = all.flow().results[index].is_whole();
      // A view's column may pass on a masked one.
      if (ColumnMask& mask = columns[index].mask; columns[index].masked) {
        mask.extent = ColumnMask::Extent::whole;
        mask.has_tokens = all.flow().results[index].extent == Taint::Extent::token;
      }
    }
    return columns;
  }

  std::optional<uint64_t> row_count(uint32_t table) override {
    const TableOutline& outline = outlines_.at(table);
    std::optional<uint64_t> count;
    if (outline.is_countable && outline.error.empty()) {
      with_database([&](Database& database) {
        if (const Relation* relation = database.find(stored_names_.at(table))) {
          count = database.count_rows(*relation);
        }
      });
    }
    return count;
  }

  tables::Places scan(const tables::Scan& scan, const tables::BatchListener& accept) override {
    job_reads().add(source_.path, tables().at(scan.table));
    RowSink sink(scan, accept);
    if (!with_plain_table(scan.table, [&](const Database& database, const Relation& table) {
          scan_plain(database, table, scan, sink);
        })) {
      // With fewer columns, the rows might come from an index, in another order.
      CheckedStatement rows =
          select_all(scan.table, scan.unmasked ? Masking::none : Masking::for_counting);
      require_width(scan.table, rows.columns().size());
      rows.run([&](std::span<const Value> row) {
        for (size_t slot = 0; slot < scan.columns.size(); ++slot) {
          sink.set(slot, row[scan.columns[slot]]);
        }
        return sink.end_row({});
      });
      masked_spans_ += rows.span_count();
    }
    return sink.finish();
  }

  tables::Receipt take_receipt(uint32_t table) override {
    tables::Receipt receipt{.table = names_.at(table)};
    receipt.masked_spans = std::exchange(masked_spans_, 0);
    return receipt;
  }

private:
  // The schema is read once for all tables, unless the file changes. A connection to a live log
  // holds a lock for as long as it lasts, so that one is not kept.
  template <typename Use> void with_database(Use&& use) {
    std::unique_ptr<OpenDatabases> open = std::move(kept_);
    try {
      if (open && open->all().front().file().version().empty()) {
        open.reset();
      }
      if (open) {
        open->connection().run("BEGIN");
      } else {
        open = std::make_unique<OpenDatabases>(context_, context_.mask(), std::vector{source_});
      }
      use(open->all().front());
      open->require_consistent();
      open->connection().run("COMMIT");
    } catch (const SqliteError& error) {
      rethrow_file_fault(error, {source_});
      throw;
    }
    if (!os::status_of(source_.path + "-wal")) {
      kept_ = std::move(open);
    }
  }

  // Returns whether it is one.
  template <typename Use> bool with_plain_table(uint32_t table, Use&& use) {
    bool is_used = false;
    with_database([&](Database& database) {
      Relation* relation = database.find(stored_names_.at(table));
      if (relation != nullptr && is_plain(database.describe(*relation))) {
        require_width(table, relation->columns.size());
        use(database, *relation);
        is_used = true;
      }
    });
    return is_used;
  }

  void scan_plain(const Database& database, const Relation& table, const tables::Scan& scan,
                  RowSink& sink) {
    std::vector<std::string> terms{scan.as_written ? "_rowid_" : "NULL"};
    std::deque<StoredReader> readers;
    for (const uint32_t index : scan.columns) {
      readers.emplace_back(scan.unmasked ? Mask() : database.mask(), table, table.columns.at(index),
                           terms);
    }
    for (Statement row = database.select(table, join(terms, ", ")); row.step();) {
      for (size_t slot = 0; slot < readers.size(); ++slot) {
        sink.set(slot, readers[slot].read(row));
      }
      if (!sink.end_row(row[0])) {
        break;
      }
    }
    for (const StoredReader& reader : readers) {
      masked_spans_ += reader.span_count();
    }
  }

  CheckedStatement select_all(uint32_t table, Masking masking) const {
    return {
        context_, {"SELECT * FROM " + quote_name(stored_names_.at(table)), {{source_}}}, masking};
  }

  void require_width(uint32_t table, size_t width) const {
    if (width != outlines_.at(table).columns.size()) {
      fail("{}: the table `{}` was altered while it was read; try again", source_.path,
           names_[table]);
    }
  }

  const JobContext& context_;
  Source source_;
  std::vector<std::string> stored_names_;
  std::vector<std::string> names_; // as they may be shown
  std::vector<TableOutline> outlines_;
  std::string version_;
  std::unique_ptr<OpenDatabases> kept_;
  uint64_t masked_spans_ = 0;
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
