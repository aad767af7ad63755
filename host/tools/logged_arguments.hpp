#pragma once

#include "policy/mask.hpp"
#include "tools/tool.hpp"

namespace assay {

// A call's arguments as the audit log may keep them.
struct LoggedArguments {
  // Documents, and whatever else is not what the tool asked for, become a size and a hash. Text
  // that names a masked field, or holds personal data, loses its literals.
  LoggedArguments(const Mask& mask, const std::vector<Argument>& known, const Json& given);

  // `error` without a message that might repeat a literal.
  Error loggable(const Error& error) const;

  Json values = Json::object();
  bool lost_literals = false;

private:
  Mask mask_;
};

} // namespace assay
