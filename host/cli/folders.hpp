// The folders that a command works on.
#pragma once

#include "cli/command.hpp"

#include <map>

namespace assay {

// Turns real paths back into the form in which the owner typed them.
class ShownPaths {
public:
  void add(const std::string& real, const std::string& typed) { typed_.emplace(real, typed); }
  std::string operator()(const std::string& real) const;

private:
  std::map<std::string, std::string, std::less<>> typed_;
};

Parameter folders_operand();
// The real paths of that operand, each also added to `shown`.
std::vector<std::string> resolve_folders(const Invocation& invocation, ShownPaths& shown);

} // namespace assay
