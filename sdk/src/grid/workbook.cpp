#include "delivery.hpp"

#include <assay/grid/workbook.hpp>

#include <algorithm>
#include <utility>

namespace assay::grid {
namespace {

// The workbook has said where such a table is, so only the options about its rows apply.
Options options_for(const NamedTable& table, const Options& given) {
  const auto& [first, last] = table.area;
  return {.header_row = table.has_header ? first.row : 0,
          .data_row = table.has_header ? 0 : first.row,
          .last_row = last.row,
          .first_column = first.column,
          .last_column = last.column,
          .comment = given.comment.value_or(""),
          .totals = given.totals,
          .as_written = given.as_written};
}

} // namespace

void check_sheets(const sdk::Call& call, std::string_view format, Workbook& workbook) {
  call.fact("sheets", workbook.sheets.size());
  for (size_t index = 0; index < workbook.sheets.size(); ++index) {
    if (const auto facts = workbook.read_sheet(index, [](const SharedBlock&) {})) {
      facts->notes.report({call, format, workbook.sheets[index].name}, Notes::Rigour::strict);
    }
  }
}

struct WorkbookSource::Table {
  size_t sheet;
  SheetTable shape;
};

WorkbookSource::WorkbookSource(const sdk::Call& call, std::string_view format,
                               std::unique_ptr<Workbook> workbook)
    : call_(call), format_(format), workbook_(std::move(workbook)),
      lists_views_(call.flag_setting("read.with_views")),
      memory_left_(call.count_setting("max_kept_bytes")) {
  if (workbook_ && lists_views_) {
    call.fact("first_view", workbook_->sheets.size());
  }
}

WorkbookSource::~WorkbookSource() = default;

std::vector<std::string> WorkbookSource::tables() const {
  std::vector<std::string> names;
  if (workbook_) {
    std::ranges::transform(workbook_->sheets, std::back_inserter(names), &Sheet::name);
  }
  if (workbook_ && lists_views_) {
    std::ranges::transform(workbook_->named_tables, std::back_inserter(names), &NamedTable::name);
  }
  return names;
}

const WorkbookSource::KeptSheet& WorkbookSource::read(size_t sheet, const TakeBlock& take) {
  const auto [known, is_new] = sheets_.try_emplace(sheet);
  KeptSheet& kept = known->second;
  if (is_new) {
    uint64_t memory = 0;
    kept.blocks.emplace();
    kept.facts = workbook_->read_sheet(sheet, [&](const SharedBlock& block) {
      take(block);
      memory += block->memory();
      if (memory <= memory_left_) {
        kept.blocks->push_back(block);
      } else {
        kept.blocks.reset();
      }
    });
    memory_left_ -= kept.blocks ? memory : 0;
  } else if (kept.facts && kept.blocks) {
    std::ranges::for_each(*kept.blocks, take);
  } else if (kept.facts) {
    workbook_->read_sheet(sheet, take);
  }
  return kept;
}

const WorkbookSource::Table* WorkbookSource::surveyed(uint32_t index) {
  const auto [known, is_new] = tables_.try_emplace(index);
  if (!is_new || !workbook_) {
    return known->second.get();
  }
  Options options = Options::of(call_);
  size_t sheet = index;
  if (index >= workbook_->sheets.size()) {
    const NamedTable& named = workbook_->named_tables.at(index - workbook_->sheets.size());
    options = options_for(named, options);
    sheet = named.sheet;
  }
  const Site site{call_, format_, workbook_->sheets.at(sheet).name};
  SheetSurvey survey(*workbook_, options);
  const auto& facts = read(sheet, [&](const SharedBlock& block) { survey.add(block); }).facts;
  if (facts && facts->notes.refuse()) {
    facts->notes.report(site, Notes::Rigour::lenient);
  } else if (auto shape = facts ? survey.finish(site, sheet, facts->merges) : std::nullopt) {
    known->second = std::make_unique<Table>(Table{sheet, std::move(*shape)});
  }
  return known->second.get();
}

std::vector<std::string> WorkbookSource::columns(uint32_t index) {
  const Table* table = surveyed(index);
  return table == nullptr ? std::vector<std::string>() : table->shape.names;
}

void WorkbookSource::scan(uint32_t index, std::span<const uint32_t> columns,
                          const assay_batch_sink& sink) {
  const Table* table = surveyed(index);
  if (table == nullptr) {
    return;
  }
  const KeptSheet& kept = sheets_.at(table->sheet);
  Delivery delivery(*workbook_, table->shape, kept.facts->merges, columns, sink);
  if (!delivery.labels.empty()) {
    read(table->sheet,
         [&](const SharedBlock& block) { delivery.labels.collect(*block, workbook_->strings); });
  }
  const auto last_row_of = [](const SharedBlock& block) { return block->rows.back().row.number; };
  if (kept.blocks && sink.in_order == 0) {
    call_.parallel(kept.blocks->size(), [&](uint64_t part, uint32_t /*lane*/) {
      const std::vector<SharedBlock>& blocks = *kept.blocks;
      delivery.deliver(*blocks[part], part, part == 0 ? 0 : last_row_of(blocks[part - 1]));
      call_.heartbeat();
    });
  } else {
    uint64_t part = 0;
    uint32_t above = 0;
    read(table->sheet, [&](const SharedBlock& block) {
      delivery.deliver(*block, part++, std::exchange(above, last_row_of(block)));
      call_.heartbeat();
    });
  }

  const Site site{call_, format_, workbook_->sheets[table->sheet].name};
  call_.fact("header_row", table->shape.layout.header_row);
  Notes notes = kept.facts->notes;
  notes.forget(Note::unstored_formula); // the delivery has counted those in the table
  notes.add(table->shape.layout.notes);
  notes.add(delivery.notes);
  notes.report(site, Notes::Rigour::lenient);
  report_sheet(*table, site);
}

void WorkbookSource::report_sheet(const Table& table, const Site& site) const {
  const SheetTable& shape = table.shape;
  // The row after a named table may be its totals.
  const auto differs = [&](const NamedTable& named) {
    return named.sheet == table.sheet && named.has_header &&
           (named.area.first.row != shape.layout.header_row ||
            (shape.holds(named.area.last.row + 2) &&
             named.area.last.row + 2 <= shape.last_filled_row));
  };
  const auto named = std::ranges::find_if(workbook_->named_tables, differs);
  if (!shape.options.header_row && named != workbook_->named_tables.end()) {
    site.report(ASSAY_SEVERITY_WARNING,
                {.code = "named-table",
                 .message = "the workbook marks a table here, and rows outside it were read too",
                 .help = "to read it alone, use its own name, which the list of tables shows"},
                {named->area.first.row, named->area.first.column});
  }
  if (workbook_->sheets[table.sheet].hidden) {
    site.report(ASSAY_SEVERITY_WARNING,
                {.code = "hidden-sheet",
                 .message = "the sheet is hidden in the workbook",
                 .help = "check that it is meant to be used: it may be a draft or out of date"},
                {});
  }
  if (shape.columns.empty()) {
    site.report(ASSAY_SEVERITY_WARNING,
                {.code = "empty",
                 .message = "the sheet has no header and no rows",
                 .help = "the data may be on another sheet"},
                {});
  }
}

} // namespace assay::grid
