#pragma once

#include "tools/tool.hpp"

namespace assay {

class Mask;

// A call's arguments as the audit log may keep them.
struct LoggedArguments {
  // Documents, and whatever else is not what the tool asked for, become a size and a hash. Text
  // that names a masked field loses its literals.
  LoggedArguments(const Mask& mask, const std::vector<Argument>& known, const Json& given);

  // `error` without a message that might repeat a literal.
  Error loggable(const Error& error) const;

  Json values = Json::object();
  bool lost_literals = false;
};

} // namespace assay
