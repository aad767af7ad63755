// The host's side of typed batches: nothing that a plugin lends is read before it is checked.
#pragma once

#include <assay/column_view.hpp>
#include <assay/typed_source.h>

#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

namespace assay {

// A schema or a batch breaks a rule of typed_source.h, which the message names.
class BrokenBatch : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// Every value that a row refers to can be read. A dictionary's other entries are not checked.
struct TypedBatch {
  uint64_t part;
  uint64_t first_row;
  size_t rows;
  std::vector<sdk::ColumnView> columns;
};

// Both throw BrokenBatch.
std::vector<sdk::Field> checked_fields(const ArrowSchema* schema);
TypedBatch checked_batch(const assay_typed_batch* batch, std::span<const sdk::DataType> types);

// Yields the rows as a source of the first revision would have.
void spell_as_cells(const TypedBatch& batch, const std::function<void(const assay_batch&)>& accept);

} // namespace assay
