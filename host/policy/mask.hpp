#pragma once

#include "policy/policy.hpp"

namespace assay {

// Which field names hold personal data, for the policy's audience.
class Mask {
public:
  static constexpr std::string_view placeholder = "***";

  Mask() = default;
  explicit Mask(const Policy& policy);

  bool empty() const { return fields_.empty(); }
  bool makes_tokens() const { return makes_tokens_; }

  // Whether a masked name stands in `name` as whole words, ignoring case and separators. It costs
  // about a microsecond: remember the answer for names that repeat.
  bool hides(std::string_view name) const;

  // "`email` is masked as personal data; ...", with how the owner can lift the mask.
  std::string explain(std::string_view name) const;

private:
  std::vector<std::string> fields_;
  std::vector<std::string> allowed_;
  bool makes_tokens_ = false;
  std::string locked_by_;
};

} // namespace assay
