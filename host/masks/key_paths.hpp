// Where each of a document's values stands: under which keys, or under which header of an array.
#pragma once

#include "masks/column_mask.hpp"
#include "masks/names.hpp"

#include <assay/reader.h>

#include <deque>
#include <map>

namespace assay {

inline bool opens(const assay_event& event) {
  return event.kind == ASSAY_EVENT_ARRAY_BEGIN || event.kind == ASSAY_EVENT_OBJECT_BEGIN;
}
inline bool closes(const assay_event& event) {
  return event.kind == ASSAY_EVENT_ARRAY_END || event.kind == ASSAY_EVENT_OBJECT_END;
}

// All that is known of one path of keys. It is worked out once for a path that repeats.
struct KeyPath {
  // Whether the name alone hides the value that this event starts.
  bool hides(const assay_event& event) const;

  std::string name; // as written
  std::string path; // as `KeyMask` has it
  const KeyPath* parent = nullptr;
  Mask::Rule rule = Mask::Rule::detect;
  PairRole role = PairRole::none;
  const KeyMask* planned = nullptr;
  std::optional<detect::Kind> suggested{};
  bool has_default_name = false;
  detect::Kinds lookalikes{};
  bool has_spans = false;     // in `name`
  bool lists_columns = false; // as in {"columns": [...], "data": [[...]]}
  bool is_kept = false;       // else it lasts only until the next value at its depth

  std::map<std::string_view, KeyPath*> children{};
  KeyPath* last_child = nullptr;
  KeyPath* next = nullptr;            // the sibling that came after it last time
  const std::string* field = nullptr; // for whoever walks the paths
};

// Follows events. For one thread.
class KeyPaths {
public:
  // `plan` is sorted by path. Both must outlive this.
  KeyPaths(const Mask& mask, std::span<const KeyMask> plan);

  // Starts on values that stand under this name.
  void restart(std::string_view name);
  // The path of the value that `event` starts, without going on.
  KeyPath& path_of(const assay_event& event);
  // Goes past a scalar, or past a whole container whose events it will not be given.
  void pass(const assay_event& event);
  void enter(const assay_event& event, KeyPath& path);
  void leave();

  // Of containers.
  size_t depth() const { return open_.size() - 1; }
  bool is_in_object() const { return open_.back().is_object; }
  // How many values the innermost container has had.
  uint64_t position() const { return open_.back().items; }
  bool has_top_level_header() const { return open_[0].header != nullptr; }

private:
  using Header = std::vector<std::string>;

  struct Open {
    KeyPath* path;
    bool is_object = false;
    uint64_t items = 0;
    std::shared_ptr<const Header> header{}; // of the rows within it
    bool has_wide_row = false;
    bool may_be_header = false;
    Header names{};
  };

  KeyPath& child(KeyPath& parent, std::string_view name);
  void describe(KeyPath& path, const KeyPath& parent, std::string_view name) const;
  bool is_header(const Header& names) const;

  const Mask& mask_;
  std::span<const KeyMask> plan_;
  KeyPath top_;
  std::deque<KeyPath> kept_;
  std::deque<KeyPath> passing_; // by depth
  std::vector<Open> open_;
};

} // namespace assay
