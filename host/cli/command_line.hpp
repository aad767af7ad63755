#pragma once

#include <string>
#include <vector>

namespace assay {

// `words` are those after the program's name. Returns the exit status.
int run_command_line(const std::vector<std::string>& words);

} // namespace assay
