#include "workers/reading_guard.hpp"

#include "base/text.hpp"
#include "masks/embedded_json.hpp"
#include "policy/reading.hpp"
#include "workers/shapes.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

namespace assay {
namespace {

using Names = std::vector<std::string>;

bool starts_with_figure(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

// The names, each after the masked label that hides its column, if one does.
Names labelled_names(const TableShape& shape) {
  Names names = shape.names;
  for (size_t index = 0; index < names.size(); ++index) {
    if (const TableShape::Column& column = shape.columns[index]; !column.label.empty()) {
      names[index] = column.name_is_value ? column.label : column.label + ' ' + names[index];
    }
  }
  return names;
}

// A document's shape lacks the labels of pairs, which come first.
bool is_same_column(const std::string& written, const std::string& usual) {
  return written == usual || (gives_value(role_of(written)) && usual.ends_with(' ' + written));
}

// Such as "Email list" above a table.
bool is_title(const Names& names) {
  return !names.empty() && names[0].find_first_of(",;|\t") == std::string::npos &&
         std::all_of(names.begin() + 1, names.end(), std::mem_fn(&std::string::empty)) &&
         names[0].find(' ') != std::string::npos;
}

// A row of data nearly always has a figure or an address. A year can be a column's name.
bool may_be_header(std::span<const std::string_view> cells) {
  const bool is_title = cells.size() > 1 && std::ranges::count(cells, "") + 2 > std::ssize(cells);
  return !is_title && std::ranges::all_of(cells, [](std::string_view text) {
    return is_year(text) || (!starts_with_figure(text) && text.find('@') == std::string_view::npos);
  });
}

// A file as a caller would read it, beside the owner's reading.
class Rereading {
public:
  Rereading(const JobContext& context, const Offering& format, const std::string& path,
            const Json& reading, const Json& owners, uint32_t table)
      : context_(context), mask_(context.mask()), format_(format), input_(context.open(path)),
        reading_(reading), owners_(owners), table_(table),
        is_text_(format.details["text"].is_true()) {}

  // A wrong encoding scrambles a document's keys, and its values can be unscrambled.
  void keep_keys() const {
    if (!is_text_ || !differs("encoding")) {
      return;
    }
    bool is_whole = true;
    const Input asked = decoded(reading_, is_whole);
    const Input usual = decoded(owners_, is_whole = true);
    // Where the owner's reading fails, the caller's is right if it shows the names.
    const bool is_legible = is_whole && usual.bytes().find('\0') == std::string_view::npos;
    if (is_legible ? asked.bytes() != usual.bytes() && mentions_masked_name(usual.bytes())
                   : mentions_masked_name(input_.bytes()) && !mentions_masked_name(asked.bytes())) {
      refuse_options("a masked field under another name");
    }
  }

  void keep_columns(TableShape& shape) const {
    const Names written = labelled_names(shape);
    const Names usual = owners_names();
    const bool cells_stay = usual.size() == written.size() && !has_odd_quote();
    const bool only_lacks_header =
        !differs("delimiter") && !differs("encoding") && reading_["header_row"] == Json(0);
    for (size_t index = 0; index < usual.size(); ++index) {
      if (!mask_.hides(usual[index])) {
        continue;
      }
      if (!cells_stay || (!only_lacks_header && !is_same_column(written[index], usual[index]))) {
        refuse_options("a masked column under another name", ". " + mask_.explain(usual[index]));
      }
      if (!shape.hides(index)) {
        shape.columns[index].label = usual[index];
      }
    }
    std::vector<bool> masked;
    for (size_t index = 0; index < written.size(); ++index) {
      masked.push_back(shape.hides(index));
    }
    const bool has_masked = std::ranges::count(masked, true) > 0;
    if ((!(has_masked && masked.size() > 1) && parts_otherwise(written) && has_masked_name()) ||
        (differs("header_row") && (has_masked_header_below(reading_, masked) ||
                                   (!has_masked && has_masked_header_above())))) {
      refuse_options("a masked field that the file names outside this header");
    }
  }

private:
  bool differs(const char* option) const { return reading_[option] != owners_[option]; }
  bool has_odd_quote() const { return differs("quote") && reading_["quote"].text() != "\""; }

  [[noreturn]] void refuse_options(std::string_view what, std::string_view why = {}) const {
    refuse(
        "Refused: {}: these reading options could show {}; leave them out, or have the owner set "
        "them in a [[files]] rule of the policy{}",
        input_.name(), what, why);
  }

  Input decoded(const Json& options, bool& is_whole) const {
    return input_.decoded(options.has("encoding") ? options["encoding"].text() : "utf-8", is_whole);
  }

  bool mentions_masked_name(std::string_view text) const {
    constexpr size_t piece = size_t{64} << 10U;
    constexpr size_t overlap = 256;
    for (size_t at = 0; at < text.size(); at += piece) {
      if (mask_.hides(as_utf8(text.substr(at, piece + overlap)))) {
        return true;
      }
      context_.progress();
    }
    return false;
  }

  bool has_masked_name() const {
    bool is_whole = true;
    return mentions_masked_name(input_.bytes()) ||
           (reading_.has("encoding") && mentions_masked_name(decoded(reading_, is_whole).bytes()));
  }

  bool has_masked(const Names& names) const {
    return std::ranges::any_of(names, [&](const std::string& name) { return mask_.hides(name); });
  }

  std::optional<Names> names_if_readable(const Json& reading) const {
    const auto shape = shape_if_readable(context_, format_, input_, reading, table_, Pairs::read);
    return shape ? std::optional(labelled_names(*shape)) : std::nullopt;
  }

  // Where the owner's options do not read the file, a masked name counts if any likely option
  // shows it.
  Names owners_names() const {
    constexpr int last_likely_header = 10;
    if (auto names = names_if_readable(owners_)) {
      return std::move(*names);
    }
    Json::Array encodings{reading_["encoding"]};
    if (differs("encoding")) {
      encodings.insert(encodings.end(), {owners_["encoding"], "iso-8859-1", "utf-16"});
    }
    for (const Json& encoding : encodings) {
      Json trial = owners_;
      trial.set("encoding", encoding);
      auto names = names_if_readable(trial);
      const bool has_header = names.has_value();
      for (int row = 1; !has_header && row <= last_likely_header; ++row) {
        trial.set("header_row", row);
        names = names_if_readable(trial);
        if (names && is_title(*names)) {
          names.reset();
        } else if (names && has_masked(*names)) {
          break;
        }
      }
      if (names && has_masked(*names)) {
        return std::move(*names);
      }
    }
    return {};
  }

  // Once a header is named, the rows below it count as data, even a second table and its header.
  bool has_masked_header_below(const Json& reading, std::vector<bool> masked) const {
    SourceCall source(context_, format_, input_, reading);
    masked.resize(source.columns(table_).size());
    std::vector<uint32_t> all(masked.size());
    std::iota(all.begin(), all.end(), 0);
    std::atomic<bool> found = false;
    const auto search = [&](const assay_batch& batch) {
      std::vector<std::string_view> cells(all.size());
      const auto is_masked_name = [&](uint32_t index) {
        return !masked[index] && !starts_as_json(cells[index]) &&
               std::ranges::count(cells[index], ' ') < 4 && mask_.hides(cells[index]);
      };
      for (uint64_t row = 0; row < batch.rows && !found; ++row) {
        take_row(batch, row, cells);
        if (may_be_header(cells) && std::ranges::any_of(all, is_masked_name)) {
          found = true;
        }
      }
    };
    source.scan(table_, all, search, false);
    return found;
  }

  // Whether the header that was named may be a row of a table whose own header, above it, has a
  // masked name. A title has one cell, and data has figures or addresses.
  bool has_masked_header_above() const {
    if (!is_text_) {
      Json bare = reading_;
      bare.set("header_row", 0);
      return has_masked_header_below(bare, {});
    }
    constexpr std::string_view separators = ",;|\t";
    const PluginCall decoding(context_, format_, input_, reading_);
    std::string_view rest = decoding.input().bytes();
    for (uint64_t line = 1; line < reading_["header_row"].count() && !rest.empty(); ++line) {
      std::string_view text = rest.substr(0, rest.find_first_of("\r\n"));
      rest.remove_prefix(text.size());
      rest.remove_prefix(std::min<size_t>(rest.starts_with("\r\n") ? 2 : 1, rest.size()));
      text = text.substr(0, text.find_last_not_of(separators) + 1);
      if (text.find_first_of(separators) != std::string_view::npos && !starts_with_figure(text) &&
          text.find('@') == std::string_view::npos && mask_.hides(as_utf8(text))) {
        return true;
      }
    }
    return false;
  }

  // Whether the cells part at other places than with the owner's separator, quote and encoding.
  bool parts_otherwise(const Names& written) const {
    const auto changes_names = [&](const char* option, bool if_unreadable) {
      if (!differs(option)) {
        return false;
      }
      Json trial = reading_;
      trial.set(option, owners_[option]);
      const auto names = names_if_readable(trial);
      return names ? names->size() != written.size() || (if_unreadable && written.size() == 1)
                   : if_unreadable;
    };
    return is_text_ && (has_odd_quote() || changes_names("delimiter", true) ||
                        changes_names("encoding", false));
  }

  const JobContext& context_;
  const Mask& mask_;
  const Offering& format_;
  Input input_;
  const Json& reading_;
  const Json& owners_;
  uint32_t table_;
  bool is_text_;
};

} // namespace

void require_masks_hold(const JobContext& context, const Offering& format, const std::string& path,
                        const Json& reading, TableShape* shape, uint32_t table) {
  if (context.mask().empty()) {
    return;
  }
  const Json owners = ReadingRules(context.policy(), {}).for_file(path);
  if (std::ranges::all_of(std::array{"encoding", "delimiter", "quote", "header_row"},
                          [&](const char* option) { return reading[option] == owners[option]; })) {
    return;
  }
  const Rereading rereading(context, format, path, reading, owners, table);
  if (shape != nullptr && is_grid(format)) {
    rereading.keep_columns(*shape);
  } else {
    rereading.keep_keys();
  }
}

} // namespace assay
