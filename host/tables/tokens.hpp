// What stands in for masked values.
#pragma once

#include "tables/value.hpp"

#include <memory>

namespace assay {
class JobContext;
} // namespace assay

namespace assay::tables {

// For one thread.
class ValueMasker {
public:
  explicit ValueMasker(const JobContext& context);
  ~ValueMasker();

  // In `token` mode "tok_" and 32 hex digits of the keyed HMAC-SHA-256 of the value's canonical
  // text, so that equal values match across files and formats. Else `***`. Not for NULL.
  std::string hide(const Value& value);
  // Whether this text starts as JSON does, and has a masked value in it. Quick for other text.
  bool has_masked_key(std::string_view text);
  // JSON text with every masked value hidden. Text that does not parse is hidden whole.
  std::string hide_keys(std::string_view json);
  // The same into `hidden`, unless there is nothing to hide.
  bool hide_keys(std::string_view json, std::string& hidden);

private:
  struct State;

  std::string stand_in(std::string_view part, bool holds_json);

  std::unique_ptr<State> state_;
};

} // namespace assay::tables
