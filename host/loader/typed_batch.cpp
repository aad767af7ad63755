#include "loader/typed_batch.hpp"

#include <assay/source.hpp>

namespace assay {
namespace {

using Kind = sdk::DataType::Kind;

void require(bool holds, const char* fault) {
  if (!holds) {
    throw BrokenBatch(fault);
  }
}

template <typename Node> std::span<Node* const> children_of(const Node* node) {
  require(node != nullptr && node->release != nullptr, "a schema or array is NULL, or released");
  require(node->n_children == 0 || (node->n_children > 0 && node->children != nullptr),
          "a struct lacks its children");
  return {node->children, static_cast<size_t>(node->n_children)};
}

std::span<ArrowSchema* const> columns_of(const ArrowSchema* schema) {
  const auto columns = children_of(schema);
  require(schema->format != nullptr && std::string_view(schema->format) == "+s",
          "a schema is not a struct");
  return columns;
}

sdk::DataType type_of(const ArrowSchema* column) {
  const auto type = children_of(column).empty() ? sdk::data_type_of(*column) : std::nullopt;
  if (!type) {
    throw BrokenBatch("a column has a format that typed_source.h does not list");
  }
  require(column->dictionary == nullptr ||
              (column->format != nullptr && std::string_view(column->format) == "i"),
          "a dictionary's indexes are not of the format `i`");
  return *type;
}

void check_buffers(const ArrowArray* array, const sdk::DataType& type) {
  require(children_of(array).empty() && array->length >= 0 && array->offset >= 0,
          "a column has children, or a negative length or offset");
  require(array->buffers != nullptr && array->n_buffers == (type.width == 0 ? 3 : 2),
          "a column lacks the buffers of its type");
  require((array->null_count <= 0 || array->buffers[0] != nullptr) &&
              (array->length == 0 || array->buffers[1] != nullptr),
          "a column lacks a buffer");
}

// `at(row)` says which value a row has, or is past the last if it has none.
template <typename At> void check_offsets(const ArrowArray& array, size_t rows, At at) {
  if (array.length == 0) {
    return;
  }
  const sdk::ArrayView view(array, {Kind::text});
  const auto last = view.number<int32_t>(view.size());
  bool holds = last == 0 || array.buffers[2] != nullptr;
  for (size_t row = 0; row < rows; ++row) {
    if (const size_t value = at(row); value < view.size()) {
      const auto start = view.number<int32_t>(value);
      const auto end = view.number<int32_t>(value + 1);
      holds &= start >= 0 && start <= end && end <= last;
    }
  }
  require(holds, "a column's offsets fall, or lie outside its text");
}

sdk::ColumnView checked_column(const ArrowSchema* schema, const ArrowArray* array,
                               const sdk::DataType& type, size_t rows) {
  require(type_of(schema) == type, "a column's type is not the one that `describe` gave");
  const bool is_indexed = schema->dictionary != nullptr;
  check_buffers(array, is_indexed ? sdk::ColumnView::index_type : type);
  require(static_cast<size_t>(array->length) == rows, "a column's length differs from its batch's");
  require(is_indexed == (array->dictionary != nullptr),
          "only one of a column's schema and array has a dictionary");
  if (!is_indexed) {
    if (type.width == 0) {
      check_offsets(*array, rows, [](size_t row) { return row; });
    }
    return {*array, type};
  }
  check_buffers(array->dictionary, type);
  const sdk::ArrayView indexes(*array, sdk::ColumnView::index_type);
  const auto entries = static_cast<size_t>(array->dictionary->length);
  bool holds = true;
  for (size_t row = 0; row < rows; ++row) {
    holds &= indexes.number<uint32_t>(row) < entries || indexes.is_null(row);
  }
  require(holds, "an index lies outside its dictionary");
  if (type.width == 0 && entries < rows) {
    check_offsets(*array->dictionary, entries, [](size_t entry) { return entry; });
  } else if (type.width == 0) {
    check_offsets(*array->dictionary, rows,
                  [&](size_t row) { return indexes.number<uint32_t>(row); });
  }
  return {*array, type};
}

uint32_t cell_kind(const sdk::DataType& type, std::string_view value) {
  switch (type.kind) {
  case Kind::boolean:
    return ASSAY_CELL_BOOLEAN;
  case Kind::date:
  case Kind::time:
  case Kind::timestamp:
  case Kind::duration:
    return ASSAY_CELL_DATETIME;
  case Kind::json:
    return ASSAY_CELL_JSON;
  default:
    return sdk::is_finite_number(type, value) ? ASSAY_CELL_NUMBER : ASSAY_CELL_TEXT;
  }
}

// Turns 36:15:00 into PT36H15M00S, which cannot be taken for a time of day.
void make_iso_duration(std::string& clock) {
  clock[clock.find(':')] = 'H';
  clock[clock.find(':')] = 'M';
  clock.insert(clock.starts_with('-') ? 1 : 0, "PT") += 'S';
}

} // namespace

std::vector<sdk::Field> checked_fields(const ArrowSchema* schema) {
  std::vector<sdk::Field> fields;
  for (const ArrowSchema* column : columns_of(schema)) {
    const sdk::DataType type = type_of(column);
    fields.push_back({column->name != nullptr ? column->name : "", type});
  }
  return fields;
}

TypedBatch checked_batch(const assay_typed_batch* batch, std::span<const sdk::DataType> types) {
  require(batch != nullptr && batch->size >= sizeof *batch, "a batch's `size` is not set");
  const auto schemas = columns_of(batch->schema);
  const auto arrays = children_of(batch->array);
  require(schemas.size() == types.size() && arrays.size() == types.size(),
          "a batch's columns are not those that were asked for");
  require(batch->array->length >= 0 && batch->array->offset == 0 && batch->array->null_count <= 0,
          "a batch has a negative length, an offset, or rows that are NULL");
  TypedBatch checked{batch->part, batch->first_row, static_cast<size_t>(batch->array->length), {}};
  checked.columns.reserve(types.size());
  for (size_t slot = 0; slot < types.size(); ++slot) {
    checked.columns.push_back(
        checked_column(schemas[slot], arrays[slot], types[slot], checked.rows));
  }
  return checked;
}

void spell_as_cells(const TypedBatch& batch,
                    const std::function<void(const assay_batch&)>& accept) {
  const assay_batch_sink sink{sizeof sink, 0, const_cast<void*>(static_cast<const void*>(&accept)),
                              [](void* state, const assay_batch* cells) -> assay_status {
                                (*static_cast<decltype(&accept)>(state))(*cells);
                                return ASSAY_OK;
                              }};
  sdk::BatchWriter writer(sink, batch.columns.size(), batch.part, ASSAY_PLACES_ARE_ROWS);
  std::string spelled;
  for (size_t row = 0; row < batch.rows; ++row) {
    for (size_t slot = 0; slot < batch.columns.size(); ++slot) {
      const sdk::DataType& type = batch.columns[slot].type;
      const std::optional<std::string_view> value = batch.columns[slot][row];
      if (!value) {
        continue;
      }
      if (type.kind == Kind::text || type.kind == Kind::json) {
        writer.set(slot, cell_kind(type, *value), *value);
        continue;
      }
      spelled.clear();
      sdk::spell(type, *value, spelled);
      if (type.kind == Kind::duration) {
        make_iso_duration(spelled);
      }
      writer.set(slot, cell_kind(type, *value), writer.keep(spelled));
    }
    writer.end_row(batch.first_row + row + 1);
  }
  writer.flush();
}

} // namespace assay
