// Validates one large document on every core, whatever its shape.
//
// Each task takes a piece of the text ahead of the parser, assumes that a comma in it separates the
// items or members of some container, and checks as many of those as it can. When the parser comes
// to that very comma in that kind of container, the assumption was right and it skips the run. A
// wrong guess costs only time, and every fault is found by the parser itself.
#pragma once

#include "json/repeated_keys.hpp"

namespace assay::json {

// Whole items or members between two commas of one container.
struct CheckedRun {
  const char* first_comma;
  const char* last_comma;
  bool in_object;
  std::vector<const char*> keys; // of that container
  Repeats repeats;               // in the values
};

// Steers the parser of a whole document; see Pace.
class Scout {
public:
  Scout(const sdk::Call& call, RepeatedKeys& keys);

  const char* visit(Comma comma);

  const char* watch;

private:
  void look_ahead(const char* from);

  const sdk::Call& call_;
  RepeatedKeys& keys_;
  size_t half_depth_; // the depth limit is shared between the parser and a run
  const char* done_;
  const char* horizon_;
  std::vector<CheckedRun> runs_; // the nearest last
};

} // namespace assay::json
