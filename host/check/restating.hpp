// Taking findings out of results.
#pragma once

#include "check/file_result.hpp"

namespace assay {

// Removes from a report, and from its counts, each listed finding that is null in `kept`, which
// holds them in their order.
void keep_findings(Json& report, Json::Array kept);

// Gives a file the verdicts that follow from what is left of its validation object. One that lost
// its errors is unchecked, as it is still not valid.
void restate(FileResult& file, Json details);

// Leaves each warning about a schema with the first file that drew it.
void warn_of_schemas_once(std::vector<FileResult>& files);

} // namespace assay
