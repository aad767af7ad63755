// The steps from a path to the bytes that a format's plugin reads. JobContext::open takes them all.
#pragma once

#include "workers/job.hpp"

namespace assay {

// `2026/orders.csv` for `2026/orders.csv.gz`, and for its backup.
std::string_view content_name(const Catalog& catalog, std::string_view path);
// `orders` for the same.
std::string stem_of(const Catalog& catalog, std::string_view path);

// A file on disk, a member of an archive or standard input, still compressed if it is. Throws
// Error.
Input open_stored(const JobContext& context, const std::string& path);

// Has `input` read as this format or extension, unless that is empty. Throws Error if there is no
// such format, or if masks could not be placed in it.
void read_as(const JobContext& context, Input& input, const std::string& as);

// The compression to take off before `stored` is read; null if what it holds has no known format.
const Offering* layer_of(const Catalog& catalog, const Input& stored);

// What the call's input holds. Nothing after a finding.
std::optional<Input> unpack_layer(const JobContext& context, const Offering& layer,
                                  PluginCall& call);

// The names of the files in an archive, sorted, but for those that the policy hides. Throws Error.
extern const Job<std::string, std::vector<std::string>> list_archive_job;

// Whether a member or a folder's entry is some program's own, such as a lock file, and no data.
bool is_housekeeping(std::string_view relative_path);

} // namespace assay
