// What jobs share when they open a file as a document: its format, its events and their masks.
#pragma once

#include "masks/event_marker.hpp"
#include "workers/job.hpp"

#include <functional>
#include <mutex>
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
  // Only a filter counts or joins on what stands in for a value.
  enum class Tokens : uint8_t { never, as_policy_says };

  // `text` is what the reader sees, and must outlive this. Throws a refusal if `reading`, which may
  // name the encoding that it came from, could show a masked value.
  DocumentMask(const JobContext& context, const Offering& format, const Input& text,
               const Json& reading, Tokens tokens = Tokens::never);
  // For text that is part of no file's reading.
  DocumentMask(const JobContext& context, const Offering& format);

  const Mask& mask() const { return mask_; }
  // From the first values. Empty for a grid, whose documents are the rows of `columns`.
  const std::vector<KeyMask>& plan() const;
  const std::vector<ColumnMask>& columns() const { return columns_; }

  // From any thread. It must not outlive this.
  EventMarker marker() const { return EventMarker(mask_, {plan(), columns_}); }
  // As `read_events`, with the marks.
  void read(PluginCall& call, const std::function<void(const MarkedEvents&)>& accept) const;

private:
  const JobContext& context_;
  const Offering& format_;
  Mask mask_;
  const Input* text_ = nullptr;
  Json reading_;
  std::vector<ColumnMask> columns_;
  mutable std::once_flag sampled_;
  mutable std::vector<KeyMask> keys_;
};

} // namespace assay
