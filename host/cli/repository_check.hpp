// `assay check` as a gate: on folders, or with the flags that choose files or accept findings.
#pragma once

#include "check/inspection.hpp"
#include "cli/command.hpp"

namespace assay {

// `flags` followed by those of the gate.
std::vector<Parameter> with_repository_flags(std::vector<Parameter> flags);

bool is_repository_check(const Invocation& invocation);
Exit check_repository(Invocation& invocation, const InspectOptions& options);

// The findings of a file that are graver than warnings.
void write_faults(Terminal& terminal, const std::string& shown, const FileResult& file);

} // namespace assay
