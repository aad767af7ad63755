// Working out a repair, and proving it, without touching the file.
#pragma once

#include "base/json.hpp"
#include "os/file.hpp"

#include <array>

namespace assay {

class Control;
class Host;

// The kinds of edit, from the most certain.
constexpr std::array<std::string_view, 3> edit_kinds{"syntax", "guess", "loss"};
using EditCounts = std::array<uint64_t, edit_kinds.size()>;

struct RepairSummary {
  std::string path;
  std::string strategy;
  std::string original_sha256;
  std::string final_sha256;
  EditCounts edit_counts{};
  // These two as a result shows them.
  Json validation;
  Json edits;

  bool changes_file() const { return original_sha256 != final_sha256; }
  Json to_json() const;
};

struct Proposal {
  RepairSummary summary;
  // The repaired text, which is valid in its format.
  os::Descriptor repaired;
};

// Whether the repaired text still breaks the schema; `validation.contract` then says where.
bool leaves_faults(const Json& summary);

// `arguments` may hold `strategy` (else the format's usual one), `schema_path` and reading options.
// Throws Error if the file cannot be mended, or a lossless strategy would change a value.
Proposal propose_repair(Host& host, Control& control, const std::string& path,
                        const Json& arguments);

} // namespace assay
