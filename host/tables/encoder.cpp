#include "tables/encoder.hpp"

#include "base/text.hpp"
#include "masks/embedded_json.hpp"
#include "os/pages.hpp"
#include "schema/decimal.hpp"
#include "tables/entries.hpp"
#include "tables/serial_dates.hpp"
#include "tables/table.hpp"
#include "tables/tokens.hpp"
#include "workers/job.hpp"

#include <algorithm>
#include <array>

namespace assay::tables {
namespace {

// The work is done on distinct cells; rows are passed only to count them and to write their codes.
class ColumnEncoder {
public:
  ColumnEncoder(const JobContext& context, Workspace& workspace, const Gatherer& table,
                GatheredColumn column, const ColumnPlan& plan)
      : context_(context), workspace_(workspace), table_(table), column_(std::move(column)),
        plan_(plan), counts_(workspace, column_.cells.size()), firsts_(workspace),
        refuses_(plan.masked && !context.mask().makes_tokens()) {}

  Json encode(const EncodingOptions& options, BlockWriter& block) {
    count_rows();
    TypingOptions typing = options.typing;
    typing.as_written = typing.as_written || contains(typing.text_columns, folded(plan_.name));
    ColumnSurvey survey(typing);
    EmbeddedJson json(context_.mask());
    const bool may_mask_keys = options.masks_keys && !plan_.masked;
    for_each_cell([&](const assay_cell& cell, const First& first) {
      survey.add(cell, counts_[first.code]);
      masks_keys_ = masks_keys_ || (may_mask_keys && starts_as_json(text_of(cell)) &&
                                    json.masked_field(text_of(cell)) != nullptr);
    });
    typing_ = survey.conclude();

    Json stored = Json::object();
    uint32_t entry_count = write_entries(refuses_ ? nullptr : &block, stored);
    if (typing_.type == ColumnType::real && entry_count <= firsts_.size() && !plan_.masked) {
      note_merged_numbers(entry_count);
    }
    Json layout = describe(entry_count - 1);
    if (refuses_) {
      EntryWriter entries(workspace_, &block, 2, false);
      entries.add(Value::of(Mask::placeholder), codes_[0]);
      entry_count = entries.finish(stored);
      std::fill(codes_.begin(), codes_.end(), entry_count - 1);
    }
    layout.update(stored);
    const size_t width = code_width(entry_count);
    layout.set("codes_at", width == 1   ? write_codes<uint8_t>(block)
                           : width == 2 ? write_codes<uint16_t>(block)
                                        : write_codes<uint32_t>(block));
    return layout;
  }

private:
  struct First {
    uint32_t code; // of a gathered cell
    uint32_t arrival;
  };
  struct Tally {
    uint64_t count = 0;
    uint64_t place = 0;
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
  template <typename Visit> void for_each_cell(Visit&& visit) const {
    for (size_t index = 0; index < firsts_.size(); ++index) {
      visit(column_.cells.cell(firsts_[index].code), firsts_[index]);
      if (index % steps_between_beats == 0) {
        context_.progress();
      }
    }
  }

  uint32_t write_entries(BlockWriter* block, Json& layout) {
    const bool makes_tokens = plan_.masked && !refuses_ && !plan_.is_hidden_already;
    std::optional<ValueMasker> masker;
    if (makes_tokens || masks_keys_) {
      masker.emplace(context_);
    }
    EntryWriter entries(workspace_, block, counts_.size(), !typing_.keeps_distinct || masks_keys_);
    std::string spelling;
    std::string hidden;
    for_each_cell([&](const assay_cell& cell, const First& first) {
      auto [value, remark] = typing_.read(cell, spelling);
      if (remark != Remark::none) {
        note(remark, first, spelling);
      }
      has_only_serials_ =
          has_only_serials_ &&
          (value.is_null() || (cell.kind < first_typed_kind && serials_.holds(value)));
      if (value.is_null()) {
        null_count_ += counts_[first.code];
      } else if (makes_tokens) {
        value = Value::of(spelling = masker->hide(value));
      } else if (masks_keys_ && masker->hide_keys(value.text, hidden)) {
        value = Value::of(hidden);
      }
      entries.add(value, codes_[first.code]);
    });
    return entries.finish(layout);
  }

  void note(Remark remark, const First& first, const std::string& spelling) {
    Tally& tally = tallies_[static_cast<size_t>(remark)];
    if (tally.count == 0) {
      tally.place = table_.place(first.arrival);
    }
    tally.count += counts_[first.code];
    if (remark == Remark::rounded) {
      using schema::Decimal;
      const bool is_first = least_rounded_.empty();
      if (is_first || Decimal(spelling) < Decimal(least_rounded_)) {
        least_rounded_ = spelling;
      }
      if (is_first || Decimal(spelling) > Decimal(greatest_rounded_)) {
        greatest_rounded_ = spelling;
      }
    }
  }

