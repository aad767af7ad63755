#include "tables/union_provider.hpp"

#include "base/digest.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "loader/typed_batch.hpp"
#include "masks/plan.hpp"
#include "tables/jobs.hpp"
#include "tables/typing.hpp"

#include <assay/column_data.hpp>

#include <algorithm>
#include <unordered_map>

namespace assay::tables {
namespace {

// A place holds its layer's number above the layer's own place.
constexpr uint32_t place_bits = 44;
constexpr size_t most_layers = size_t{1} << (64 - place_bits);
constexpr uint64_t rows_for_a_mark = 256;

// One member's table.
struct Layer {
  size_t file;
  uint32_t table;
  std::string sheet;
  std::vector<uint32_t> columns{}; // for each of its own, the index in the stack
};

ColumnSurvey survey_of(std::span<const assay_cell> cells, const TypingOptions& options) {
  ColumnSurvey survey(options);
  for (const assay_cell& cell : cells) {
    if (cell.kind != ASSAY_CELL_NULL) {
      survey.add(cell, 1);
    }
  }
  return survey;
}

// The decimal mark that these cells would be read with alone, or 0 if they have no use for one.
char decimal_mark_of(std::span<const assay_cell> cells, const TypingOptions& options) {
  const bool has_marks = std::ranges::any_of(cells, [](const assay_cell& cell) {
    return cell.kind == ASSAY_CELL_UNTYPED &&
           text_of(cell).find_first_of(".,") != std::string::npos;
  });
  const Typing typing = has_marks ? survey_of(cells, options).conclude("") : Typing{};
  return typing.type == ColumnType::integer || typing.type == ColumnType::real ? typing.decimal_mark
                                                                               : '\0';
}

// What the first cells of a column hold, as far as one file's type could clash with another's.
std::string_view sort_of(std::span<const assay_cell> cells, const TypingOptions& options) {
  const ColumnSurvey survey = survey_of(cells, options);
  const Typing typing = survey.conclude("");
  if (survey.filled() == 0) {
    return "";
  }
  if (typing.type == ColumnType::integer || typing.type == ColumnType::real) {
    return "numbers";
  }
  if (typing.type == ColumnType::date || typing.type == ColumnType::datetime ||
      typing.doubts_order) {
    return "dates";
  }
  return typing.type == ColumnType::boolean ? "booleans" : "text";
}

assay_cell text_cell(const std::string& text) {
  return {text.data(), static_cast<uint32_t>(text.size()), ASSAY_CELL_TEXT};
}

// A typed column whose every row has one cell: NULL, or text.
class RepeatedColumn {
public:
  RepeatedColumn(const sdk::DataType& type, const assay_cell& cell, size_t rows) : data_{type} {
    if (cell.kind == ASSAY_CELL_NULL) {
      data_.present.resize(rows);
    } else {
      entry_.push_back(text_of(cell));
      data_ = {type, {sizeof(int32_t), std::string(rows * sizeof(int32_t), '\0')}, &entry_};
    }
    leased_ = std::make_unique<sdk::ArrowExport>(std::span(&data_, 1), rows);
  }

  sdk::ColumnView view() const { return {*leased_->array()->children[0], data_.type}; }

private:
  sdk::ValueList entry_;
  sdk::ColumnData data_;
  std::unique_ptr<sdk::ArrowExport> leased_;
};

class UnionProvider final : public Provider {
public:
  UnionProvider(const JobContext& context, const TableFile& file)
      : context_(context), whole_(file),
        files_(file.members), names_{std::string(file_name(file.path))} {
    if (files_.empty()) {
      files_.push_back({file.path, ""});
    }
    Digest versions;
    for (size_t index = 0; index < files_.size(); ++index) {
      versions_.push_back(open(index).version());
      versions.add(versions_.back());
      add_file(index);
      context.progress();
    }
    version_ = versions.hex();
    own_width_ = columns_.size();
    if (!file.members.empty()) {
      add_origin("_file");
    }
    if (file.all_tables) {
      add_origin("_sheet");
    }
    for (ColumnName& column : is_typed_ ? std::span<ColumnName>() : columns_) {
      column.stored_type.reset();
    }
  }

