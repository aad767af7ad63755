#include "filters/masking.hpp"

#include <assay/plugin.hpp>

namespace assay::filters {
namespace {

constexpr size_t most_fields = 1000;

bool is_copy(const assay_event& event) { return (event.flags & ASSAY_EVENT_IS_COPY) != 0; }

// With the kind, as a container may begin where its first item does.
uint64_t place_of(uint64_t begin, uint32_t kind) { return begin << 4U | kind; }
uint64_t place_of(const assay_event& event) { return place_of(event.begin, event.kind); }

std::string_view key_of(const assay_event& event, const EventMark& mark) {
  return mark.key != nullptr ? *mark.key : sdk::view(event.key);
}

// The flags that a filter knows.
uint32_t flags_of(const assay_event& event, const EventMark& mark) {
  return (mark.key == nullptr ? event.flags & ASSAY_EVENT_KEY_IS_INTEGER : 0) |
         (mark.field == nullptr ? event.flags & ASSAY_EVENT_IS_DATETIME : 0);
}

} // namespace

EventMasker::EventMasker(const Mask& mask, TapeWriter* tape,
                         const std::vector<AliasedValue>& aliased)
    : mask_(mask), tape_(tape), pseudonymizer_(mask), has_aliased_(!aliased.empty()) {
  for (const AliasedValue& value : aliased) {
    places_.emplace(value.place, note_field(value.field));
  }
}

void EventMasker::add(const assay_event& event, const EventMark& given) {
  if (field_ == nullptr) {
    check_key(event);
  }
  const EventMark mark =
      has_aliased_ || is_copy(event) || alias_depth_ > 0 ? with_aliases(event, given) : given;
  if (mark.is_first) {
    field_ = note_field(*mark.field);
  }
  span_count_ += mark.key != nullptr ? 1 : 0;
  if (mark.field == nullptr || (mark.is_first && event.kind == ASSAY_EVENT_NULL)) {
    pass(event.kind, flags_of(event, mark), key_of(event, mark), sdk::view(event.text));
  } else if (mark.partial != nullptr) {
    span_count_ += mark.partial->parts.size();
    pass(event.kind, flags_of(event, mark), key_of(event, mark), mark.partial->text);
  } else {
    add_hidden(event, mark);
  }
  field_ = mark.is_last ? nullptr : field_;
}

void EventMasker::add_line(std::string_view line, const MaskedString* hidden) {
  if (hidden != nullptr && span_count_ == 0) {
    note_field("text");
  }
  span_count_ += hidden != nullptr ? hidden->parts.size() : 0;
  pass(ASSAY_EVENT_STRING, 0, {}, hidden != nullptr ? hidden->text : line);
}

// A value is masked wherever it stands, if an alias puts it under a masked key.
EventMark EventMasker::with_aliases(const assay_event& event, const EventMark& mark) {
  const bool is_first = alias_depth_ == 0;
  if (is_first && (mark.is_whole() || mask_.empty() || closes(event))) {
    return mark;
  }
  const std::string* field = is_first ? field_at(place_of(event)) : field_;
  if (field == nullptr) {
    return mark;
  }
  alias_depth_ += opens(event) ? 1 : 0;
  alias_depth_ -= closes(event) ? 1 : 0;
  // Its kind is not known here, so it may be a secret.
  return {field, is_first, alias_depth_ == 0, detect::Kind::secret, nullptr, mark.key};
}

// A key whose bytes come before the end of a masked value may be an alias of one.
void EventMasker::check_key(const assay_event& event) {
  if (event.key.data != nullptr && event.key_begin < last_masked_end_) {
    for (const uint32_t kind : {ASSAY_EVENT_STRING, ASSAY_EVENT_NUMBER}) {
      if (const std::string* field = field_at(place_of(event.key_begin, kind))) {
        refuse("the file uses a masked value as a key, which a filter would see. {}",
               mask_.explain(*field));
      }
    }
  }
}

void EventMasker::add_hidden(const assay_event& event, const EventMark& mark) {
  hides_values_ = true;
  if (!closes(event) && event.kind != ASSAY_EVENT_NULL) {
    if (is_copy(event) && field_at(place_of(event)) == nullptr) {
      missed_.push_back({place_of(event), *field_});
    }
    unindexed_.emplace_back(place_of(event), field_);
    last_masked_end_ = std::max(last_masked_end_, event.end);
  }
  if (!mark.is_first || !mark.is_last) {
    gather(event, mark);
  } else if (event.kind == ASSAY_EVENT_STRING && event.text.size == 0 && mask_.makes_tokens()) {
    pass(event.kind, flags_of(event, mark), key_of(event, mark), "");
  } else {
    const bool is_string = event.kind == ASSAY_EVENT_STRING && has_tokens(mask_, mark.kind);
    pass_masked(ASSAY_EVENT_MASKED_SCALAR,
                flags_of(event, mark) | (is_string ? ASSAY_EVENT_HIDES_STRING : 0),
                key_of(event, mark), mark.kind, token_text(event));
  }
}

// A masked container is one value, its keys included.
void EventMasker::gather(const assay_event& event, const EventMark& mark) {
  if (mark.is_first) {
    key_ = key_of(event, mark);
    key_flags_ = flags_of(event, mark);
    contents_.clear();
  } else if (mask_.makes_tokens()) {
    contents_ += fmt::format("{} {} {} {}{}", event.kind, event.key.size, event.text.size,
                             sdk::view(event.key), sdk::view(event.text));
  }
  if (mark.is_last) {
    pass_masked(ASSAY_EVENT_MASKED_CONTAINER, key_flags_, key_,
                mark.kind == detect::Kind::secret ? mark.kind : std::nullopt, contents_);
  }
}

void EventMasker::pass_masked(uint32_t kind, uint32_t flags, std::string_view key,
                              std::optional<detect::Kind> value_kind, std::string_view value) {
  stand_in_ = *field_;
  if (has_tokens(mask_, value_kind)) {
    flags |= ASSAY_EVENT_HAS_TOKEN;
    pseudonymizer_.append(value_kind, value, stand_in_ += '\0');
  }
  pass(kind, flags, key, stand_in_);
}

const std::string* EventMasker::note_field(std::string_view key) {
  static const std::string unnamed = "a field";
  if (const auto known = fields_.find(key); known != fields_.end()) {
    return &*known;
  }
  return fields_.size() < most_fields ? &*fields_.emplace(key).first : &unnamed;
}

const std::string* EventMasker::field_at(uint64_t place) {
  places_.insert(unindexed_.begin(), unindexed_.end());
  unindexed_.clear();
  const auto found = places_.find(place);
  return found != places_.end() ? found->second : nullptr;
}

void EventMasker::pass(uint32_t kind, uint32_t flags, std::string_view key, std::string_view text) {
  if (tape_ != nullptr) {
    tape_->add(kind, flags, key, text);
  }
}

} // namespace assay::filters
