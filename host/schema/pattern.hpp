// ECMA-262 regular expressions, run by PCRE2.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace assay::schema {

// The steps that one job's matches have taken beyond what their texts warrant.
using Backtracking = std::atomic<uint64_t>;

class Pattern {
public:
  // `place` says where the schema has it. Throws Error if it is not a pattern that can be run.
  Pattern(std::string_view source, std::string place);

  // Whether it matches anywhere in `text`. Throws BadSchema once `spent` is too much.
  bool found_in(std::string_view text, Backtracking& spent) const;
  bool found_in(std::string_view text) const;

private:
  std::shared_ptr<pcre2_real_code_8> code_;
  std::string place_;
  bool native_ = false;
};

bool is_regex(std::string_view source);

// The PCRE2 pattern with the same meaning. Throws Error with the reason.
std::string translate_pattern(std::string_view source);

} // namespace assay::schema
