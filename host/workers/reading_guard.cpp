#include "workers/reading_guard.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "masks/names.hpp"
#include "policy/trusted_reading.hpp"
#include "workers/source_plan.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

namespace assay {
namespace {

using Plan = std::vector<ColumnMask>;

constexpr std::array options_for_cells{"delimiter", "quote"};
constexpr std::array options_for_rows{"header_row", "data_row", "range", "comment"};

[[noreturn]] void refuse_options(const std::string& path) {
  refuse(
      "Refused: {}: these reading options could show a masked value; leave them out, or have the "
      "owner set them in a [[files]] rule of the policy",
      path);
}

// Whether there is a span anywhere in it, or a masked name near its start.
bool shows_personal_data(const JobContext& context, const Mask& mask, std::string_view text) {
  constexpr size_t piece = size_t{256} << 10U;
  constexpr size_t overlap = 256;
  for (size_t at = 0; at < text.size(); at += piece) {
    std::string part(text.substr(at, piece + overlap));
    std::erase(part, '\0'); // which makes most of UTF-16 legible
    if ((at == 0 && mentions_masked_name(mask, part)) ||
        (mask.detector() != nullptr && !mask.detector()->find_spans(part).empty())) {
      return true;
    }
    context.progress();
  }
  return false;
}

bool has_word_byte(std::string_view text) {
  return std::ranges::any_of(text, [](uint8_t byte) { return std::isalnum(byte) != 0; });
}

bool is_named_alike(const Plan& left, const Plan& right) {
  return std::ranges::equal(left, right, {}, &ColumnMask::name, &ColumnMask::name);
}

// A grid as a caller would read it, beside the owner's reading.
class Rereading {
public:
  Rereading(const JobContext& context, const Offering& format, const std::string& path,
            const Json& reading, Json owners, uint32_t table)
      : context_(context), mask_(context.mask().for_file(path)), format_(format),
        input_(context.open(path, reading["as"].text())), reading_(reading),
        owners_(std::move(owners)), table_(table) {
    adopt(std::array{"encoding"});
  }

  void keep_masks(Plan& plan) {
    if (format_.details["text"].is_true()) {
      keep_cells(plan.size());
    }
    adopt(options_for_cells);
    const std::optional<Plan> usual = owners_plan();
    if (!usual || std::ranges::none_of(*usual, &ColumnMask::is_whole)) {
      return;
    }
    if (!is_named_alike(*usual, plan) ||
        std::ranges::any_of(plan, [](const ColumnMask& column) { return column.name.empty(); })) {
      follow_values(*usual, plan);
      return;
    }
    for (size_t index = 0; index < plan.size(); ++index) {
      if ((*usual)[index].is_whole()) {
        plan[index] = (*usual)[index];
      }
    }
  }

private:
  bool differs(const char* option) const { return reading_[option] != owners_[option]; }

  // Takes these of the caller's options for the owner's.
  template <typename Options> void adopt(const Options& options) {
    for (const char* option : options) {
      if (reading_.has(option)) {
        owners_.set(option, reading_[option]);
      }
    }
  }

  std::optional<Plan> plan_with(const Json& reading) const {
    return plan_if_readable(context_, format_, input_, reading, table_, Pairs::read);
  }

  // Other cells are only taken from a true separator, where the owner's reading finds none.
  void keep_cells(size_t width) const {
    // A comment's start would test the first column's values.
    const bool is_odd = (differs("quote") && reading_["quote"].text() != "\"") ||
                        (differs("comment") && has_word_byte(reading_["comment"].text()));
    if (!is_odd && !differs("delimiter")) {
      return;
    }
    const std::optional<Plan> usual = plan_with(owners_);
    const std::string& delimiter = reading_["delimiter"].text();
    const bool is_separator =
        delimiter == "tab" ||
        (!has_word_byte(delimiter) && delimiter.find_first_of(" @.-+/:_=()") == std::string::npos);
    if (!is_odd && is_separator && width > 1 && (!usual || usual->size() == 1)) {
      return;
    }
    Json trial = owners_;
    trial.set("delimiter", reading_["delimiter"]);
    if (const auto split = is_odd || !is_separator ? std::nullopt : plan_with(trial);
        usual && split && is_named_alike(*usual, *split)) {
      return;
    }
    const PluginCall decoding(context_, format_, input_, reading_);
    if ((usual && std::ranges::any_of(*usual, &ColumnMask::is_whole)) ||
        shows_personal_data(context_, mask_, decoding.input().bytes())) {
      refuse_options(input_.name());
    }
  }

  // Where the owner's options do not read the file, the header is the row that masks most.
  std::optional<Plan> owners_plan() {
    constexpr uint64_t last_likely_header = 20;
    std::optional<Plan> best = plan_with(owners_);
    if (best) {
      return best;
    }
    const auto weight = [&](const Plan& plan) {
      return std::ranges::count_if(plan, &ColumnMask::is_whole) +
             std::ranges::count_if(plan, [&](const ColumnMask& column) {
               return column.is_whole() && mask_.hides(column.name);
             });
    };
    Json trial = owners_;
    for (uint64_t row = 1; row <= last_likely_header; ++row) {
      trial.set("header_row", row);
      if (auto plan = plan_with(trial); plan && (!best || weight(*plan) > weight(*best))) {
        best = std::move(plan);
        owners_ = trial;
      }
    }
    return best;
  }

