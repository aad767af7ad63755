// Replaces what is personal within a text: its spans, and the masked values of JSON that it holds.
#pragma once

#include "masks/column_mask.hpp"
#include "masks/json_events.hpp"
#include "masks/pseudonymizer.hpp"

#include <set>

namespace assay {

class EventMarker;

struct MaskedString {
  std::string text;
  std::vector<assay_range> parts; // that were replaced, in the original; rising
  bool has_masked_keys = false;   // some were whole values in JSON
};

// For one thread.
class TextMasker {
public:
  // Both must outlive this. `nesting` is of JSON within strings.
  explicit TextMasker(const Mask& mask, std::span<const KeyMask> plan = {}, unsigned nesting = 0);
  ~TextMasker();

  // Null if there is nothing to hide. It lasts until the next call. `name` is the column or path
  // under which the text stands.
  const MaskedString* hide(std::string_view text, std::string_view name = {},
                           detect::Kinds lookalikes = {});

  // The JSON keys whose values were hidden whole; the first thousand.
  const std::set<std::string>& masked_keys() const { return masked_keys_; }

private:
  void hide_in_json(std::string_view name);
  void hide_in_damaged_json();
  void hide_spans(size_t end);
  std::string& replace(size_t begin, size_t end);
  void note_key(const std::string& key);

  const Mask& mask_;
  std::span<const KeyMask> plan_;
  unsigned nesting_;
  Pseudonymizer pseudonymizer_;
  std::unique_ptr<JsonEvents> json_;
  std::unique_ptr<EventMarker> marker_;
  std::set<std::string> masked_keys_;

  std::string_view text_;
  std::vector<detect::Span> spans_;
  size_t next_span_ = 0;
  size_t done_ = 0;
  MaskedString result_;
};

// The same for the lines of a text file, where a private key runs over many.
class LineMasker {
public:
  static constexpr size_t longest_key = size_t{32} << 10U;

  LineMasker(const Mask& mask, std::string_view bytes) : mask_(mask), bytes_(bytes), text_(mask) {}

  // Takes the lines in order, as parts of `bytes` without their ends.
  const MaskedString* hide(std::string_view line);

private:
  const Mask& mask_;
  std::string_view bytes_;
  TextMasker text_;
  const char* key_end_ = nullptr;
  MaskedString key_line_;
};

} // namespace assay
