#include "filters/masking.hpp"

#include <assay/plugin.hpp>

namespace assay::filters {
namespace {

constexpr size_t most_fields = 1000;

bool is_copy(const assay_event& event) { return (event.flags & ASSAY_EVENT_IS_COPY) != 0; }

// With the kind, as a container may begin where its first item does.
uint64_t place_of(uint64_t begin, uint32_t kind) { return begin << 4U | kind; }
uint64_t place_of(const assay_event& event) { return place_of(event.begin, event.kind); }

// A number has the token that it has in a table's column.
tables::Value value_of(const assay_event& event) {
  const std::string_view text = sdk::view(event.text);
  if (event.kind == ASSAY_EVENT_TRUE || event.kind == ASSAY_EVENT_FALSE) {
    return tables::Value::of(int64_t{event.kind == ASSAY_EVENT_TRUE});
  }
  const bool is_real =
      event.kind == ASSAY_EVENT_NUMBER && text.find_first_of(".eE") != std::string_view::npos;
  return is_real ? tables::Value::of(Json::number(std::string(text)).real())
                 : tables::Value::of(text);
}

} // namespace

EventMasker::EventMasker(const JobContext& context, TapeWriter* tape,
                         const std::vector<AliasedValue>& aliased)
    : mask_(context.mask()), tape_(tape), masks_(!context.mask().empty()),
      makes_tokens_(tape != nullptr && context.mask().makes_tokens()), tokens_(context),
      has_aliased_(!aliased.empty()) {
  for (const AliasedValue& value : aliased) {
    places_.emplace(value.place, note_field(value.field));
  }
}

void EventMasker::add(const assay_event& event, const EventMark& given) {
  if (masks_ && field_ == nullptr) {
    check_key(event);
  }
  const EventMark mark =
      has_aliased_ || is_copy(event) || alias_depth_ > 0 ? with_aliases(event, given) : given;
  if (mark.is_first) {
    field_ = note_field(*mark.field);
  }
  if (mark.field == nullptr || (mark.is_first && event.kind == ASSAY_EVENT_NULL)) {
    pass(event.kind, event.flags, sdk::view(event.key), sdk::view(event.text));
  } else {
    add_hidden(event, mark);
  }
  field_ = mark.is_last ? nullptr : field_;
}

// A value is masked wherever it stands, if an alias puts it under a masked key.
EventMark EventMasker::with_aliases(const assay_event& event, const EventMark& mark) {
  const bool is_first = alias_depth_ == 0;
  if (is_first && (mark.field != nullptr || !masks_ || closes(event))) {
    return mark;
  }
  const std::string* field = is_first ? field_at(place_of(event)) : field_;
  if (field == nullptr) {
    return mark;
  }
  alias_depth_ += opens(event) ? 1 : 0;
  alias_depth_ -= closes(event) ? 1 : 0;
  return {field, is_first, alias_depth_ == 0};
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
  if (!closes(event) && event.kind != ASSAY_EVENT_NULL) {
    if (is_copy(event) && field_at(place_of(event)) == nullptr) {
      missed_.push_back({place_of(event), *field_});
    }
    unindexed_.emplace_back(place_of(event), field_);
    last_masked_end_ = std::max(last_masked_end_, event.end);
  }
  if (!mark.is_first || !mark.is_last) {
    gather(event, mark);
  } else if (makes_tokens_) {
    // JSON text gets the tokens that it has in a table's column.
    pass(ASSAY_EVENT_STRING, event.flags, sdk::view(event.key),
         mark.holds_json ? tokens_.hide_keys(sdk::view(event.text))
                         : tokens_.hide(value_of(event)));
  } else {
    pass(ASSAY_EVENT_MASKED_SCALAR, event.flags, sdk::view(event.key), *field_);
  }
}

// A masked container is one value, its keys included.
void EventMasker::gather(const assay_event& event, const EventMark& mark) {
  if (mark.is_first) {
    key_ = sdk::view(event.key);
    key_flags_ = event.flags;
    contents_.clear();
  } else if (makes_tokens_) {
    contents_ += fmt::format("{} {} {} {}{}", event.kind, event.key.size, event.text.size,
                             sdk::view(event.key), sdk::view(event.text));
  }
  if (mark.is_last && makes_tokens_) {
    pass(ASSAY_EVENT_STRING, key_flags_, key_, tokens_.hide(tables::Value::of(contents_)));
  } else if (mark.is_last) {
    pass(ASSAY_EVENT_MASKED_CONTAINER, key_flags_, key_, *field_);
  }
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
    tape_->add(kind, flags & (ASSAY_EVENT_KEY_IS_INTEGER | ASSAY_EVENT_IS_DATETIME), key, text);
  }
}

} // namespace assay::filters
