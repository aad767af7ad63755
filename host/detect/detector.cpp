#include "detect/detector.hpp"

#include "detect/columns.hpp"
#include "detect/rules.hpp"
#include "detect/value.hpp"

#include <bit>

namespace assay::detect {

Detector::Detector() : rules_(std::make_shared<const Rules>()) {}

Detector::Detector(const Settings& settings)
    : rules_(std::make_shared<const Rules>(read_rules(settings))) {}

std::vector<Span> Detector::find_spans(std::string_view text, Kinds lookalikes) const {
  return rules_->find_spans(text, lookalikes);
}

std::vector<Judgement> Detector::judge(std::span<const ColumnSample> columns,
                                       std::string_view table) const {
  return judge_columns(*rules_, columns, table);
}

std::optional<Kind> Detector::judge_value(std::string_view key, std::string_view value) const {
  const Header header = read_header(rules_->lexicon, key);
  if (!header.may_be_personal()) {
    return std::nullopt;
  }
  const auto kind = kind_under(header, Words(rules_->lexicon, values::trim(value)));
  return kind && rules_->kinds.has(*kind) ? kind : std::nullopt;
}

std::optional<Kind> Detector::suggested_by(std::string_view name) const {
  const Header header = read_header(rules_->lexicon, name);
  const unsigned kinds = header.kinds.bits & rules_->kinds.bits;
  // A doubtful word waits for values, unless a secret is at stake.
  const bool is_doubtful =
      !header.is_plain && header.has(list::any_kind | list::key) && !header.has(list::secret);
  if (kinds == 0 || is_doubtful || header.has(list::about | list::place_field)) {
    return std::nullopt;
  }
  return static_cast<Kind>(std::countr_zero(kinds));
}

Kinds Detector::lookalikes_under(std::string_view key) const {
  return read_header(rules_->lexicon, key).lookalikes();
}

} // namespace assay::detect
