#include "tables/encoder.hpp"

#include "base/text.hpp"
#include "os/pages.hpp"
#include "tables/column_masker.hpp"
#include "tables/entries.hpp"
#include "tables/extent.hpp"
#include "tables/plain_encoder.hpp"
#include "tables/remarks.hpp"
#include "tables/serial_dates.hpp"
#include "tables/stored.hpp"
#include "tables/table.hpp"
#include "workers/job.hpp"

#include <algorithm>

namespace assay::tables {
namespace {

// One among three cells or more, and another for every twenty.
bool are_rare(uint64_t odd, uint64_t filled) {
  return odd == 0 || (filled >= 3 && odd <= 1 + filled / 20);
}

// The work is done on distinct cells; rows are passed only to count them and to write their codes.
class ColumnEncoder {
public:
  ColumnEncoder(const JobContext& context, Workspace& workspace, const Gatherer& table,
                GatheredColumn column, const ColumnPlan& plan)
      : context_(context), workspace_(workspace), table_(table), column_(std::move(column)),
        index_(plan.index), plan_(plan.column), counts_(workspace, column_.cells.size()),
        firsts_(workspace), refuses_(plan_.masked && !plan_.mask.has_tokens) {}

  ColumnInfo encode(const EncodingOptions& options, BlockWriter& block) {
    count_rows();
    TypingOptions typing = options.typing;
    typing.as_written = typing.as_written || contains(typing.text_columns, folded(plan_.name));
    // A token must not depend on who asks for it.
    typing.is_strict = typing.is_strict && !plan_.masked;
    typing.keeps_digits = typing.keeps_digits && !plan_.masked;
    respells_ = options.has_loose_types && typing.is_strict;
    if (column_.stored_type) {
      stored_.emplace(*column_.stored_type, column_.cells, typing);
    }
    ColumnMasker masker(options.mask, plan_.mask, options.is_hidden_already);
    if (!typing.null_values.empty() && !plan_.masked) {
      drop_null_values(typing.null_values, masker);
    }
    if (masker.scans() && (!stored_ || stored_->has_text())) {
      masker.look_at(firsts_.size(),
                     [&](size_t index, std::string& spelling) { return cell_at(index, spelling); });
    }
    choose_typing(std::move(typing));
    typing_.depends_on_strictness = typing_.depends_on_strictness || options.has_loose_types;

    ColumnLayout layout = write_entries(refuses_ ? nullptr : &block, masker);
    if (typing_.type == ColumnType::real && layout.entry_count <= firsts_.size() && !plan_.masked) {
      note_merged_numbers(layout.entry_count);
    }
    ColumnInfo info = describe(layout.entry_count - 1);
    masker.describe(info);
    if (refuses_) {
      EntryWriter entries(workspace_, &block, 2, false);
      entries.add(Value::of(Mask::placeholder), codes_[0]);
      layout = entries.finish();
      std::fill(codes_.begin(), codes_.end(), layout.entry_count - 1);
    }
    const size_t width = code_width(layout.entry_count);
    layout.codes_at = width == 1   ? write_codes<uint8_t>(block)
                      : width == 2 ? write_codes<uint16_t>(block)
                                   : write_codes<uint32_t>(block);
    layout.is_plain = column_.cells.may_have_repeats();
    info.layout = layout;
    return info;
  }

private:
  struct First {
    uint32_t code; // of a gathered cell
    uint32_t arrival;
  };

  void count_rows() {
    firsts_.reserve(counts_.size());
    column_.codes.with([&, counts = counts_.begin()](const auto* codes) {
      for (const Run& run : table_.runs()) {
        for (uint32_t arrival = run.first, end = run.first + run.size; arrival < end; ++arrival) {
          if (const uint32_t code = codes[arrival]; counts[code]++ == 0 && code != 0) {
            firsts_.push({code, arrival});
          }
        }
        context_.progress();
      }
    });
    null_count_ = std::exchange(counts_[0], 0);
  }

  // In the order of the rows, which makes the result the same however threads interleaved.
  [[gnu::always_inline]] assay_cell cell_at(size_t index, std::string& spelling) const {
    if (index % steps_between_beats == 0) {
      context_.progress();
    }
    const assay_cell cell = column_.cells.cell(firsts_[index].code);
    return stored_     ? stored_->readable(cell, spelling)
           : respells_ ? respelled_cell(cell, spelling)
                       : cell;
  }

  template <typename Visit> void for_each_cell(Visit&& visit) const {
    std::string spelling;
    for (size_t index = 0; index < firsts_.size(); ++index) {
      visit(cell_at(index, spelling), firsts_[index]);
    }
  }

  // A cell of which a part is hidden stays, or the option could test guesses at that part.
  void drop_null_values(const std::vector<std::string>& null_values, ColumnMasker& masker) {
    size_t kept = 0;
    for_each_cell([&](const assay_cell& cell, const First& first) {
      const std::string text = cell.kind < first_typed_kind ? std::string(trim(text_of(cell)))
                                                            : canonical_text(typed_value(cell));
      if (contains(null_values, text) && !masker.hides_part_of(text)) {
        null_count_ += std::exchange(counts_[first.code], 0);
      } else {
        firsts_[kept++] = first;
      }
    });
    firsts_.cut_to(kept);
  }

