#include "sql/sqlite/value_hider.hpp"

#include "base/digest.hpp"
#include "sql/sqlite/jsonb.hpp"

namespace assay::sql {

Value ValueHider::hide(const Value& value, const Value& label) {
  constexpr size_t remembered_texts = 1024;
  if (value.is_null() || (value.is_number() && !plan_.is_whole() && label.text.empty())) {
    return value;
  }
  if (plan_.is_whole() && !plan_.has_tokens) {
    return Value::of(hidden_ = Digest().add(tables::canonical_text(value)).hex());
  }
  open_texts_.resize(remembered_texts);
  const uint64_t hash = label.text.empty() && !value.is_number() ? quick_hash(value.text) : 0;
  if (hash != 0 && open_texts_[hash % remembered_texts] == hash) {
    return value;
  }
  const std::optional<std::string> spelled = value.is_number() ? tables::canonical_text(value)
                                             : value.kind == Value::Kind::blob
                                                 ? jsonb_as_text(value.text)
                                                 : std::nullopt;
  if (!masker_.hide(spelled ? *spelled : value.text, hidden_, label.text)) {
    open_texts_[hash % remembered_texts] = hash;
    return value;
  }
  return {.kind = spelled || plan_.is_whole() ? Value::Kind::text : value.kind, .text = hidden_};
}

Taint::Extent ValueHider::found() const {
  return span_count() == 0               ? Taint::Extent::none
         : masker_.masked_keys().empty() ? Taint::Extent::spans
                                         : Taint::Extent::keys;
}

StoredReader::StoredReader(const Mask& mask, const Relation& table, const StoredColumn& column,
                           std::vector<std::string>& terms)
    : ValueHider(mask, column.plan), place_(static_cast<int>(terms.size())),
      is_masked_(!mask.empty()), has_label_(column.plan.label_column.has_value()) {
  terms.push_back(quote_name(column.name));
  if (const auto& label = column.plan.label_column) {
    terms.push_back(quote_name(table.columns.at(*label).name));
  }
}

} // namespace assay::sql
