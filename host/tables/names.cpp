#include "tables/names.hpp"

#include "base/text.hpp"
#include "masks/embedded_json.hpp"
#include "masks/labels.hpp"
#include "policy/reading.hpp"
#include "tables/cell.hpp"
#include "tables/numbers.hpp"
#include "tables/tokens.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace assay::tables {
namespace {

using Names = std::vector<std::string>;

std::vector<ColumnName> made_unique(const Names& written, const Mask& mask) {
  std::unordered_set<std::string> reserved;
  for (const std::string& name : written) {
    reserved.insert(ascii_lower(trim(name)));
  }
  std::unordered_set<std::string> seen;
  std::unordered_map<std::string, size_t> last_numbers;
  std::vector<ColumnName> columns;
  for (const std::string& padded : written) {
    // A row of data that is taken for the header may hold JSON with masked keys.
    const bool is_document =
        !key_within(padded, [&](std::string_view key) { return mask.hides(key); }).empty();
    const std::string given(is_document ? "" : trim(padded));
    const std::string base = given.empty() ? fmt::format("column_{}", columns.size() + 1) : given;
    std::string name = base;
    // A name that the file has is never taken by one that is made up.
    if (!(given.empty() ? reserved : seen).insert(ascii_lower(base)).second) {
      size_t& number = last_numbers.emplace(ascii_lower(base), 1).first->second;
      do {
        name = fmt::format("{}_{}", base, ++number);
      } while (!reserved.insert(ascii_lower(name)).second);
    }
    columns.push_back(
        {name, is_document || mask.hides(base) || (name != base && mask.hides(name))});
  }
  return columns;
}

// The names, each after the masked label that stands over its column, if one does.
Names labelled_names(const JobContext& context, OpenFile& file, uint32_t table) {
  Names names = file.column_names(table);
  const MaskedLabels labels(context.mask(), file.facts(), table);
  for (std::string& name : names) {
    if (const std::string* label = labels.over(name)) {
      name.insert(0, *label + ' ');
    }
  }
  return names;
}

bool has_masked(const Names& names, const Mask& mask) {
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& name) { return mask.hides(name); });
}

// Such as "Email list" above a table.
bool is_title(const Names& names) {
  return !names.empty() && names[0].find_first_of(",;|\t") == std::string::npos &&
         std::all_of(names.begin() + 1, names.end(), std::mem_fn(&std::string::empty)) &&
         names[0].find(' ') != std::string::npos;
}

std::optional<Names> names_if_readable(const JobContext& context, const std::string& path,
                                       const Json& reading, uint32_t table) {
  try {
    OpenFile file(context, path, reading);
    return labelled_names(context, file, table);
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::failed) {
      throw;
    }
    return std::nullopt;
  }
}

// The names as the owner's own options give them. Where those do not read the file, a masked name
// counts if any likely option shows it.
Names owners_names(const JobContext& context, const OpenFile& file, const Json& owners,
                   uint32_t table) {
  constexpr int last_likely_header = 10;
  const std::string& path = file.input().name();
  if (auto names = names_if_readable(context, path, owners, table)) {
    return std::move(*names);
  }
  Json::Array encodings{file.reading()["encoding"]};
  if (encodings[0] != owners["encoding"]) {
    encodings.insert(encodings.end(), {owners["encoding"], "iso-8859-1", "utf-16"});
  }
  for (const Json& encoding : encodings) {
    Json trial = owners;
    trial.set("encoding", encoding);
    auto names = names_if_readable(context, path, trial, table);
    const bool has_header = names.has_value();
    for (int row = 1; !has_header && row <= last_likely_header; ++row) {
      trial.set("header_row", row);
      names = names_if_readable(context, path, trial, table);
      if (names && is_title(*names)) {
        names.reset();
      } else if (names && has_masked(*names, context.mask())) {
        break;
      }
    }
    if (names && has_masked(*names, context.mask())) {
      return std::move(*names);
    }
  }
  return {};
}

bool mentions_masked_name(const JobContext& context, std::string_view text) {
  constexpr size_t piece = size_t{64} << 10U;
  constexpr size_t overlap = 256;
  for (size_t at = 0; at < text.size(); at += piece) {
    if (context.mask().hides(as_utf8(text.substr(at, piece + overlap)))) {
      return true;
    }
    context.progress();
  }
  return false;
}

// A row of data nearly always has a figure or an address. A year can be a column's name.
bool may_be_header(const assay_batch& batch, size_t width, uint64_t row) {
  const auto is_filled = [&](const assay_cell* cells) {
    return cells[row].kind != ASSAY_CELL_NULL;
  };
  const bool is_title =
      width > 1 && std::count_if(batch.columns, batch.columns + width, is_filled) < 2;
  return !is_title &&
         std::all_of(batch.columns, batch.columns + width, [&](const assay_cell* cells) {
           const std::string_view text = text_of(cells[row]);
           const bool is_year =
               text.size() == 4 && (text.starts_with("19") || text.starts_with("20"));
           return cells[row].kind == ASSAY_CELL_NULL || text.empty() || is_year ||
                  (!is_digit(text.front()) && text.find('@') == std::string_view::npos);
         });
}

