// The mask plan of a table that a source plugin reads, for queries and documents alike.
#pragma once

#include "masks/column_mask.hpp"
#include "workers/source_call.hpp"

namespace assay {

// Whether its header is only a row, as in a sheet, and not the keys of a document.
bool is_grid(const Offering& format);

// In a document, each row's own label rules on its value, so no pass is made for them.
enum class Pairs : uint8_t { read, skip };

// By its first rows. `mask` is the file's own, and `name` the plugin's for the table. It leaves a
// caller's options unjudged.
std::vector<ColumnMask> plan_source(SourceCall& source, const Mask& mask, uint32_t table,
                                    const std::string& name, Pairs pairs = Pairs::read);

// Nothing if the header cannot be read with these options.
std::optional<std::vector<ColumnMask>> plan_if_readable(const JobContext& context,
                                                        const Offering& format, const Input& input,
                                                        Json reading, uint32_t table, Pairs pairs);

inline std::string_view text_at(const assay_batch& batch, size_t slot, uint64_t row) {
  const assay_cell& cell = batch.columns[slot][row];
  return cell.kind == ASSAY_CELL_NULL ? std::string_view() : std::string_view(cell.data, cell.size);
}

} // namespace assay
