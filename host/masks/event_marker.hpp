// Which of a reader's events are masked. All that shows or tests a document goes by this.
#pragma once

#include "masks/key_paths.hpp"
#include "masks/text_masker.hpp"

namespace assay {

// What it points to lasts as long as its event, and `field` as long as the marker.
struct EventMark {
  // The name under which the event is masked, in whole or in part; else null.
  const std::string* field = nullptr;
  // Of the events of one masked value.
  bool is_first = false;
  bool is_last = false;
  std::optional<detect::Kind> kind{};
  // For a string of which only parts are hidden.
  const MaskedString* partial = nullptr;
  // What to show for a key that is itself personal.
  const std::string* key = nullptr;

  bool is_whole() const { return field != nullptr && partial == nullptr; }
};

struct MarkedEvents {
  std::span<const assay_event> events;
  const EventMark* marks; // one for each
};

// The mask plan must outlive the marker.
struct DocumentSetting {
  std::span<const KeyMask> keys{};
  std::span<const ColumnMask> columns{}; // if each document is a row of a table
  unsigned nesting = 0;                  // of JSON within strings
};

// What a scalar's token is made from: the same as for a cell with that value.
std::string_view token_text(const assay_event& event);

// For one thread, and one run of documents.
class EventMarker {
public:
  explicit EventMarker(const Mask& mask, DocumentSetting setting = {});
  ~EventMarker();

  // Takes the next events, and gives those that it can rule on, which last until the next call. A
  // value waits for the rest of its object, where its label may come.
  MarkedEvents mark(std::span<const assay_event> events);
  // Whether one top-level value, as a header, has ruled on those after it.
  bool has_top_level_header() const;
  // Starts on another run, of values that stand under this name.
  void restart(std::string_view name = {});

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace assay