  const std::vector<std::string>& tables() const override { return names_; }
  std::vector<ColumnName> columns(uint32_t) override { return columns_; }
  TableOutline outline(uint32_t) override {
    return {.name = names_.front(), .columns = columns_, .takes_hints = is_typed_};
  }
  std::optional<uint64_t> row_count(uint32_t) override {
    return is_typed_ ? row_count_ : std::nullopt;
  }
  std::string version() const override { return version_; }
  Traits traits() const override { return traits_; }
  ReadingOptions reading() const override { return reading_; }

  Places scan(const Scan& scan, const BatchListener& accept) override {
    sorts_.assign(columns_.size(), {});
    marks_.assign(columns_.size(), {});
    rows_ = 0;
    for (size_t number = 0; number < layers_.size() && rows_ <= scan.row_limit; ++number) {
      scan_layer(number, scan, accept);
    }
    return Places::rows;
  }

  Receipt take_receipt(uint32_t) override {
    if (!whole_.left_out.empty()) {
      warnings_.push_back({.code = "table.files-left-out",
                           .message = "a file of a kind that holds no table was left out",
                           .help = "if it is data, name its format with the option `as`",
                           .count = whole_.left_out.size(),
                           .member = whole_.left_out.front()});
    }
    return {
        .table = names_.front(), .delimiter = delimiter_, .warnings = std::exchange(warnings_, {})};
  }

  std::string member_at(uint64_t place) const override {
    return label_of(layers_.at(place >> place_bits));
  }

  void locate(std::span<uint64_t> places) override {
    while (!places.empty()) {
      const uint64_t number = places.front() >> place_bits;
      size_t count = 0;
      for (; count < places.size() && places[count] >> place_bits == number; ++count) {
        places[count] -= number << place_bits;
      }
      open(layers_.at(number).file).locate(places.first(count));
      places = places.subspan(count);
    }
  }

private:
  // The first layer that had cells in a column, and what they were.
  struct Sort {
    size_t layer = 0;
    std::string_view name{};
  };
  // How a layer would read a column's numbers, were it alone.
  struct DecimalMark {
    size_t layer = 0;
    char mark = 0;
    std::string delimiter{};
  };

  // One file is open at a time, as there may be thousands.
  Provider& open(size_t file) {
    if (!open_ || open_file_ != file) {
      open_.reset();
      open_ = open_provider(context_, {files_[file].path, whole_.reading});
      open_file_ = file;
      if (file < versions_.size() && open_->version() != versions_[file]) {
        fail_as_changed(files_[file].path);
      }
    }
    return *open_;
  }

  void add_file(size_t file) {
    Provider& provider = open(file);
    const std::string& path = files_[file].path;
    if (provider.traits().hides_values) {
      fail("{}: a database cannot be part of one table with others; name its tables in a UNION ALL",
           path);
    }
    const ReadingOptions own = provider.reading();
    if (file == 0) {
      reading_ = own;
      traits_ = provider.traits();
    } else if (std::tie(own.decimal_mark, own.date_order, own.text_columns, own.null_values) !=
               std::tie(reading_.decimal_mark, reading_.date_order, reading_.text_columns,
                        reading_.null_values)) {
      fail("{}: the policy gives it other reading options than {}; name each as a source of its "
           "own, and join them with UNION ALL",
           path, files_.front().path);
    }
    traits_.is_workbook = traits_.is_workbook || provider.traits().is_workbook;
    size_t chosen = 0;
    size_t count = 0;
    for (uint32_t table = 0; table < provider.tables().size(); ++table) {
      if (!whole_.only_table.empty() &&
          folded(provider.tables()[table]) != folded(whole_.only_table)) {
        continue;
      }
      ++chosen;
      const TableOutline outline = provider.outline(table);
      if (!outline.columns.empty()) {
        add_layer({file, table, outline.name}, outline.columns);
        ++count;
        is_typed_ = is_typed_ && outline.takes_hints;
        const auto rows = is_typed_ && row_count_ ? provider.row_count(table) : std::nullopt;
        row_count_ = rows ? std::optional(*rows + row_count_.value_or(0)) : std::nullopt;
      }
    }
    if (chosen == 0 && !whole_.only_table.empty()) {
      fail("{}: it has no table `{}`; it has: {}", path, whole_.only_table,
           join(provider.tables(), ", "));
    }
    if (count > 1 && !whole_.all_tables) {
      fail("{}: it has {}, so it is not clear which belongs with the other files; name one, or * "
           "for all, in the option `table` (--read NAME:table=...)",
           path, counted(count, "table"));
    }
    // A file that has no columns may be damaged, which only a scan tells.
    if (count == 0 && !provider.tables().empty()) {
      provider.scan({}, [](const assay_batch&) {});
    }
  }

