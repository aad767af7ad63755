// What git knows of a folder. Failures throw Error, in git's own words.
#pragma once

#include <optional>
#include <set>
#include <string>

namespace assay::git {

using Paths = std::set<std::string, std::less<>>;

// The nearest folder, from this one up, that has a `.git`.
std::optional<std::string> work_tree_of(std::string folder);

// The files below a folder that git does not ignore, and the folders that lead to them. Nothing if
// it is in no repository, or is ignored whole.
std::optional<Paths> kept_paths(const std::string& folder);

// The files in the folder's work tree that are new, or differ from the last commit that HEAD shares
// with `ref`.
Paths changed_files(const std::string& folder, const std::string& ref);

// The files in a work tree that have staged changes, and differ on disk from what is staged.
Paths partly_staged_files(const std::string& top);

} // namespace assay::git
