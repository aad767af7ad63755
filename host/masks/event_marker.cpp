#include "masks/event_marker.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

#include <assay/plugin.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace assay {
namespace {

// How many events after a value its label may come.
constexpr size_t reach = 1024;
constexpr size_t most_labels = 4;
constexpr size_t most_fields = 1000;

using Events = std::span<const assay_event>;

// What an object's members call its value.
struct Labels {
  void add(const assay_event& event) {
    if (event.kind == ASSAY_EVENT_STRING && event.text.size <= longest_label &&
        count < most_labels) {
      texts[count++] = sdk::view(event.text);
    }
  }

  std::array<std::string, most_labels> texts;
  size_t count = 0;
  bool are_all_known = false;
};

bool has_text(const assay_event& event) {
  return event.kind == ASSAY_EVENT_STRING || event.kind == ASSAY_EVENT_NUMBER;
}

} // namespace

std::string_view token_text(const assay_event& event) {
  if (event.kind == ASSAY_EVENT_TRUE || event.kind == ASSAY_EVENT_FALSE) {
    return event.kind == ASSAY_EVENT_TRUE ? "1" : "0";
  }
  const std::string_view text = sdk::view(event.text);
  return event.kind == ASSAY_EVENT_NUMBER ? without_trailing_zeros(text) : text;
}

class EventMarker::State {
public:
  State(Mask mask, DocumentSetting setting)
      : mask_(std::move(mask)), setting_(setting), paths_(mask_, setting.keys),
        text_(mask_, setting.keys, setting.nesting), labels_(1) {}

  MarkedEvents mark(Events events) {
    // What was given out last time is of no more use.
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(given_));
    texts_.erase(texts_.begin(),
                 texts_.begin() + static_cast<ptrdiff_t>(std::min(texts_.size(), given_ * 2)));
    strings_used_ = 0;
    if (!waiting_.empty()) {
      waiting_.insert(waiting_.end(), events.begin(), events.end());
      events = waiting_;
    }
    marks_.assign(events.size(), {});
    size_t done = mask_.empty() ? events.size() : 0;
    while (done < events.size() && add(events.subspan(done), marks_[done])) {
      ++done;
    }
    given_ = waiting_.empty() ? 0 : done;
    if (done < events.size()) {
      keep_waiting(events.subspan(done));
    }
    return {events.first(done), marks_.data()};
  }

  bool has_top_level_header() const { return paths_.has_top_level_header(); }

  void restart(std::string_view name) {
    paths_.restart(name);
    depth_ = given_ = 0;
    waiting_.clear();
    texts_.clear();
  }

