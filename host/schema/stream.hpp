// Judges an input as its reader delivers it, on all cores where the reader can split it.
#pragma once

#include "loader/plugin_call.hpp"
#include "schema/evaluator.hpp"

#include <assay/reader.h>

#include <span>

namespace assay {
class DocumentMask;
}

namespace assay::schema {

// A format's reader at work on one input.
class Reading {
public:
  using Listener = std::function<void(std::span<const assay_event>)>;

  // Throws Error if the format has no reader. All four must outlive this.
  Reading(const PluginEnvironment& environment, const Offering& format, const Input& input,
          const Json& options);

  PluginCall& call() { return call_; }
  bool has_records() const { return has_records_; }
  // Whether the reader has reported that it could not deliver everything.
  bool is_damaged();
  // Throws Error with the place of the damage, if there is any.
  void require_intact();

  // Keeps a slow schema from counting as a hung reader.
  void show_life() { call_.abi()->progress(call_.abi(), 0, 0); }

  // None if the input is small or cannot be split.
  std::vector<assay_range> split();
  // Reads the whole input, or one range. Ranges may be read on several threads at once, so these
  // return the status for `call().finish`.
  assay_status read(const assay_range* range, const Listener& listener);

private:
  const assay_reader& reader_;
  bool has_records_;
  PluginCall call_;
};

// The format of text that has no file name to go by. Throws Error if no plugin offers it.
const Offering& json_format(const Catalog& catalog);

struct Judgement {
  Account account; // each violation's `item` is its document
  uint64_t documents = 0;
  uint8_t kinds = 0; // of the documents, as bits
};

// The values that a schema may not test: those that `mask` hides, all, or none.
struct Untestable {
  const DocumentMask* mask = nullptr;
  bool all = false;
};

// Applies `node` to every document. The result means nothing if the reading ends up damaged. Throws
// Error, or MaskedValueTested if `node` tests a value that it may not.
Judgement judge(Reading& reading, const Evaluator& evaluator, const Node& node, Untestable hidden);

// The only document of an input. Throws Error with the place of any damage.
Json read_document(Reading& reading);

} // namespace assay::schema
