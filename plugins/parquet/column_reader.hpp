// The rows of one of the table's columns in one row group.
#pragma once

#include "parquet/chunk_reader.hpp"

#include <deque>

namespace assay::parquet {

// A nested column is put together from its leaves, as JSON. Every function throws Corruption.
class ColumnReader {
public:
  ColumnReader(const File& file, size_t group, const Node& column);

  // Replaces what `out` holds with the next rows.
  void read(size_t rows, sdk::ColumnData& out);
  // Only for a column that is not nested.
  void skip(uint64_t rows) { cursors_.front().chunk.skip(rows); }
  // After the row group's last row.
  void finish();
  bool has_rounded() const;

private:
  // A leaf's slots, one at a time.
  struct Cursor {
    Cursor(const File& file, size_t group, size_t leaf) : chunk(file, group, leaf) {}

    bool has_next();
    // Both are of the next slot.
    uint8_t definition();
    uint8_t repetition() const { return slots.repetitions.empty() ? 0 : slots.repetitions[next]; }
    void require_fit(bool holds) const;

    ChunkReader chunk;
    Slots slots;
    size_t next = 0;
    size_t next_value = 0;
  };

  Cursor& cursor(uint32_t leaf) { return cursors_[leaf - column_.first_leaf]; }
  bool take_if_absent(const Node& node, uint8_t definition, uint8_t repetition);
  bool take_if_null(const Node& node, uint8_t repetition);
  void write(const Node& node, uint8_t repetition, std::string& json);
  void write_value(const Node& leaf, uint8_t repetition, std::string& json);
  void write_items(const Node& node, uint8_t repetition, std::string& json);

  const File& file_;
  const Node& column_;
  std::deque<Cursor> cursors_;
  size_t bytes_spent_ = 0; // of the JSON in hand
};

} // namespace assay::parquet
