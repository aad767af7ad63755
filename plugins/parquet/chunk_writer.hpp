// Makes the pages of one column in one row group.
#pragma once

#include "parquet/metadata.hpp"

#include <assay/column_data.hpp>

namespace assay::parquet {

struct WrittenChunk {
  std::string pages;
  ColumnMetaData meta; // its offsets count from the first page
};

// `column` has values as they are stored, and says for every row whether it is present. `ordered`
// is how they sort, if the chunk is to have bounds.
WrittenChunk write_chunk(const SchemaElement& element, const sdk::ColumnData& column,
                         const std::optional<sdk::DataType>& ordered);

} // namespace assay::parquet
