// Findings as a person reads them.
#pragma once

#include "cli/terminal.hpp"

namespace assay {

// The place, severity, code and message, then the excerpt with a caret, and the help.
void write_finding(Terminal& terminal, std::string_view shown_path, const Json& finding);

// Each of a validation object's `findings`, and how many more it counted.
void write_findings(Terminal& terminal, std::string_view shown_path, const Json& validation);

} // namespace assay
