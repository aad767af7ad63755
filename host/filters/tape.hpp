// Events on their way from the worker that reads a file to the one that holds it as a document.
#pragma once

#include "workers/job.hpp"

#include <assay/filter.h>

#include <span>

namespace assay::filters {

// The holder has gone, and says why itself.
class TapeAbandoned : public std::exception {};

class TapeWriter {
public:
  explicit TapeWriter(os::Descriptor socket) : channel_(std::move(socket)) {}

  void add(uint32_t kind, uint32_t flags, std::string_view key, std::string_view text);
  // Without this the holder takes the document to be cut short.
  void finish();

private:
  void send(MessageKind kind);

  os::Channel channel_;
  Message batch_;
  size_t size_ = 0; // of what is filled in `batch_`
};

class TapeReader {
public:
  TapeReader(const JobContext& context, os::Descriptor socket)
      : context_(context), channel_(std::move(socket)) {}

  // Valid until the next call, and empty at the end. Throws Error if the writer gave up.
  std::span<const assay_event> next();

private:
  bool receive();

  const JobContext& context_;
  os::Channel channel_;
  bool has_ended_ = false;
  std::string batch_;
  std::string_view unread_;
  std::vector<assay_event> events_{256};
};

} // namespace assay::filters
