#pragma once

#include "base/json.hpp"

#include <assay/plugin.h>

#include <mutex>

namespace assay {

class Input;

// In the order in which findings are shown.
enum class Severity : uint8_t { error, unchecked, warning };
std::string_view severity_name(Severity severity);

struct Finding {
  Severity severity = Severity::error;
  std::string code{};
  std::string message{};
  std::string help{};
  uint64_t offset = ASSAY_NO_OFFSET;
  uint64_t line = 0;
  uint64_t column = 0;
  uint64_t position = 0; // characters before `offset`
  std::string member{};
  uint64_t page = 0;
  uint64_t count = 1;

  // The message, after its place.
  std::string summary() const;
  Json to_json() const;
};

Json findings_as_json(const std::vector<Finding>& findings);

// Counts every finding and keeps the first few: the same ones however threads interleave, and at
// least one of each code.
class Findings {
public:
  explicit Findings(size_t limit) : limit_(limit) {}

  // Any thread may add.
  void add(Finding finding);

  // All that were reported, kept or not.
  uint64_t total(Severity severity) const;
  uint64_t total(std::string_view code) const;
  // Whether any is graver than a warning.
  bool has_faults() const { return total(Severity::error) + total(Severity::unchecked) > 0; }

  // The kept findings, gravest first and then by place, with line and column worked out.
  std::vector<Finding> located(const Input& input) const;

private:
  struct Tally {
    Finding first;
    uint64_t count;
  };

  mutable std::mutex mutex_;
  size_t limit_;
  std::vector<Finding> kept_;
  std::vector<Tally> tallies_;
};

// Turns rising byte offsets into lines and columns, in one pass over the input.
class LineCounter {
public:
  explicit LineCounter(const Input& input);
  void advance_to(uint64_t offset);

  uint64_t line() const { return line_; }
  uint64_t column() const { return position_ - line_position_ + 1; }
  uint64_t position() const { return position_; }

private:
  const Input& input_;
  uint64_t offset_;
  uint64_t line_ = 1;
  uint64_t position_ = 0;
  uint64_t line_position_ = 0;
};

} // namespace assay