  // 1.1 and 1.10 may be two versions. 5 and 5.0 hardly are.
  void note_merged_numbers(uint32_t entry_count) {
    Buffer<uint8_t> is_met(workspace_, entry_count);
    Tally& tally = tallies_[static_cast<size_t>(Remark::merged)];
    for_each_cell([&](const assay_cell& cell, const First& first) {
      const auto plain =
          cell.kind == ASSAY_CELL_UNTYPED ? plain_number(text_of(cell)) : std::nullopt;
      if (!plain || is_whole(plain->real())) {
        return;
      }
      if (std::exchange(is_met[codes_[first.code]], 1) != 0 && tally.count++ == 0) {
        tally.place = table_.place(first.arrival);
      }
    });
  }

  Json describe(uint64_t distinct_count) const {
    Json layout = Json::object({{"index", plan_.index},
                                {"name", plan_.name},
                                {"type", type_name(plan_.masked ? ColumnType::text : typing_.type)},
                                {"masked", plan_.masked},
                                {"rows", table_.rows()},
                                {"null_count", null_count_},
                                {"distinct_count", distinct_count}});
    if (plan_.masked) {
      return layout;
    }
    if (const std::string description = typing_.description(); !description.empty()) {
      layout.set("read_as", description);
    }
    if (!typing_.unit.empty()) {
      layout.set("unit", typing_.unit);
    }
    if (typing_.time_form) {
      layout.set("time_form", typing_.time_form->pattern());
    }
    if (!least_rounded_.empty()) {
      layout.set("rounded_range", Json::array({least_rounded_, greatest_rounded_}));
    }
    if (has_only_serials_ && null_count_ < table_.rows()) {
      layout.slot("warnings")
          .push(Json::object(
              {{"code", "table.serial-date"},
               {"message", "numbers that may be a spreadsheet's serial dates were read as numbers"},
               {"help", "if they are, use date('1899-12-30', x || ' days') in SQL, or export them "
                        "as dates"},
               {"count", table_.rows() - null_count_},
               {"column", plan_.name},
               {"place", table_.place(firsts_[0].arrival)}}));
    }
    for (size_t remark = 0; remark < remark_count; ++remark) {
      if (const Tally& tally = tallies_[remark]; tally.count > 0) {
        layout.slot("warnings")
            .push(typing_.explain(static_cast<Remark>(remark)))
            .update(Json::object(
                {{"count", tally.count}, {"column", plan_.name}, {"place", tally.place}}));
      }
    }
    return layout;
  }

  template <typename Code> uint64_t write_codes(BlockWriter& block) const {
    const uint64_t start = block.reserve(table_.rows() * sizeof(Code));
    constexpr size_t bytes_in_a_write = size_t{28} << 10U;
    uint64_t offset = start;
    Buffer<Code> chunk(workspace_);
    size_t filled = 0;
    const auto flush = [&] {
      const std::string_view bytes = chunk.bytes().substr(0, filled * sizeof(Code));
      block.write(offset, bytes);
      offset += bytes.size();
      filled = 0;
      context_.progress();
    };
    for (const Run& run : table_.runs()) {
      chunk.grow_to(filled + run.size);
      column_.codes.with([&](const auto* gathered) {
        std::transform(gathered + run.first, gathered + run.first + run.size,
                       chunk.begin() + filled,
                       [codes = codes_.begin()](uint32_t code) { return codes[code]; });
      });
      if ((filled += run.size) * sizeof(Code) >= bytes_in_a_write) {
        flush();
      }
    }
    flush();
    return start;
  }

  const JobContext& context_;
  Workspace& workspace_;
  const Gatherer& table_;
  GatheredColumn column_;
  const ColumnPlan& plan_;
  Buffer<uint32_t> counts_; // by gathered code
  Buffer<First> firsts_;
  Buffer<uint32_t>& codes_ = counts_; // each takes the place of a count that has been used
  bool refuses_;
  bool masks_keys_ = false;
  SerialDates serials_ = SerialDates::likely_under(plan_.name);
  bool has_only_serials_ = serials_.last > 0;
  Typing typing_;
  uint64_t null_count_ = 0;
  std::array<Tally, remark_count> tallies_{};
  std::string least_rounded_;
  std::string greatest_rounded_;
};

} // namespace

BlockWriter::BlockWriter(const Policy& policy, uint64_t expected_size,
                         const os::Descriptor* scratch)
    : spilled_(expected_size > memory_budget(policy)) {
  if (spilled_ && scratch == nullptr) {
    fail_without_scratch_file();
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

os::Descriptor BlockWriter::finish() {
  append(" "); // so that the file holds all that was reserved
  os::write_at(file_, 0, std::string_view(head_).substr(0, size_));
  if (!spilled_) {
    os::seal(file_);
  }
  return std::move(file_);
}

Json encode_columns(const JobContext& context, Workspace& workspace, Gatherer& gathered,
                    const std::vector<ColumnPlan>& plans, const EncodingOptions& options,
                    BlockWriter& block) {
  Json::Array layouts(plans.size());
  for_each_column(gathered.rows(), gathered.cell_counts(), [&](size_t slot) {
    layouts[slot] = ColumnEncoder(context, workspace, gathered, gathered.take(slot), plans[slot])
                        .encode(options, block);
  });
  return layouts;
}

} // namespace assay::tables
