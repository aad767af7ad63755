// Which of a reader's events are masked. All that shows or tests a document goes by this.
#pragma once

#include "masks/looks.hpp"

#include <assay/reader.h>

#include <memory>
#include <span>

namespace assay {

struct TableShape;

inline bool opens(const assay_event& event) {
  return event.kind == ASSAY_EVENT_ARRAY_BEGIN || event.kind == ASSAY_EVENT_OBJECT_BEGIN;
}
inline bool closes(const assay_event& event) {
  return event.kind == ASSAY_EVENT_ARRAY_END || event.kind == ASSAY_EVENT_OBJECT_END;
}

struct EventMark {
  // The masked name that hides the event, or null. It lasts as long as the marker.
  const std::string* field = nullptr;
  // Of the events of one masked value.
  bool is_first = false;
  bool is_last = false;
  // It is a string that is hidden only for the JSON that it holds.
  bool holds_json = false;
};

struct MarkedEvents {
  std::span<const assay_event> events;
  const EventMark* marks; // one for each
};

struct DocumentSetting {
  const TableShape* grid = nullptr; // if each document is a row of it; it must outlive the marker
  const Json* facts = nullptr;      // else the reader's
  std::string subject{};            // the file's name
  unsigned nesting = 0;             // of JSON within strings
};

// For one thread, and one run of documents.
class EventMarker {
public:
  explicit EventMarker(const Mask& mask, DocumentSetting setting = {});
  ~EventMarker();

  // Takes the next events, and gives those that it can rule on, which last until the next call. A
  // value waits for the rest of its object, where its name may come. Throws Error for a grid that
  // cannot be masked.
  MarkedEvents mark(std::span<const assay_event> events);
  // Whether one top-level value, as a header, has ruled on those after it.
  bool has_top_level_header() const;
  // Starts on another run.
  void restart();

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace assay
