// The schemas that files name themselves, or that a catalogue gives them.
#pragma once

#include "check/git.hpp"
#include "check/inspection.hpp"

namespace assay {

class Control;
class Host;

// Holds each valid document to its own schema, unless a rule or the caller gives it one. For the
// owner only: a file must not choose what is read for a client. `catalogue` may be empty, for the
// policy's. Returns how many files were passed over, as their schema has no local copy.
uint64_t apply_own_schemas(Host& host, Control& control, std::vector<FileResult>& files,
                           const InspectOptions& options, const std::string& catalogue);

// Those of `paths`, which need not be valid, that the above would hold to one of `schemas`.
git::Paths users_of_schemas(Host& host, Control& control, const std::vector<std::string>& paths,
                            const git::Paths& schemas, const InspectOptions& options,
                            const std::string& catalogue);

} // namespace assay
