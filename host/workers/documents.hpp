// What jobs share when they open a file as a document: its format, its events and its masked bytes.
#pragma once

#include "masks/event_marker.hpp"
#include "workers/job.hpp"

#include <functional>
#include <span>

namespace assay {

// By name and first bytes. A backup has the format of the file that it was made of.
Identity identify(const Catalog& catalog, const Input& input);

// Runs the format's reader over the call's whole input. Damage is left in the call's findings.
void read_events(const Catalog& catalog, const Offering& format, PluginCall& call,
                 const std::function<void(std::span<const assay_event>)>& accept);

// What masks an input's documents.
class DocumentMask {
public:
  // `text` is what the reader sees. Throws a refusal if `reading`, which may name the encoding that
  // it came from, could show a masked value, or if such values would be keys.
  DocumentMask(const JobContext& context, const Offering& format, const Input& text,
               const Json& reading);
  // For text that is part of no file's reading.
  DocumentMask(const JobContext& context, const Offering& format);
  ~DocumentMask();

  // From any thread. It must not outlive this.
  EventMarker marker(const PluginCall& call) const {
    return EventMarker(mask_, {grid_.get(), grid_ ? nullptr : &call.facts(), subject_});
  }
  // As `read_events`, with the marks.
  void read(PluginCall& call, const std::function<void(const MarkedEvents&)>& accept) const;

private:
  const Catalog& catalog_;
  const Mask& mask_;
  const Offering& format_;
  std::string subject_;
  std::unique_ptr<TableShape> grid_;
};

// Which of an input's bytes may be shown.
class MaskedText {
public:
  // Nothing if damage, reading options or the lack of a reader hide which bytes are masked. `input`
  // must already be UTF-8. If `wanted` has ranges, only bytes within them may be shown later.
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
