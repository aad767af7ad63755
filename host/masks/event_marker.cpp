#include "masks/event_marker.hpp"

#include "masks/embedded_json.hpp"
#include "masks/known_keys.hpp"
#include "masks/lower_header.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <optional>

namespace assay {
namespace {

// How many events after a value its name may come.
constexpr size_t reach = 1024;

// How many rows of titles may stand above a header.
constexpr uint64_t most_titles = 16;

struct Heading {
  const std::string* name = nullptr; // if it is masked
  bool is_sure = true;               // or its row may be one of data
};

using Events = std::span<const assay_event>;
using Header = std::vector<Heading>; // by position

std::string_view view(assay_text text) { return {text.data, text.size}; }

Look look_at(const assay_event& event) {
  if (event.kind == ASSAY_EVENT_STRING || event.kind == ASSAY_EVENT_NUMBER) {
    return look_of(view(event.text));
  }
  return opens(event) ? Look::word : event.kind == ASSAY_EVENT_NULL ? Look::empty : Look::figure;
}

// A list under `to` or `address` is one of contacts.
bool is_hidden_by(Role name, std::string_view label, Role role, const assay_event& value) {
  if (name == Role::none) {
    return look_at(value) == Look::contact;
  }
  return value.kind == ASSAY_EVENT_ARRAY_BEGIN ||
         pair_hides(name, label, role, look_at(value), view(value.text));
}

// A doubtful heading hides what it calls for. Of other topics that is not known, but a first column
// of them is a list of fields.
bool is_hidden_by(const Heading& heading, uint64_t position, const assay_event& cell) {
  if (heading.name == nullptr || heading.is_sure) {
    return heading.name != nullptr;
  }
  return (position > 0 && topic_of(*heading.name) == Topic::other) ||
         is_hidden_by(Role::name, *heading.name, Role::contact, cell);
}

// An object or array that has begun, or the run of top-level values.
struct Open {
  bool is_object = false;
  uint64_t items = 0;

  // An object's: the label that one of its members gives. An array's: one among its first items.
  const std::string* label = nullptr;
  Role label_role = Role::none; // none for a name that only mentions a masked one
  bool has_looked_ahead = false;

  // Of the arrays in an array, or in an object's arrays.
  std::shared_ptr<const Header> header{};
  uint64_t widest_row = 0;
  // While all that an array holds could be a header's names.
  bool may_be_header = false;
  Header names{};
};

} // namespace

class EventMarker::State {
public:
  State(const Mask& mask, DocumentSetting setting)
      : mask_(mask), setting_(std::move(setting)), keys_(mask, setting_.facts), open_(1) {
    if (const TableShape* grid = setting_.grid) {
      columns_.resize(grid->columns.size());
      std::iota(columns_.begin(), columns_.end(), 0);
      watch_.emplace(*grid, columns_, setting_.subject);
      row_.resize(columns_.size());
      row_texts_.resize(columns_.size());
    }
  }

  MarkedEvents mark(Events events) {
    // What was given out last time is of no more use.
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(given_));
    texts_.erase(texts_.begin(),
                 texts_.begin() + static_cast<ptrdiff_t>(std::min(texts_.size(), given_ * 2)));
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
    for (; watch_ && open_.size() > 1 && kept_cells_ < std::min(open_[1].items, row_.size());
         ++kept_cells_) {
      row_[kept_cells_] = row_texts_[kept_cells_] = row_[kept_cells_];
    }
    return {events.first(done), marks_.data()};
  }

  bool has_top_level_header() const { return open_[0].header != nullptr; }

