#pragma once

#include "parquet/file.hpp"

namespace assay::parquet {

struct PageCounts {
  uint64_t data_pages = 0;
  uint64_t checksums = 0;
};

// Decodes every page of a column chunk, and compares it with all that the file says of it: counts,
// statistics and the page index. Throws Corruption.
PageCounts check_chunk(const File& file, size_t group, size_t leaf);

} // namespace assay::parquet
