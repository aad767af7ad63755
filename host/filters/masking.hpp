#pragma once

#include "filters/tape.hpp"
#include "workers/documents.hpp"

#include <set>
#include <unordered_map>

namespace assay::filters {

// A value that an alias puts under a masked key.
struct AliasedValue {
  uint64_t place = 0;
  std::string field;
};

// Passes a reader's events to the tape, with a stand-in or a token for each masked value but null.
class EventMasker {
public:
  // With no `tape` it only finds the fields. `aliased` is the `missed()` of an earlier reading.
  EventMasker(const Mask& mask, TapeWriter* tape, const std::vector<AliasedValue>& aliased = {});

  void add(const assay_event& event, const EventMark& given);
  // `hidden` is null if the line has nothing to hide.
  void add_line(std::string_view line, const MaskedString* hidden);

  // The masked keys that were seen; the first thousand, if there are more.
  std::vector<std::string> fields() const { return {fields_.begin(), fields_.end()}; }
  // Whether some value was masked whole, and not only in part.
  bool hides_values() const { return hides_values_; }
  uint64_t span_count() const { return span_count_; }
  // Values that were passed on before a masked key turned out to be an alias of them.
  const std::vector<AliasedValue>& missed() const { return missed_; }

private:
  EventMark with_aliases(const assay_event& event, const EventMark& mark);
  void check_key(const assay_event& event);
  void add_hidden(const assay_event& event, const EventMark& mark);
  void gather(const assay_event& event, const EventMark& mark);
  const std::string* note_field(std::string_view key);
  const std::string* field_at(uint64_t place);
  void pass_masked(uint32_t kind, uint32_t flags, std::string_view key,
                   std::optional<detect::Kind> value_kind, std::string_view value);
  void pass(uint32_t kind, uint32_t flags, std::string_view key, std::string_view text);

  Mask mask_;
  TapeWriter* tape_;
  Pseudonymizer pseudonymizer_;
  bool hides_values_ = false;
  uint64_t span_count_ = 0;
  std::string stand_in_;
  std::set<std::string, std::less<>> fields_;

  // The masked value in hand.
  const std::string* field_ = nullptr; // null between values
  std::string key_;
  uint32_t key_flags_ = 0;
  std::string contents_; // of a container, to make its token from

  // Where masked values are written. Most formats have no aliases, so the index is made on demand.
  std::vector<std::pair<uint64_t, const std::string*>> unindexed_;
  std::unordered_map<uint64_t, const std::string*> places_;
  uint64_t last_masked_end_ = 0;
  bool has_aliased_;
  uint64_t alias_depth_ = 0; // within a container that is masked only as an alias is
  std::vector<AliasedValue> missed_;
};

} // namespace assay::filters