  template <typename Visit>
  void for_each_cell(const Json& reading, const std::vector<uint32_t>& columns,
                     const Visit& visit) const {
    SourceCall source(context_, format_, input_, reading);
    source.columns(table_);
    const auto take = [&](const assay_batch& batch) {
      for (size_t slot = 0; slot < columns.size(); ++slot) {
        for (uint64_t row = 0; row < batch.rows; ++row) {
          if (const std::string_view text = trim(text_at(batch, slot, row)); !text.empty()) {
            visit(columns[slot], text);
          }
        }
      }
    };
    source.peek(table_, columns, take, true);
  }

  // With other rows, a column has another name and may have another place. Its values tell it.
  void follow_values(const Plan& usual, Plan& plan) const {
    // A shorter value may stand in another column by chance.
    constexpr size_t shortest_telling = 6;
    std::vector<uint32_t> masked;
    for (uint32_t index = 0; index < usual.size(); ++index) {
      if (usual[index].is_whole()) {
        masked.push_back(index);
      }
    }
    std::unordered_map<uint64_t, uint32_t> origins;
    for_each_cell(owners_, masked, [&](uint32_t column, std::string_view text) {
      origins.try_emplace(quick_hash(text), column);
    });

    struct Tally {
      int64_t balance = 0; // masked values, less the others
      bool is_told = false;
      uint32_t origin = 0;
    };
    std::vector<Tally> tallies(plan.size());
    const auto count = [&](uint32_t column, std::string_view text) {
      Tally& tally = tallies[column];
      const auto found = origins.find(quick_hash(text));
      tally.balance += found != origins.end() ? 1 : -1;
      if (found != origins.end() && !tally.is_told) {
        tally.is_told = text.size() >= shortest_telling;
        tally.origin = found->second;
      }
    };
    std::vector<uint32_t> all(plan.size());
    std::iota(all.begin(), all.end(), 0);
    for_each_cell(reading_, all, count);

    for (uint32_t index = 0; index < plan.size(); ++index) {
      std::string name = plan[index].name;
      // A true header is among the values where the owner's reading took a title for the header.
      const auto origin = origins.find(quick_hash(trim(name)));
      if (origin != origins.end() &&
          (!mask_.hides(name) || mask_.hides(usual[origin->second].name) ||
           name.find_first_of("0123456789@") != std::string::npos)) {
        count(index, trim(name));
        name.clear();
      }
      const bool was_open = std::ranges::any_of(usual, [&](const ColumnMask& column) {
        return !name.empty() && column.name == name && !column.is_whole();
      });
      if (!was_open && (tallies[index].is_told || tallies[index].balance > 0)) {
        plan[index] = usual[tallies[index].origin];
      }
      plan[index].name = std::move(name);
    }
  }

  const JobContext& context_;
  const Mask mask_;
  const Offering& format_;
  Input input_;
  const Json& reading_;
  Json owners_;
  uint32_t table_;
};

} // namespace

void require_encoding_holds(const JobContext& context, const std::string& path,
                            const Json& reading) {
  const Mask mask = context.mask().for_file(path);
  const Json owners = trusted_reading(context.policy(), path).to_json();
  if (mask.empty() || reading["encoding"] == owners["encoding"]) {
    return;
  }
  const Input input = context.open(path, reading["as"].text());
  bool is_whole = true;
  const auto decoded = [&](const Json& options) {
    return input.decoded(options.has("encoding") ? options["encoding"].text() : "utf-8",
                         is_whole = true);
  };
  const Input asked = decoded(reading);
  const Input usual = decoded(owners);
  const auto shows = [&](const Input& text) {
    return shows_personal_data(context, mask, text.bytes());
  };
  // Where the owner's reading fails, the caller's is right if it shows what the raw bytes show.
  const bool is_legible = is_whole && usual.bytes().find('\0') == std::string_view::npos;
  if (is_legible
          ? asked.bytes() != usual.bytes() && shows(usual)
          : shows(input) && (asked.bytes().find('\0') != std::string_view::npos || !shows(asked))) {
    refuse_options(path);
  }
}

void require_masks_hold(const JobContext& context, const Offering& format, const std::string& path,
                        const Json& reading, Plan* plan, uint32_t table) {
  if (context.mask().for_file(path).empty()) {
    return;
  }
  if (format.details["text"].is_true()) {
    require_encoding_holds(context, path, reading);
  }
  Json owners = trusted_reading(context.policy(), path).to_json();
  const auto differs = [&](const char* option) { return reading[option] != owners[option]; };
  if (plan != nullptr && is_grid(format) &&
      (std::ranges::any_of(options_for_cells, differs) ||
       std::ranges::any_of(options_for_rows, differs))) {
    Rereading(context, format, path, reading, std::move(owners), table).keep_masks(*plan);
  }
}

} // namespace assay
