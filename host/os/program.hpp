// Running another program to its end.
#pragma once

#include <string>
#include <vector>

namespace assay::os {

struct ProgramOutput {
  bool succeeded = false;
  std::string out;
  std::string err;
};

// The first word is looked up in PATH, and no shell sees the others. Throws Error if it cannot be
// started.
ProgramOutput run_program(std::vector<std::string> words);

// "1000:1000", as other programs take a user.
std::string user_and_group();

} // namespace assay::os
