#pragma once

#include "base/json.hpp"

namespace assay::mcp {

// Picks the id out of a message that cannot be parsed, because it is too large, too deep or not
// Unicode. On stdio an error without the id leaves the client waiting until its own timeout.
class IdFinder {
public:
  void add(std::string_view bytes);
  // Null unless the bytes had the outline of one whole object.
  Json id() const { return depth_ == 0 && outer_bytes_ == 1 ? id_ : Json(); }

private:
  void add_outside_string(char byte);
  void end_member();

  int64_t depth_ = 0;
  uint64_t outer_bytes_ = 0; // at depth 0, blanks aside: only the first brace belongs there
  bool in_string_ = false;
  bool is_escaped_ = false;
  std::string member_; // the start of the outermost member in hand
  Json id_;
};

} // namespace assay::mcp
