// Where the parts of a ZIP file lie, which libzip does not tell.
#pragma once

#include <assay/plugin.hpp>

#include <vector>

namespace assay::archive {

struct Placement {
  uint64_t begin = 0; // of the local header
  uint64_t end = 0;   // of the packed bytes
  std::string_view packed{};
  std::string_view fault{}; // why the member is not where or what the directory says
};

struct Layout {
  // The archive without a stub that its offsets leave out, and without trailing bytes.
  std::string_view archive;
  uint64_t directory_begin = 0;
  std::vector<Placement> members{}; // in the directory's order
};

// Reports a finding and returns nothing if the directory cannot be used.
std::optional<Layout> read_layout(const sdk::Call& call);

void report_bad_directory(const sdk::Call& call);

constexpr std::string_view restore_help = "download the file again, or restore it from a backup";

} // namespace assay::archive
