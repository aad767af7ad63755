// Records as tables: a row for each object, and a column for each key.
#include "json/offers.hpp"
#include "json/survey.hpp"

#include <assay/source.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace assay::json {
namespace {

// Valid JSON without the white space between its tokens, in `text` itself or in `scratch`.
std::string_view compact(std::string_view text, std::string& scratch) {
  const auto next_stop = [&](const char* at) {
    return skip_while(at, text.end(), [](Block block) {
      return block.any_of<' ', '\n', '\r', '\t'>() ^ Block::all;
    });
  };
  if (next_stop(text.begin()) == text.end()) {
    return text;
  }
  scratch.resize(text.size());
  size_t size = 0;
  bool in_string = false;
  bool escaped = false;
  for (const char byte : text) {
    scratch[size] = byte;
    size += in_string || !is_space(byte) ? 1 : 0;
    in_string ^= byte == '"' && !escaped;
    escaped = byte == '\\' && !escaped;
  }
  return size == text.size() ? text : std::string_view(scratch.data(), size);
}

using Shape = JsonTable::Shape;

// A keyed table's first column holds the ids.
template <Shape Form> class Rows : public Listener {
public:
  Rows(const sdk::Call& call, const Columns& columns, const std::vector<uint32_t>& slots,
       sdk::BatchWriter& writer)
      : call_(call), columns_(columns), slots_(slots), writer_(writer) {}

  void open(const char* bracket, bool /*is_object*/) {
    if (depth_ == 0) {
      record_ = bracket;
      matcher_.start_record();
      position_ = 0;
    } else if (depth_ == 1) {
      begin_value();
      nested_ = bracket;
    }
    ++depth_;
  }

  void close(const char* bracket, bool is_object) {
    if (--depth_ == 0 && (is_object || Form == Shape::rows)) {
      if (Form == Shape::keyed && slots_[0] != Columns::none) {
        set_text(slots_[0], id_);
      }
      slot_ = Columns::none;
      writer_.end_row(offset_of(call_, record_));
    } else if (is_wanted()) {
      const std::string_view text = compact({nested_, bracket + 1}, scratch_);
      writer_.set(slot_, ASSAY_CELL_JSON, text.data() == nested_ ? text : writer_.keep(text));
    }
  }

  [[gnu::always_inline]] void key(Quoted key) {
    if (depth_ == 1) {
      const uint32_t column =
          matcher_.match(key, [&](std::string_view name) { return columns_.find(name); });
      if (column == Columns::none) {
        fail_as_changed();
      }
      slot_ = slots_[column + (Form == Shape::keyed ? 1 : 0)];
    } else if (Form == Shape::keyed && depth_ == 0) {
      id_ = key;
    }
  }

  [[gnu::always_inline]] void string(Quoted value) {
    begin_value();
    if (is_wanted()) {
      set_text(slot_, value);
    }
  }

  [[gnu::always_inline]] void word(uint32_t kind, const char* begin, const char* end) {
    begin_value();
    if (is_wanted() && kind == ASSAY_EVENT_NULL) {
      writer_.set(slot_, ASSAY_CELL_NULL, {});
    } else if (is_wanted()) {
      writer_.set(slot_, kind == ASSAY_EVENT_NUMBER ? ASSAY_CELL_NUMBER : ASSAY_CELL_BOOLEAN,
                  {begin, end});
    }
  }

private:
  void begin_value() {
    if (Form == Shape::rows && depth_ == 1) {
      slot_ = slots_.at(position_++);
    }
  }

  [[gnu::always_inline]] void set_text(uint32_t slot, Quoted text) {
    writer_.set(slot, ASSAY_CELL_TEXT,
                text.escaped ? writer_.keep(text.decoded(scratch_)) : text.inside());
  }

  bool is_wanted() const { return depth_ == 1 && slot_ != Columns::none; }

  const sdk::Call& call_;
  const Columns& columns_;
  const std::vector<uint32_t>& slots_; // for each column, where it goes in a batch
  sdk::BatchWriter& writer_;
  KeyMatcher matcher_;
  size_t depth_ = 0;
  size_t position_ = 0;
  Quoted id_{};
  uint32_t slot_ = Columns::none;
  const char* record_ = nullptr;
  const char* nested_ = nullptr;
  std::string scratch_;
};

void report_no_tables(const sdk::Call& call, const Tables& tables) {
  if (tables.fault) {
    report(call, *tables.fault);
  } else if (tables.too_many) {
    call.unchecked({.code = "json.many-tables",
                    .message = fmt::format("the file has over {} arrays of objects", most_tables),
                    .help = "use a filter to read it, or to put the records in one array"});
  } else {
    call.error({.code = "json.no-table",
                .message = "the file has no records to read as a table: no array of objects, no "
                           "like objects by id, and no arrays under `columns` and `data`",
                .help = "use a filter to read it, or export an array of records (in pandas, "
                        "orient=\"records\")"});
  }
}

template <bool IsLines> class Source {
public:
  explicit Source(const sdk::Call& call)
      : call_(call),
        tables_(IsLines ? Tables{{{"", {text_begin(call), text_end(call)}, Shape::lines}}, {}}
                        : find_tables(call)),
        surveys_(tables_.found.size()) {
    if (tables_.found.empty()) {
      report_no_tables(call, tables_);
    }
  }

  std::vector<std::string> tables() const {
    std::vector<std::string> names;
    for (const JsonTable& table : tables_.found) {
      names.push_back(table.name);
    }
    return names;
  }

  std::vector<std::string> columns(uint32_t table) {
    Survey& survey = survey_of(table);
    const Shape shape = tables_.found[table].shape;
    std::vector<std::string> names = tables_.found[table].columns;
    if (shape == Shape::keyed && survey.columns.size() > 0) {
      names.emplace_back("_key");
    }
    std::ranges::copy(survey.columns.names(), std::back_inserter(names));
    // A table without columns may never be scanned, and must not pass for an empty one.
    if (names.empty() || shape == Shape::rows) {
      survey.refuse(call_);
    }
    return names;
  }

  void scan(uint32_t index, std::span<const uint32_t> wanted, const assay_batch_sink& sink) {
    Survey& survey = survey_of(index);
    const JsonTable& table = tables_.found[index];
    if (survey.refuse(call_)) {
      return;
    }
    warn(table, survey);
    std::vector<uint32_t> slots(columns(index).size(), Columns::none);
    for (uint32_t slot = 0; slot < wanted.size(); ++slot) {
      slots.at(wanted[slot]) = slot;
    }
    const auto deliver = [&](uint64_t part, uint32_t /*lane*/) {
      sdk::BatchWriter writer(sink, wanted.size(), part, ASSAY_PLACES_ARE_OFFSETS);
      const auto parse = [&](auto rows) {
        if (parse_part(call_, table, survey.parts[part], rows)) {
          fail_as_changed();
        }
      };
      if (table.shape == Shape::keyed) {
        parse(Rows<Shape::keyed>(call_, survey.columns, slots, writer));
      } else if (table.shape == Shape::rows) {
        parse(Rows<Shape::rows>(call_, survey.columns, slots, writer));
      } else {
        parse(Rows<Shape::records>(call_, survey.columns, slots, writer));
      }
      writer.flush();
    };
    if (sink.in_order == 0) {
      call_.parallel(survey.parts.size(), deliver);
      return;
    }
    for (uint64_t part = 0; part < survey.parts.size(); ++part) {
      deliver(part, 0);
    }
  }

private:
  Survey& survey_of(uint32_t table) {
    std::optional<Survey>& survey = surveys_.at(table);
    return survey ? *survey : survey.emplace(call_, tables_.found[table]);
  }

  void warn(const JsonTable& table, const Survey& survey) const {
    if (table.shape == Shape::lines && !IsLines) {
      call_.warning({.code = "json.lines",
                     .message = "the file has a value on each line, and was read as JSON Lines",
                     .help = "name the file .jsonl"});
    }
    if (table.has_row_labels) {
      call_.warning({.code = "json.row-labels",
                     .message = "the rows' labels under `index` are in no column",
                     .help = "to keep them, export after pandas' reset_index()"});
    }
    if (!tables_.error_key.empty() && tables_.error_key != table.name) {
      call_.warning(
          {.code = "json.error-key",
           .message = fmt::format("`{}` beside the table reports a failure, and is left out",
                                  tables_.error_key),
           .help = "check that the export finished"});
    } else if (!tables_.other_keys.empty() && call_.flag_setting("read.as_written")) {
      call_.warning({.code = "json.other-keys",
                     .message = fmt::format("keys beside the table are not checked: {}",
                                            fmt::join(tables_.other_keys, ", ")),
                     .help = "a JSON Schema can cover the whole document"});
    }
    survey.warn(call_);
  }

  const sdk::Call& call_;
  Tables tables_;
  std::vector<std::optional<Survey>> surveys_;
};

} // namespace

sdk::Offer document_source(std::string_view format) { return sdk::source<Source<false>>(format); }
sdk::Offer lines_source(std::string_view format) { return sdk::source<Source<true>>(format); }

} // namespace assay::json