  void choose_typing(TypingOptions options) {
    if (stored_) {
      typing_ = stored_->typing();
      return;
    }
    uint64_t filled = 0;
    bool has_numbers_as_text = false;
    const auto survey = [&] {
      ColumnSurvey evidence(options);
      for_each_cell([&](const assay_cell& cell, const First& first) {
        evidence.add(cell, counts_[first.code]);
      });
      typing_ = evidence.conclude(plan_.name);
      typing_.keeps_distinct = typing_.keeps_distinct && !respells_;
      filled = evidence.filled();
      has_numbers_as_text = evidence.has_numbers_as_text();
    };
    survey();
    if (!options.is_strict || !typing_.may_have_odd) {
      return;
    }
    // Among stored numbers, one that was typed in as text means the same.
    if (has_numbers_as_text &&
        (typing_.type == ColumnType::integer || typing_.type == ColumnType::real)) {
      options.reads_text_as_numbers = true;
      survey();
    }
    const Tally odd = typing_.type == ColumnType::text ? Tally{} : odd_cells();
    if (!are_rare(odd.count, filled)) {
      remarks_[Remark::many_odd_cells] = odd;
      typing_ = {
          .odd_among = typing_.type, .is_strict = true, .doubts_order = typing_.doubts_order};
    }
    typing_.depends_on_strictness = true;
  }

  // A spreadsheet's errors say nothing against a column's type.
  Tally odd_cells() const {
    Tally odd;
    std::string spelling;
    for_each_cell([&](const assay_cell& cell, const First& first) {
      if (cell.kind != ASSAY_CELL_ERROR && is_odd(typing_.read(cell, spelling).remark)) {
        odd.add(counts_[first.code], table_.place(first.arrival));
      }
    });
    return odd;
  }

  ColumnLayout write_entries(BlockWriter* block, ColumnMasker& masker) {
    EntryWriter entries(workspace_, block, counts_.size(),
                        !typing_.keeps_distinct || masker.may_merge());
    std::string spelling;
    for_each_cell([&](const assay_cell& cell, const First& first) {
      auto [value, remark] = typing_.read(cell, spelling);
      if (remark != Remark::none) {
        remarks_[remark].add(counts_[first.code], table_.place(first.arrival));
      }
      if (remark == Remark::rounded) {
        remarks_.add_rounded(spelling);
      }
      if (value.is_number()) {
        extent_.add(value);
      }
      has_only_serials_ =
          has_only_serials_ &&
          (value.is_null() || (cell.kind < first_typed_kind && serials_.holds(value)));
      if (value.is_null()) {
        null_count_ += counts_[first.code];
      }
      masker.hide(cell, counts_[first.code], value);
      entries.add(value, codes_[first.code]);
    });
    return entries.finish();
  }

  // 1.1 and 1.10 may be two versions. 5 and 5.0 hardly are.
  void note_merged_numbers(uint32_t entry_count) {
    Buffer<uint8_t> is_met(workspace_, entry_count);
    Tally& tally = remarks_[Remark::merged];
    for_each_cell([&](const assay_cell& cell, const First& first) {
      const auto plain =
          cell.kind == ASSAY_CELL_UNTYPED ? plain_number(text_of(cell)) : std::nullopt;
      if (!plain || is_whole(plain->real())) {
        return;
      }
      if (std::exchange(is_met[codes_[first.code]], 1) != 0) {
        tally.add(1, table_.place(first.arrival));
      }
    });
  }

  ColumnInfo describe(uint64_t distinct_count) {
    ColumnInfo info{.index = index_,
                    .name = plan_.name,
                    .masked = plan_.masked,
                    .null_count = null_count_,
                    .distinct_count = distinct_count};
    if (plan_.declared) {
      info.declared_type = plan_.declared->type;
    }
    if (plan_.masked) {
      return info;
    }
    info.type = typing_.type == ColumnType::text ? typing_.form : typing_.type;
    if (info.type == ColumnType::integer && respells_ && extent_.has_only_bits() &&
        ascii_lower(info.declared_type.value_or("")).starts_with("bool")) {
      info.type = ColumnType::boolean;
    }
    if (info.type == ColumnType::integer || info.type == ColumnType::real) {
      extent_.describe(info);
    }
    if (stored_) {
      stored_->describe(info);
    }
    info.read_as = typing_.description();
    info.unit = typing_.unit;
    if (typing_.time_form) {
      info.time_form = typing_.time_form->pattern();
      info.has_zone = typing_.time_form->zone != 0;
    }
    const bool are_serials = has_only_serials_ && null_count_ < table_.rows();
    if (are_serials) {
      remarks_[Remark::serial_date].add(table_.rows() - null_count_,
                                        table_.place(firsts_[0].arrival));
    }
    remarks_.describe(typing_, info);
    info.depends_on_strictness = typing_.depends_on_strictness || are_serials;
    return info;
  }

