#include "contracts/column_draft.hpp"

#include "base/text.hpp"
#include "tables/cell.hpp"

#include <assay/values/numbers.hpp>
#include <assay/values/words.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace assay::contracts {
namespace {

using tables::text_of;

constexpr size_t most_choices = 12;
constexpr size_t longest_choice = 40;
// With fewer rows than this for each value, the next file may well bring another.
constexpr uint64_t rows_for_each_choice = 20;

struct Candidate {
  Json descriptor;
  FieldType type{descriptor};
};

// The likeliest first.
std::vector<Candidate> make_candidates() {
  std::vector<Candidate> all;
  const Json plain = Json::parse(R"([
    {"type": "integer"},
    {"type": "number"},
    {"type": "number", "decimalChar": ","},
    {"type": "number", "groupChar": ","},
    {"type": "number", "decimalChar": ",", "groupChar": "."},
    {"type": "number", "decimalChar": ",", "groupChar": " "},
    {"type": "number", "groupChar": "'"},
    {"type": "boolean"},
    {"type": "boolean", "trueValues": ["yes", "Yes", "YES"], "falseValues": ["no", "No", "NO"]},
    {"type": "date"},
    {"type": "datetime"},
    {"type": "time"},
    {"type": "time", "format": "%H:%M"}])");
  for (const Json& descriptor : plain.items()) {
    all.push_back({descriptor});
  }
  for (const std::string_view day :
       {"%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y",
        "%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"}) {
    for (const std::string_view time : {"", " %H:%M", " %H:%M:%S"}) {
      all.push_back({Json::object({{"type", time.empty() ? "date" : "datetime"},
                                   {"format", fmt::format("{}{}", day, time)}})});
    }
  }
  for (const char* name : {"object", "array", "string"}) {
    all.push_back({Json::object({{"type", name}})});
  }
  return all;
}

const std::vector<Candidate>& candidates() {
  static const std::vector<Candidate> all = make_candidates();
  return all;
}

// 00420, +4930 and a 20-digit id are labels, not amounts.
bool is_label(std::string_view text) {
  constexpr size_t longest_integer = 19;
  return text.starts_with('+') ||
         (text.size() > 1 && text[0] == '0' && values::is_digit(text[1])) ||
         (text.size() > longest_integer && std::ranges::all_of(text, values::is_digit));
}

std::string decimal_mark(const Json& descriptor) {
  return descriptor.has("decimalChar") ? descriptor["decimalChar"].text() : ".";
}

bool agrees_with(const Json& descriptor, const Json& reading) {
  const std::string& order = reading["date_order"].text();
  const std::string& format = descriptor["format"].text();
  return !(order == "mdy" && format.starts_with("%d")) &&
         !(order == "dmy" && format.starts_with("%m")) &&
         !(descriptor["type"].text() == "number" && reading.has("decimal_mark") &&
           reading["decimal_mark"].text() != decimal_mark(descriptor));
}

// Whether two descriptors that fit the same text would read it differently.
bool conflict(const Json& chosen, const Json& other) {
  const auto begins = [](const Json& descriptor, std::string_view directive) {
    return descriptor["format"].text().starts_with(directive);
  };
  return (begins(chosen, "%d") && begins(other, "%m")) ||
         (chosen["type"].text() == "number" && other["groupChar"].text() == decimal_mark(chosen));
}

} // namespace

ColumnDraft::ColumnDraft() : fitting_(candidates().size()) {
  std::iota(fitting_.begin(), fitting_.end(), 0);
}

void ColumnDraft::add(std::span<const assay_cell> cells) {
  for (const assay_cell& cell : cells) {
    if (cell.kind == ASSAY_CELL_NULL || cell.size == 0) {
      has_gaps_ = true;
    } else if (values::is_missing_marker(text_of(cell))) {
      markers_.emplace(text_of(cell));
    } else {
      add_value(cell);
    }
  }
}

void ColumnDraft::add_value(const assay_cell& cell) {
  const std::string_view text = text_of(cell);
  const bool is_no_number =
      cell.kind != ASSAY_CELL_NUMBER && (is_label(text) || !values::is_digit(text.back()));
  std::erase_if(fitting_, [&, &all = candidates()](size_t index) {
    const FieldType& type = all[index].type;
    return (is_no_number && type.is_numeric()) || !type.read(cell, meaning_);
  });
  ++values_;
  has_text_ = has_text_ || cell.kind == ASSAY_CELL_UNTYPED || cell.kind == ASSAY_CELL_TEXT;
  has_minus_ = has_minus_ || trim(text).starts_with('-');
  if (!has_many_values_ && !few_values_.contains(text)) {
    // Text with a bracket may be JSON that holds masked keys.
    has_many_values_ = few_values_.size() == most_choices || text.size() > longest_choice ||
                       text.find_first_of("{[") != std::string_view::npos;
    few_values_.emplace(text.substr(0, longest_choice));
  }
}

Json ColumnDraft::type_descriptor(const Json& reading) const {
  Json chosen;
  for (const size_t index : fitting_) {
    const Json& descriptor = candidates()[index].descriptor;
    if (!agrees_with(descriptor, reading)) {
      continue;
    }
    if (chosen.is_null()) {
      chosen = descriptor;
    } else if (has_text_ && conflict(chosen, descriptor)) {
      chosen.set("description",
                 fmt::format("The data also fits {}. Check which is meant.", descriptor.dump()));
    }
  }
  return values_ == 0 || chosen.is_null() ? Json::object({{"type", "any"}}) : chosen;
}

Json ColumnDraft::field(const std::string& name, const Json& reading) const {
  Json field = Json::object({{"name", name}});
  field.update(type_descriptor(reading));
  const FieldType type(field);
  Json constraints;
  // Among words, NA may be Namibia.
  const bool has_markers = !markers_.empty() && !type.takes_any_text();
  if (has_markers) {
    Json& missing = field.set("missingValues", Json::array({""}));
    for (const std::string& marker : markers_) {
      missing.push(marker);
    }
  }
  if (values_ > 0 && !has_gaps_ && !has_markers) {
    constraints.set("required", true);
  }
  if (type.is_numeric() && !has_minus_) {
    constraints.set("minimum", 0);
  }
  if (type.kind() == FieldType::Kind::string && !has_many_values_ &&
      values_ >= few_values_.size() * rows_for_each_choice) {
    std::set<std::string, std::less<>> choices = few_values_;
    choices.insert(markers_.begin(), markers_.end());
    constraints.set("enum", std::vector<std::string>(choices.begin(), choices.end()));
  }
  if (!constraints.is_null()) {
    field.set("constraints", std::move(constraints));
  }
  return field;
}

} // namespace assay::contracts
