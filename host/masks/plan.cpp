#include "masks/plan.hpp"

#include "base/text.hpp"
#include "masks/json_events.hpp"
#include "masks/key_sampler.hpp"
#include "masks/text_masker.hpp"

#include <assay/values/words.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace assay {
namespace {

using Extent = ColumnMask::Extent;
using Samples = std::span<const detect::ColumnSample>;

std::vector<KeyMask> plan_keys(const Mask& mask, const std::string& name,
                               const std::vector<std::string>& cells, std::string_view table) {
  if (std::ranges::none_of(cells, starts_as_json)) {
    return {};
  }
  KeySampler sampler(mask, name);
  JsonEvents json;
  for (const std::string& cell : cells) {
    if (starts_as_json(cell) && json.split(cell) && !sampler.add(json.events())) {
      break;
    }
  }
  return sampler.plan(table);
}

// The names that may be shown, where a row of data was taken for the header, or values head
// columns.
void clear_names(const Mask& mask, std::vector<ColumnMask>& plan) {
  const Mask plain = mask.without_tokens();
  TextMasker masker(plain);
  bool is_data = false;
  for (ColumnMask& column : plan) {
    if (column.extent == Extent::none) {
      continue;
    }
    const MaskedString* hidden = masker.hide(column.name);
    const bool is_value = hidden != nullptr
                              ? trim(hidden->text) == Mask::placeholder || hidden->has_masked_keys
                              : column.kind == detect::Kind::person_name &&
                                    mask.detector() != nullptr && !mask.hides(column.name) &&
                                    mask.detector()->judge_value("name", column.name);
    is_data = is_data || (is_value && column.is_whole());
    if (is_value || hidden != nullptr) {
      column.name = is_value ? "" : hidden->text;
    }
  }
  for (ColumnMask& column : plan) {
    if (is_data && column.is_whole() && column.reason != named_by_owner) {
      column.name.clear();
    }
  }
}

// A column of values goes by the nearest column of labels, which is most often the one before it.
void link_pairs(Samples columns, std::vector<ColumnMask>& plan) {
  std::optional<uint32_t> label;
  std::vector<ColumnMask*> unlabelled;
  for (uint32_t index = 0; index < plan.size(); ++index) {
    const PairRole role = pair_role_of(columns[index].name);
    if (role == PairRole::label && !plan[index].is_whole()) {
      // `key,type,value`: a type is only the label where nothing else is.
      label = label && ascii_lower(columns[index].name).ends_with("type") ? label : index;
      for (ColumnMask* column : std::exchange(unlabelled, {})) {
        column->label_column = label;
      }
    } else if (role == PairRole::value && plan[index].extent == Extent::spans) {
      plan[index].label_column = label;
      if (!label) {
        unlabelled.push_back(&plan[index]);
      }
    }
  }
}

// Where the first column names fields, each other column is one record, of many kinds at once.
void hide_records_on_their_side(const Mask& mask, Samples columns, std::vector<ColumnMask>& plan) {
  const auto describes_fields = [](const detect::ColumnSample& column) {
    const std::string name = ascii_lower(column.name);
    return name.ends_with("type") || name.ends_with("description");
  };
  if (columns.size() < 2 || plan[0].is_whole() || std::ranges::any_of(columns, describes_fields)) {
    return;
  }
  const std::vector<std::string>& names = columns[0].values;
  if (names.size() >= detect::sample_size ||
      std::set<std::string_view>(names.begin(), names.end()).size() < names.size()) {
    return;
  }
  using enum detect::Kind;
  std::set<std::optional<detect::Kind>> kinds;
  size_t labels = 0;
  for (const std::string& name : names) {
    if (name.size() <= longest_label && mask.hides(name)) {
      kinds.insert(kind_of_hidden(name));
      ++labels;
    }
  }
  // `Email`, `Phone` or `Gift card` alone are as often channels or products.
  const bool lists_fields = labels * 4 >= names.size() &&
                            (kinds.contains(email) || kinds.contains(phone)) &&
                            (kinds.contains(secret) || kinds.contains(person_name) ||
                             kinds.contains(birth_date) || kinds.contains(std::nullopt));
  const auto fits_a_label = [&](const std::string& value) {
    const auto spans = mask.detector() != nullptr ? mask.detector()->find_spans(value)
                                                  : std::vector<detect::Span>();
    return spans.size() == 1 && spans[0].end - spans[0].begin == value.size() &&
           spans[0].kind != person_name && kinds.contains(spans[0].kind);
  };
  const auto is_text = [](const std::string& value) { return !overrules_default_name(value); };
  for (size_t index = 1; index < plan.size() && !kinds.empty(); ++index) {
    const std::vector<std::string>& values = columns[index].values;
    if (plan[index].extent != Extent::none &&
        ((lists_fields && std::ranges::any_of(values, is_text)) ||
         std::ranges::any_of(values, fits_a_label))) {
      const auto kind = kinds.contains(secret) ? std::optional(secret) : plan[index].kind;
      plan[index] = {plan[index].name,
                     Extent::whole,
                     kind,
                     0,
                     "the first column names personal fields, and this one holds their values",
                     has_tokens(mask, kind)};
    }
  }
}

} // namespace