  void add_layer(Layer layer, const std::vector<ColumnName>& columns) {
    if (layers_.size() == most_layers) {
      fail("{}: at most {} tables can be read as one; name fewer", whole_.path,
           with_commas(most_layers));
    }
    for (const ColumnName& column : columns) {
      const auto [known, is_new] =
          indexes_.emplace(ascii_lower(composed(column.name)), columns_.size());
      if (is_new) {
        columns_.push_back(column);
      }
      layer.columns.push_back(known->second);
      columns_[known->second].masked = columns_[known->second].masked || column.masked;
      combine(columns_[known->second].mask, column.mask);
      if (columns_[known->second].stored_type != column.stored_type) {
        columns_[known->second].stored_type.reset();
      }
    }
    layers_.push_back(std::move(layer));
  }

  void add_origin(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; indexes_.contains(name); ++number) {
      name = fmt::format("{}_{}", wanted, number);
    }
    columns_.push_back({.name = name, .stored_type = sdk::DataType{}});
  }

  std::string label_of(const Layer& layer) const {
    const std::string& file = files_[layer.file].label;
    return !whole_.all_tables ? file : file.empty() ? layer.sheet : file + ": " + layer.sheet;
  }

  // What every row of a layer has in a column that is not one of its own.
  assay_cell filler(const Layer& layer, uint32_t column) const {
    if (column < own_width_) {
      return {};
    }
    const bool is_file = column == own_width_ && !whole_.members.empty();
    return text_cell(is_file ? files_[layer.file].label : layer.sheet);
  }

  void scan_layer(size_t number, const Scan& whole, const BatchListener& accept) {
    const Layer& layer = layers_[number];
    Scan scan = whole;
    scan.table = layer.table;
    scan.columns.clear();
    scan.hints.clear();
    scan.row_limit -= whole.row_limit < UINT64_MAX ? rows_.load() : 0;
    // For each column that is asked for, its slot in the layer's batches.
    std::vector<std::optional<size_t>> slots(whole.columns.size());
    for (uint32_t own = 0; own < layer.columns.size(); ++own) {
      const auto found = std::ranges::lower_bound(whole.columns, layer.columns[own]);
      if (found != whole.columns.end() && *found == layer.columns[own]) {
        slots[found - whole.columns.begin()] = scan.columns.size();
        scan.columns.push_back(own);
      }
    }
    if (whole.accept_typed) {
      for (Hint hint : whole.hints) {
        const auto own = std::ranges::find(layer.columns, hint.column);
        hint.column = own - layer.columns.begin();
        if (own != layer.columns.end()) {
          scan.hints.push_back(std::move(hint));
        }
      }
      scan.accept_typed = [&](const TypedBatch& batch) { pass_typed(number, whole, slots, batch); };
    }
    bool is_sampled = false; // only the thread of the first part uses it
    std::vector<char> marks(slots.size());
    Provider& provider = open(layer.file);
    provider.scan(scan, [&](assay_batch batch) {
      std::vector<std::vector<assay_cell>> fillers;
      std::vector<const assay_cell*> columns;
      for (size_t slot = 0; slot < slots.size(); ++slot) {
        columns.push_back(
            slots[slot]
                ? batch.columns[*slots[slot]]
                : fillers.emplace_back(batch.rows, filler(layer, whole.columns[slot])).data());
      }
      std::vector<uint64_t> places(batch.places, batch.places + batch.rows);
      for (uint64_t& place : places) {
        place += uint64_t{number} << place_bits;
      }
      batch.columns = columns.data();
      batch.places = places.data();
      if (batch.part == 0 && !std::exchange(is_sampled, true)) {
        compare_sorts(number, whole.columns, batch);
        for (size_t slot = 0; slot < marks.size(); ++slot) {
          marks[slot] =
              decimal_mark_of({batch.columns[slot], std::min(batch.rows, rows_for_a_mark)},
                              TypingOptions::from(reading_));
        }
      }
      batch.part += uint64_t{number} << place_bits;
      rows_ += batch.rows;
      accept(batch);
    });
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      if (!slots[slot] && whole.columns[slot] < own_width_) {
        warn(layer, {.code = "table.absent-column",
                     .message = "a file or sheet lacks this column, so its rows have NULL there",
                     .help = "if it has the column under another name, join the two with coalesce",
                     .column = columns_[whole.columns[slot]].name});
      }
    }
    Receipt receipt = provider.take_receipt(layer.table);
    for (size_t slot = 0; slot < marks.size(); ++slot) {
      require_one_mark(whole.columns[slot], {number, marks[slot], receipt.delimiter});
    }
    delimiter_ = number == 0 || receipt.delimiter == delimiter_ ? receipt.delimiter : "";
    for (Warning& warning : receipt.warnings) {
      warn(layer, std::move(warning));
    }
  }

