// All that masks a table's columns beyond their own names, for queries and documents alike.
#pragma once

#include "masks/table_shape.hpp"
#include "workers/source_call.hpp"

namespace assay {

// Whether its header is only a row, as in a sheet, and not the keys of a document.
bool is_grid(const Offering& format);

// In a document, each row's own name rules on its value, so no pass is made for them.
enum class Pairs : uint8_t { read, skip };

// By the labels above the header and among the cells. It leaves a caller's options unjudged.
TableShape shape_of(SourceCall& source, uint32_t table, Pairs pairs = Pairs::read);

// Nothing if the header cannot be read with these options.
std::optional<TableShape> shape_if_readable(const JobContext& context, const Offering& format,
                                            const Input& input, Json reading, uint32_t table,
                                            Pairs pairs);

} // namespace assay
