#pragma once

#include "detect/detector.hpp"
#include "policy/policy.hpp"

namespace assay {

// What the policy masks for its audience: the kinds to detect, and the names that the owner hides
// or shows. Cheap to copy, and safe to share among threads.
class Mask {
public:
  static constexpr std::string_view placeholder = "***";

  enum class Rule : uint8_t { detect, hide, show };

  Mask() = default;
  explicit Mask(const Policy& policy, std::string token_key = {});

  // With the `mask` of each [[files]] rule that matches. Whatever reads a file starts here.
  Mask for_file(std::string_view path) const { return for_files({path}); }
  // For files that are read as one: it hides what any rule hides, and shows what all files show.
  Mask for_files(const std::vector<std::string_view>& paths) const;
  // For output that must not depend on the key, or that no one will count or join.
  Mask without_tokens() const;

  bool empty() const { return settings_ == nullptr; }
  bool makes_tokens() const { return makes_tokens_; }
  // Only a worker has it.
  const std::string& token_key() const;
  // Null if no kind is in force.
  const detect::Detector* detector() const;
  // The kind of a name in `mask.default_fields`, if that kind is in force.
  std::optional<detect::Kind> default_kind(std::string_view name) const;

  // What the owner says of a column or key. `parent` is its table, or the dotted keys above it.
  Rule rule_for(std::string_view name, std::string_view parent = {}) const;
  // Whether the policy names it at all, if only as `known`.
  bool acknowledges(std::string_view name, std::string_view parent = {}) const;
  // Whether the name alone marks personal data, for where there are no values to judge by.
  bool hides(std::string_view name) const;

  // "`email` is masked as personal data; ...", with how the owner can lift the mask.
  std::string explain(std::string_view name) const;

private:
  struct Settings;

  std::shared_ptr<const Settings> settings_; // null if nothing is masked
  bool makes_tokens_ = false;
  bool is_for_file_ = false;
  std::vector<std::string> hidden_;
  std::vector<std::string> shown_;
  std::vector<std::string> known_;
};

} // namespace assay