private:
  // Their texts would not outlast the reader's batch.
  void keep_waiting(Events rest) {
    if (waiting_.empty()) {
      waiting_.assign(rest.begin(), rest.end());
    }
    texts_.resize(std::max(texts_.size(), given_ * 2));
    for (assay_event& event : std::span(waiting_).subspan(texts_.size() / 2)) {
      for (assay_text* text : {&event.key, &event.text}) {
        const std::string& copy = texts_.emplace_back(sdk::view(*text));
        text->data = text->data != nullptr ? copy.data() : nullptr;
      }
    }
  }

  // Rules on the first of these events. False if that takes more of them.
  bool add(Events events, EventMark& mark) {
    const assay_event& event = events.front();
    if (depth_ > 0) {
      depth_ += opens(event) ? 1 : 0;
      depth_ -= closes(event) ? 1 : 0;
      mark = {.field = container_.field, .is_last = depth_ == 0, .kind = container_.kind};
      return true;
    }
    if (closes(event)) {
      paths_.leave();
      return true;
    }
    KeyPath& path = paths_.path_of(event);
    const PairRole role = paths_.is_in_object() ? path.role : PairRole::none;
    Labels& labels = labels_[paths_.depth()];
    if (role == PairRole::value && !labels.are_all_known && !look_ahead(events, labels)) {
      return false;
    }
    if (role == PairRole::label && !labels.are_all_known) {
      labels.add(event);
    }
    judge(event, path, role == PairRole::value ? &labels : nullptr, mark);
    if (mark.field != nullptr) {
      depth_ = opens(event) ? 1 : 0;
      mark.is_first = true;
      mark.is_last = depth_ == 0;
      container_ = mark;
    }
    if (opens(event) && mark.field == nullptr) {
      paths_.enter(event, path);
      labels_.resize(std::max(labels_.size(), paths_.depth() + 1));
      labels_[paths_.depth()].count = 0;
      labels_[paths_.depth()].are_all_known = false;
    } else {
      paths_.pass(event);
    }
    return true;
  }

  void judge(const assay_event& event, KeyPath& path, const Labels* labels, EventMark& mark) {
    const ColumnMask* column = paths_.depth() == 1 && paths_.position() < setting_.columns.size()
                                   ? &setting_.columns[paths_.position()]
                                   : nullptr;
    if (column != nullptr && column->name.empty() && event.key.size > 0) {
      const std::string& name = next_string().text =
          fmt::format("column_{}", paths_.position() + 1);
      mark.key = name != path.name ? &name : nullptr;
      path.field = keep_field(name);
    } else if (path.has_spans && paths_.is_in_object()) {
      mark.key = shown_key(path.name);
    }
    const bool is_hidden = column != nullptr ? column->is_whole() : path.hides(event);
    if (is_hidden) {
      mark.field = field_of(path);
      mark.kind = column != nullptr ? column->kind : path.suggested;
      return;
    }
    const bool is_shown = column != nullptr ? column->extent == ColumnMask::Extent::none
                                            : path.rule == Mask::Rule::show;
    if (is_shown || (labels != nullptr && judge_pair(*labels, event, mark)) || !has_text(event)) {
      return;
    }
    if (column == nullptr && (mark.kind = kind_under(path, event))) {
      mark.field = field_of(path);
    } else if (event.kind == ASSAY_EVENT_STRING) {
      if (const MaskedString* hidden =
              text_.hide(sdk::view(event.text), path.path,
                         column != nullptr ? column->lookalikes : path.lookalikes)) {
        mark.field = field_of(path);
        mark.partial = &(next_string() = *hidden);
      }
    }
  }

  std::optional<detect::Kind> kind_under(const KeyPath& path, const assay_event& event) const {
    if (path.planned != nullptr && path.planned->is_whole) {
      return path.planned->kind;
    }
    // One real password among placeholders must not go by the majority.
    const bool is_cleared = path.planned != nullptr && path.suggested != detect::Kind::secret;
    return is_cleared || mask_.detector() == nullptr ||
                   (!path.suggested && event.kind == ASSAY_EVENT_NUMBER)
               ? std::nullopt
               : mask_.detector()->judge_value(path.path, sdk::view(event.text));
  }

  bool judge_pair(const Labels& labels, const assay_event& value, EventMark& mark) {
    for (const std::string& label : std::span(labels.texts).first(labels.count)) {
      std::optional<Hiding> hiding;
      if (has_text(value)) {
        hiding = judge_labelled(mask_, label, sdk::view(value.text));
      } else if (opens(value) && mask_.hides(label)) {
        hiding = Hiding{kind_of_hidden(label)};
      }
      if (hiding) {
        mark.field = keep_field(label);
        mark.kind = hiding->kind;
        return true;
      }
    }
    return false;
  }

  // Takes the labels among the members that are still to come.
  static bool look_ahead(Events events, Labels& labels) {
    const size_t known = labels.count;
    size_t depth = 0;
    for (const assay_event& event : events.first(std::min(events.size(), reach))) {
      if (depth == 0 && closes(event)) {
        return labels.are_all_known = true;
      }
      if (depth == 0 && event.kind == ASSAY_EVENT_STRING && &event != events.data() &&
          pair_role_of(sdk::view(event.key)) == PairRole::label) {
        labels.add(event);
      }
      depth += opens(event) ? 1 : 0;
      depth -= closes(event) ? 1 : 0;
    }
    labels.are_all_known = events.size() >= reach;
    labels.count = labels.are_all_known ? labels.count : known;
    return labels.are_all_known;
  }

  // Two keys must not become one, so placeholders are numbered.
  const std::string* shown_key(std::string_view key) {
    const MaskedString* hidden = text_.hide(key);
    std::string& shown = next_string().text = hidden != nullptr ? hidden->text : Mask::placeholder;
    if (shown.find(Mask::placeholder) != std::string::npos) {
      shown += fmt::format(
          " {}", key_numbers_.emplace(quick_hash(key), key_numbers_.size() + 1).first->second);
    }
    return &shown;
  }

  MaskedString& next_string() {
    strings_.resize(std::max(strings_.size(), strings_used_ + 1));
    return strings_[strings_used_++];
  }

  const std::string* field_of(KeyPath& path) {
    if (path.field == nullptr) {
      const std::string& name = path.name == "#text" ? path.parent->name : path.name;
      path.field = keep_field(name.empty() ? "text" : name);
    }
    return path.field;
  }

  // After the first thousand, names are not told apart.
  const std::string* keep_field(std::string_view name) {
    static const std::string unnamed = "a field";
    if (const auto known = fields_.find(name); known != fields_.end()) {
      return &known->second;
    }
    return fields_.size() < most_fields
               ? &fields_.emplace(name, without_spans(mask_, name)).first->second
               : &unnamed;
  }

  const Mask mask_;
  DocumentSetting setting_;
  KeyPaths paths_;
  TextMasker text_;
  std::vector<Labels> labels_; // by depth
  std::map<std::string, std::string, std::less<>> fields_;
  std::unordered_map<uint64_t, size_t> key_numbers_;
  std::vector<EventMark> marks_;
  std::deque<MaskedString> strings_; // that the marks point to
  size_t strings_used_ = 0;

  // The masked container in hand.
  EventMark container_;
  uint64_t depth_ = 0;

  std::vector<assay_event> waiting_;
  std::deque<std::string> texts_; // two for each of the first events that wait
  size_t given_ = 0;              // how many of them have been ruled on
};

EventMarker::EventMarker(const Mask& mask, DocumentSetting setting)
    : state_(std::make_unique<State>(mask, setting)) {}
EventMarker::~EventMarker() = default;

MarkedEvents EventMarker::mark(std::span<const assay_event> events) { return state_->mark(events); }
bool EventMarker::has_top_level_header() const { return state_->has_top_level_header(); }
void EventMarker::restart(std::string_view name) { state_->restart(name); }

} // namespace assay