  void restart() {
    open_.resize(1);
    open_[0] = {};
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
        const std::string& copy = texts_.emplace_back(view(*text));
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
      mark = {.field = field_, .is_last = depth_ == 0};
      return true;
    }
    if (closes(event)) {
      close();
      return true;
    }
    Open& parent = open_.back();
    const KnownKeys::Key key = parent.is_object ? keys_.about(view(event.key)) : KnownKeys::Key{};
    const std::string* field = parent.is_object ? key.field : field_of_item(event);
    if (field == nullptr && gives_name(key.role)) {
      note_label(parent, key.role, event);
    } else if (field == nullptr && gives_value(key.role)) {
      if (!parent.has_looked_ahead && !look_ahead(events)) {
        return false;
      }
      if (parent.label != nullptr &&
          is_hidden_by(parent.label_role, *parent.label, key.role, event)) {
        field = parent.label;
      }
    }
    if (watch_ && open_.size() == 2 && parent.items < row_.size()) {
      row_[parent.items] = field == nullptr ? view(event.text) : "";
      const std::string& label = setting_.grid->columns[parent.items].label;
      field = field == nullptr && !label.empty() ? &label : field;
    }
    ++parent.items;
    if (field == nullptr && event.kind == ASSAY_EVENT_STRING && starts_as_json(view(event.text))) {
      field = field_in_json(view(event.text));
      mark.holds_json = field != nullptr;
    }
    if (field != nullptr) {
      field_ = field;
      depth_ = opens(event) ? 1 : 0;
      mark = {field, true, depth_ == 0, mark.holds_json};
    } else if (opens(event)) {
      open(event, key);
    }
    return true;
  }

  void note_label(Open& object, Role role, const assay_event& event) {
    if (event.kind != ASSAY_EVENT_STRING || object.label_role == Role::name ||
        !mask_.hides(view(event.text))) {
      return;
    }
    if (const bool labels = is_label(mask_, view(event.text)); labels || object.label == nullptr) {
      object.label = keys_.keep(view(event.text));
      object.label_role = labels ? role : Role::none;
    }
  }

  // Looks for a label among the members that are still to come.
  bool look_ahead(Events events) {
    Open& object = open_.back();
    size_t depth = 0;
    for (const assay_event& event : events.first(std::min(events.size(), reach))) {
      if (depth == 0 && closes(event)) {
        return object.has_looked_ahead = true;
      }
      if (depth == 0) {
        if (const auto key = keys_.about(view(event.key));
            key.field == nullptr && gives_name(key.role)) {
          note_label(object, key.role, event);
        }
      }
      depth += opens(event) ? 1 : 0;
      depth -= closes(event) ? 1 : 0;
    }
    return object.has_looked_ahead = events.size() >= reach;
  }

  // An array may be a row under a header, a header, or a label and its values.
  const std::string* field_of_item(const assay_event& event) {
    if (open_.size() == 1) {
      return nullptr;
    }
    Open& array = open_.back();
    const Open& outer = open_[open_.size() - 2];
    if (!outer.is_object && outer.header && array.items < outer.header->size() &&
        is_hidden_by((*outer.header)[array.items], array.items, event)) {
      array.may_be_header =
          array.may_be_header && event.kind == ASSAY_EVENT_STRING && look_at(event) == Look::word;
      return (*outer.header)[array.items].name;
    }
    if (array.label != nullptr) {
      // A number to dial is kept as text, and an amount is not.
      if (const Look look = look_at(event);
          look == Look::contact || (look == Look::digits && event.kind == ASSAY_EVENT_STRING)) {
        array.may_be_header = false;
        return array.label;
      }
    }
    const std::string_view text = event.kind == ASSAY_EVENT_STRING ? view(event.text) : "";
    const bool is_name = array.may_be_header && mask_.hides(text);
    const bool labels = (is_name || array.items == 0) && is_label(mask_, text);
    if (labels && array.label == nullptr) {
      array.label = keys_.keep(text);
    }
    array.may_be_header = array.may_be_header && event.kind == ASSAY_EVENT_STRING;
    if (array.may_be_header &&
        (labels || (is_name && text.find_first_of(" @") == std::string_view::npos))) {
      array.names.resize(array.items);
      array.names.push_back({keys_.keep(text)});
    } else if (array.may_be_header && !array.names.empty()) {
      array.may_be_header = look_of(text) != Look::figure || is_year(text);
    }
    return nullptr;
  }

  void open(const assay_event& event, const KnownKeys::Key& key) {
    Open& child = open_.emplace_back();
    const Open& parent = open_[open_.size() - 2];
    child.is_object = event.kind == ASSAY_EVENT_OBJECT_BEGIN;
    if (child.is_object) {
      return;
    }
    child.may_be_header =
        parent.is_object ? key.lists_columns : parent.widest_row < 2 || parent.items <= most_titles;
    if (parent.is_object && parent.header) {
      child.header = parent.header;
      child.widest_row = UINT64_MAX;
    }
  }

  // A row that is no wider than one above it may be data, and only adds to the header.
  static void take_header(Open& table, const Open& row) {
    const bool is_sure =
        table.is_object || table.widest_row < 2 || (!table.header && row.items > table.widest_row);
    Header header = table.header && !table.is_object ? *table.header : Header{};
    header.resize(std::max(header.size(), row.names.size()));
    for (size_t index = 0; index < row.names.size(); ++index) {
      if (row.names[index].name != nullptr && (is_sure || header[index].name == nullptr)) {
        header[index] = {row.names[index].name, is_sure};
      }
    }
    table.header = std::make_shared<Header>(std::move(header));
  }

  void close() {
    if (open_.size() == 1) {
      return;
    }
    Open& child = open_.back();
    Open& parent = open_[open_.size() - 2];
    if (!child.is_object) {
      if (child.may_be_header && !child.names.empty()) {
        take_header(parent, child);
      }
      parent.widest_row = std::max(parent.widest_row, child.items);
    } else if (watch_ && open_.size() == 2) {
      std::fill(row_.begin() + static_cast<ptrdiff_t>(std::min(child.items, row_.size())),
                row_.end(), "");
      if (watch_->wants([&](size_t slot) { return row_[slot]; })) {
        watch_->add(row_);
      }
      kept_cells_ = 0;
    }
    open_.pop_back();
  }

  const std::string* field_in_json(std::string_view text) {
    if (!embedded_) {
      embedded_ = std::make_unique<EmbeddedJson>(mask_, setting_.nesting + 1);
    }
    const std::string* field = embedded_->masked_field(text);
    return field != nullptr ? keys_.keep(*field) : nullptr;
  }

  const Mask& mask_;
  DocumentSetting setting_;
  KnownKeys keys_;
  std::unique_ptr<EmbeddedJson> embedded_;
  std::vector<Open> open_;
  std::vector<EventMark> marks_;

  // The masked container in hand.
  const std::string* field_ = nullptr;
  uint64_t depth_ = 0;

  std::vector<assay_event> waiting_;
  std::deque<std::string> texts_; // two for each of the first events that wait
  size_t given_ = 0;              // how many of them have been ruled on

  // The row in hand, of a grid.
  std::vector<uint32_t> columns_;
  std::optional<HeaderWatch> watch_;
  std::vector<std::string_view> row_;
  std::vector<std::string> row_texts_; // of the cells from earlier batches
  size_t kept_cells_ = 0;
};

EventMarker::EventMarker(const Mask& mask, DocumentSetting setting)
    : state_(std::make_unique<State>(mask, std::move(setting))) {}
EventMarker::~EventMarker() = default;

MarkedEvents EventMarker::mark(std::span<const assay_event> events) { return state_->mark(events); }
bool EventMarker::has_top_level_header() const { return state_->has_top_level_header(); }
void EventMarker::restart() { state_->restart(); }

} // namespace assay