  template <typename Code> uint64_t write_codes(BlockWriter& block) const {
    return write_rows(context_, table_, block, sizeof(Code), [&](const Run& run, char* out) {
      column_.codes.with([&](const auto* gathered) {
        std::transform(gathered + run.first, gathered + run.first + run.size,
                       reinterpret_cast<Code*>(out),
                       [codes = codes_.begin()](uint32_t code) { return codes[code]; });
      });
    });
  }

  const JobContext& context_;
  Workspace& workspace_;
  const Gatherer& table_;
  GatheredColumn column_;
  uint32_t index_;
  const ColumnName& plan_;
  Buffer<uint32_t> counts_; // by gathered code
  Buffer<First> firsts_;
  Buffer<uint32_t>& codes_ = counts_; // each takes the place of a count that has been used
  bool refuses_;
  bool respells_ = false; // typed cells, so that they are typed afresh
  SerialDates serials_ = SerialDates::likely_under(plan_.name);
  bool has_only_serials_ = serials_.last > 0;
  std::optional<StoredColumn> stored_;
  Typing typing_;
  uint64_t null_count_ = 0;
  Remarks remarks_;
  Extent extent_;
};

} // namespace

BlockWriter::BlockWriter(const Policy& policy, uint64_t expected_size,
                         const os::Descriptor* scratch)
    : spilled_(expected_size > memory_budget(policy)) {
  if (spilled_ && scratch == nullptr) {
    throw NoScratchFile();
  }
  file_ = spilled_ ? scratch->duplicate() : os::memory_file();
  constexpr uint64_t largest_small_table = uint64_t{48} << 10U;
  constexpr uint64_t room_for_alignment = 4096;
  if (expected_size <= largest_small_table) {
    head_.resize(expected_size + room_for_alignment);
  }
}

uint64_t BlockWriter::reserve(uint64_t size) {
  constexpr uint64_t alignment = 64;
  return size_.fetch_add((size + alignment - 1) / alignment * alignment);
}

uint64_t BlockWriter::append(std::string_view bytes) {
  const uint64_t offset = reserve(bytes.size());
  write(offset, bytes);
  return offset;
}

void BlockWriter::write(uint64_t offset, std::string_view bytes) {
  const size_t held = offset < head_.size() ? bytes.copy(&head_[offset], head_.size() - offset) : 0;
  if (held < bytes.size()) {
    os::write_at(file_, offset + held, bytes.substr(held));
  }
}

Block BlockWriter::finish() {
  append(" "); // so that the file holds all that was reserved
  os::write_at(file_, 0, std::string_view(head_).substr(0, size_));
  if (!spilled_) {
    os::seal(file_);
  }
  return {std::make_shared<os::Descriptor>(std::move(file_)), size_, spilled_};
}

uint64_t write_rows(const JobContext& context, const Gatherer& table, BlockWriter& block,
                    size_t width, const std::function<void(const Run&, char*)>& fill) {
  constexpr size_t bytes_in_a_write = size_t{60} << 10U;
  const uint64_t start = block.reserve(table.rows() * width);
  uint64_t offset = start;
  std::string bytes;
  for (const Run& run : table.runs()) {
    const size_t filled = bytes.size();
    bytes.resize(filled + run.size * width);
    fill(run, &bytes[filled]);
    if (bytes.size() >= bytes_in_a_write || &run == &table.runs().back()) {
      block.write(offset, bytes);
      offset += bytes.size();
      bytes.clear();
      context.progress();
    }
  }
  return start;
}

std::vector<ColumnInfo> encode_columns(const JobContext& context, Workspace& workspace,
                                       Gatherer& gathered, const std::vector<ColumnPlan>& plans,
                                       const EncodingOptions& options, BlockWriter& block) {
  std::vector<ColumnInfo> columns(plans.size());
  for_each_column(gathered.rows(), gathered.cell_counts(), [&](size_t slot) {
    const auto encode = [&](const Gatherer& table, GatheredColumn column) {
      return ColumnEncoder(context, workspace, table, std::move(column), plans[slot])
          .encode(options, block);
    };
    GatheredColumn column = gathered.take(slot);
    if (column.numbers) {
      // The extremes stand for all rows, so that one set of rules gives every column its type.
      const std::optional<sdk::DataType>& type = column.stored_type;
      Gatherer extremes(workspace, 1, {type});
      gather_extremes(*column.numbers, extremes);
      columns[slot] = encode(extremes, extremes.take(0));
      if (write_plain(context, gathered, *column.numbers, options.typing, block, columns[slot])) {
        return;
      }
      column.intern_numbers();
      column.cells.close();
    }
    columns[slot] = encode(gathered, std::move(column));
  });
  return columns;
}

} // namespace assay::tables
