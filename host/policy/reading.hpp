// Reading options: how to read a file where its bytes do not settle it.
#pragma once

#include "base/field.hpp"
#include "base/glob.hpp"
#include "policy/policy.hpp"

namespace assay {

// Each is at once a flag, a tool argument and a key of `read` in a [[files]] rule.
const std::vector<Field>& reading_options();

// The reading options among a caller's arguments.
Json reading_arguments(const Json& arguments);

// The options for each file: the policy's matching rules in order, then the caller's.
class ReadingRules {
public:
  // `arguments` may hold other members too.
  ReadingRules(const Policy& policy, const Json& arguments);

  Json for_file(std::string_view path) const;
  // The caller's options alone.
  const Json& given() const { return given_; }

private:
  std::vector<std::pair<Glob, Json>> rules_;
  Json given_;
};

} // namespace assay