  void pass_typed(size_t number, const Scan& whole, std::span<const std::optional<size_t>> slots,
                  const TypedBatch& own) {
    const uint64_t shift = uint64_t{number} << place_bits;
    TypedBatch batch{own.part + shift, own.first_row + shift, own.rows, {}};
    std::deque<RepeatedColumn> fillers;
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      const uint32_t column = whole.columns[slot];
      batch.columns.push_back(
          slots[slot] ? own.columns[*slots[slot]]
                      : fillers
                            .emplace_back(columns_[column].stored_type.value_or(sdk::DataType{}),
                                          filler(layers_[number], column), own.rows)
                            .view());
    }
    rows_ += own.rows;
    whole.accept_typed(batch);
  }

  void compare_sorts(size_t number, const std::vector<uint32_t>& columns,
                     const assay_batch& batch) {
    constexpr uint64_t sample_rows = 64;
    const TypingOptions options = TypingOptions::from(reading_);
    for (size_t slot = 0; slot < columns.size() && columns[slot] < own_width_; ++slot) {
      const ColumnName& column = columns_[columns[slot]];
      const std::string_view own =
          column.masked || contains(options.text_columns, folded(column.name))
              ? ""
              : sort_of({batch.columns[slot], std::min(batch.rows, sample_rows)}, options);
      Sort& first = sorts_[columns[slot]];
      if (first.name.empty()) {
        first = {number, own};
      } else if (!own.empty() && own != first.name) {
        warn(layers_[number],
             {.code = "table.differing-types",
              .message = fmt::format("the column starts with {} here, and with {} in {}", own,
                                     first.name, label_of(layers_[first.layer])),
              .help = "it has one type for all rows; check that it means the same everywhere",
              .column = column.name});
      }
    }
  }

  // One file's 2,5 settles what another's 1.500 means only if one program wrote both.
  void require_one_mark(uint32_t column, DecimalMark own) {
    DecimalMark& first = marks_[column];
    if (first.mark == 0) {
      first = std::move(own);
    } else if (own.mark != 0 && own.mark != first.mark && own.delimiter != first.delimiter &&
               !columns_[column].masked) {
      fail("{}: `{}` has a decimal point in one of {} and {}, and a decimal comma in the other; "
           "name each as a source of its own, and join them with UNION ALL",
           names_.front(), columns_[column].name, label_of(layers_[first.layer]),
           label_of(layers_[own.layer]));
    }
  }

  void warn(const Layer& layer, Warning warning) {
    const auto known = std::ranges::find_if(warnings_, [&](const Warning& other) {
      return other.code == warning.code && other.column == warning.column;
    });
    if (known != warnings_.end()) {
      known->count += warning.count;
    } else {
      warning.member = label_of(layer);
      warnings_.push_back(std::move(warning));
    }
  }

  const JobContext& context_;
  TableFile whole_;
  std::vector<Member> files_;
  std::vector<std::string> names_;
  std::vector<std::string> versions_; // by file
  std::string version_;
  Traits traits_;
  ReadingOptions reading_;
  std::vector<Layer> layers_;
  std::vector<ColumnName> columns_;
  std::unordered_map<std::string, uint32_t> indexes_; // by name in lower case
  size_t own_width_ = 0;                              // without `_file` and `_sheet`
  bool is_typed_ = true;                              // every layer gives typed batches
  std::optional<uint64_t> row_count_ = 0;

  std::unique_ptr<Provider> open_;
  size_t open_file_ = 0;

  // Of the scan.
  std::atomic<uint64_t> rows_ = 0;
  std::vector<Sort> sorts_;        // by column
  std::vector<DecimalMark> marks_; // likewise
  std::string delimiter_;          // if all have the same
  std::vector<Warning> warnings_;
};

} // namespace

std::unique_ptr<Provider> open_stack(const JobContext& context, const TableFile& file) {
  return std::make_unique<UnionProvider>(context, file);
}

} // namespace assay::tables
