// What jobs share when they open a file as a document: its format, its events and its masked bytes.
#pragma once

#include "workers/job.hpp"

#include <assay/reader.h>

#include <functional>
#include <span>

namespace assay {

// By name and first bytes. A backup has the format of the file that it was made of.
Identity identify(const Catalog& catalog, const Input& input);

// Runs the format's reader over the call's whole input. Damage is left in the call's findings.
void read_events(const Catalog& catalog, const Offering& format, PluginCall& call,
                 const std::function<void(std::span<const assay_event>)>& accept);

// Whether a client's own reading options could put a masked value under another key, or make it
// one.
bool may_evade_mask(const JobContext& context, const Input& input, const Json& reading);

// `Mask::hides` with a memory, for keys that repeat. For one thread.
class MaskedKeys {
public:
  explicit MaskedKeys(const Mask& mask) : mask_(mask) {}
  bool hides(std::string_view key);
  // The masked key for which an event's value is hidden: its own, or one in the JSON text that it
  // holds. Empty if there is none.
  std::string hiding(const assay_event& event);

private:
  struct Answer {
    std::string key;
    bool hidden = false;
  };

  const Mask& mask_;
  std::vector<Answer> answers_{64}; // grows when keys meet
};

// Which of an input's bytes may be shown.
class MaskedText {
public:
  // Nothing if damage, or the lack of a reader, hides which bytes are masked. `input` must already
  // be UTF-8. If `wanted` has ranges, only bytes within them may be shown later.
  static std::optional<MaskedText> of(const JobContext& context, const Offering* format,
                                      const Input& input, Json reading,
                                      const std::vector<assay_range>& wanted = {});

  // Bytes [begin, end), with a placeholder for each masked value that they touch.
  std::string show(uint64_t begin, uint64_t end) const;
  bool touches_masked(uint64_t begin, uint64_t end) const;

private:
  std::vector<assay_range>::const_iterator first_ending_after(uint64_t offset) const;

  std::string_view bytes_;
  std::vector<assay_range> hidden_; // rising, and apart
};

} // namespace assay