// Once a header is named, the rows below it count as data, even a second table and its header.
bool has_masked_header_below(const JobContext& context, const OpenFile& file, uint32_t table,
                             const std::vector<ColumnName>& columns) {
  std::vector<uint32_t> all(columns.size());
  std::iota(all.begin(), all.end(), 0);
  std::atomic<bool> found = false;
  const auto search = [&](const assay_batch& batch) {
    for (uint64_t row = 0; row < batch.rows && !found; ++row) {
      const auto is_masked_name = [&](uint32_t index) {
        const assay_cell& cell = batch.columns[index][row];
        return cell.kind != ASSAY_CELL_NULL && !columns[index].masked &&
               !starts_as_json(text_of(cell)) && std::ranges::count(text_of(cell), ' ') < 4 &&
               context.mask().hides(text_of(cell));
      };
      if (may_be_header(batch, all.size(), row) && std::ranges::any_of(all, is_masked_name)) {
        found = true;
      }
    }
  };
  OpenFile(context, file.input().name(), file.reading()).scan(table, all, search);
  return found;
}

// Whether the header that was named may be a row of a table whose own header, above it, has a
// masked name. A title has one cell, and data has figures or addresses.
bool has_masked_header_above(const JobContext& context, const OpenFile& file, uint32_t table) {
  const uint64_t named = file.reading()["header_row"].count();
  if (!file.is_text()) {
    Json bare = file.reading();
    bare.set("header_row", 0);
    OpenFile whole(context, file.input().name(), bare);
    return has_masked_header_below(context, whole, table,
                                   std::vector<ColumnName>(whole.column_names(table).size()));
  }
  constexpr std::string_view separators = ",;|\t";
  std::string_view rest = file.decoded_input().bytes();
  for (uint64_t line = 1; line < named && !rest.empty(); ++line) {
    std::string_view text = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(text.size());
    rest.remove_prefix(std::min<size_t>(rest.starts_with("\r\n") ? 2 : 1, rest.size()));
    text = text.substr(0, text.find_last_not_of(separators) + 1);
    if (text.find_first_of(separators) != std::string_view::npos && !is_digit(text.front()) &&
        text.find('@') == std::string_view::npos && context.mask().hides(as_utf8(text))) {
      return true;
    }
  }
  return false;
}

// Whether the cells part at other places than with the owner's separator, quote and encoding.
bool parts_otherwise(const JobContext& context, const OpenFile& file, uint32_t table,
                     const Json& owners, const Names& written) {
  const auto changes_names = [&](const char* option, bool if_unreadable) {
    Json trial = file.reading();
    if (trial[option] == owners[option]) {
      return false;
    }
    trial.set(option, owners[option]);
    const auto names = names_if_readable(context, file.input().name(), trial, table);
    return names ? names->size() != written.size() || (if_unreadable && written.size() == 1)
                 : if_unreadable;
  };
  const Json& quote = file.reading()["quote"];
  return file.is_text() && ((quote != owners["quote"] && quote.text() != "\"") ||
                            changes_names("delimiter", true) || changes_names("encoding", false));
}

// Another header, separator, quote or encoding could show a masked column under another name.
void keep_masks(const JobContext& context, const OpenFile& file, uint32_t table,
                const Names& written, std::vector<ColumnName>& columns) {
  const Json owners = ReadingRules(context.policy(), {}).for_file(file.input().name());
  const auto differs = [&](const char* option) { return file.reading()[option] != owners[option]; };
  const bool moves_cells = differs("delimiter") || differs("encoding");
  if (!moves_cells && !differs("header_row") && !differs("quote")) {
    return;
  }
  const Names usual = owners_names(context, file, owners, table);
  const bool cells_stay = usual.size() == written.size() &&
                          (!differs("quote") || file.reading()["quote"].text() == "\"");
  const bool only_lacks_header = !moves_cells && file.reading()["header_row"] == Json(0);
  for (size_t index = 0; index < usual.size(); ++index) {
    if (!context.mask().hides(usual[index])) {
      continue;
    }
    if (!cells_stay || (!only_lacks_header && written[index] != usual[index])) {
      refuse("{}: these reading options could show a masked column under another name; leave them "
             "out, or have the owner set them in a [[files]] rule of the policy. {}",
             file.input().name(), context.mask().explain(usual[index]));
    }
    columns[index].masked = true;
  }
  const bool shows_masked_column =
      columns.size() > 1 && std::ranges::any_of(columns, &ColumnName::masked);
  if ((!shows_masked_column && parts_otherwise(context, file, table, owners, written) &&
       (mentions_masked_name(context, file.decoded_input().bytes()) ||
        (differs("encoding") && mentions_masked_name(context, file.input().bytes())))) ||
      (differs("header_row") && (has_masked_header_below(context, file, table, columns) ||
                                 (std::ranges::none_of(columns, &ColumnName::masked) &&
                                  has_masked_header_above(context, file, table))))) {
    refuse("{}: these reading options could show a masked field that the file names outside this "
           "header; leave them out, or have the owner set them in a [[files]] rule of the policy",
           file.input().name());
  }
}

} // namespace

std::vector<ColumnName> name_columns(const JobContext& context, OpenFile& file, uint32_t table) {
  const Names& written = file.column_names(table);
  if (const std::string& key = file.masked_key(table); !key.empty()) {
    refuse("Refused: the table lies below a masked key. {}", context.mask().explain(key));
  }
  std::vector<ColumnName> columns = made_unique(written, context.mask());
  if (!context.mask().empty()) {
    const Names labelled = labelled_names(context, file, table);
    for (size_t index = 0; index < columns.size(); ++index) {
      columns[index].masked = columns[index].masked || labelled[index] != written[index];
    }
    keep_masks(context, file, table, labelled, columns);
  }
  return columns;
}

Names repeated_names(const Names& written) {
  std::unordered_map<std::string_view, size_t> uses;
  Names repeated;
  for (const std::string& name : written) {
    if (!trim(name).empty() && ++uses[trim(name)] == 2) {
      repeated.emplace_back(trim(name));
    }
  }
  return repeated;
}

} // namespace assay::tables