void add_to_sample(detect::ColumnSample& sample, std::string_view cell) {
  const std::string_view text = trim(cell);
  if (sample.values.size() < detect::sample_size && !text.empty() &&
      !values::is_missing_marker(text)) {
    sample.values.emplace_back(cut_to_bytes(text, longest_sampled));
  }
}

std::vector<ColumnMask> plan_table(const Mask& mask, Samples columns, std::string_view table) {
  std::vector<detect::Judgement> judgements(columns.size());
  if (mask.detector() != nullptr) {
    judgements = mask.detector()->judge(columns, table);
  }
  std::vector<ColumnMask> plan;
  for (size_t index = 0; index < columns.size(); ++index) {
    const std::string& name = columns[index].name;
    detect::Judgement& found = judgements[index];
    ColumnMask column{name, found.kind ? Extent::whole : Extent::spans, found.kind, found.share,
                      std::move(found.reason)};
    if (const Mask::Rule rule = mask.rule_for(name, table); rule == Mask::Rule::hide) {
      column.extent = Extent::whole;
      column.kind = found.kind ? found.kind : kind_of_hidden(name);
      column.reason = named_by_owner;
    } else if (rule == Mask::Rule::show) {
      column.extent = Extent::none;
      column.reason = mask.empty() ? "" : "the policy shows it";
    } else if (const auto kind = found.kind ? std::nullopt : mask.default_kind(name);
               kind && !std::ranges::all_of(columns[index].values, overrules_default_name)) {
      column = {name, Extent::whole, kind, 0, std::string(named_by_default)};
    }
    column.lookalikes = found.lookalikes;
    column.has_tokens = column.is_whole() && has_tokens(mask, column.kind);
    plan.push_back(std::move(column));
  }
  if (mask.empty()) {
    return plan;
  }
  clear_names(mask, plan);
  hide_records_on_their_side(mask, columns, plan);
  link_pairs(columns, plan);
  for (size_t index = 0; index < plan.size(); ++index) {
    if (plan[index].extent == Extent::spans) {
      plan[index].keys = plan_keys(mask, plan[index].name, columns[index].values, table);
    }
  }
  return plan;
}

void combine(ColumnMask& column, const ColumnMask& other) {
  if (other.extent > column.extent ||
      (other.is_whole() && column.has_tokens && !other.has_tokens)) {
    column = other;
  } else if (other.extent == Extent::spans && column.extent == Extent::spans) {
    column.lookalikes.bits &= other.lookalikes.bits;
    for (const KeyMask& key : other.keys) {
      const auto place = std::ranges::lower_bound(column.keys, key.path, {}, &KeyMask::path);
      if (place == column.keys.end() || place->path != key.path) {
        column.keys.insert(place, key);
      } else if (key.is_whole) {
        *place = key;
      }
    }
  }
}

void hide_if_labelled(const Mask& mask, std::string_view label, std::string_view value,
                      ColumnMask& column) {
  const auto hiding = judge_labelled(mask, label, value);
  if (!hiding) {
    return;
  }
  // Of several kinds it keeps none, unless one is a secret.
  const bool is_secret = hiding->kind == detect::Kind::secret ||
                         (column.is_whole() && column.kind == detect::Kind::secret);
  const bool is_mixed = column.is_whole() && column.kind != hiding->kind;
  column.kind = is_secret ? detect::Kind::secret : is_mixed ? std::nullopt : hiding->kind;
  column.extent = Extent::whole;
  column.has_tokens = has_tokens(mask, column.kind);
  column.reason = "another column labels one of its values as personal";
}

} // namespace assay
