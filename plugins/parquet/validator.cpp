#include "parquet/chunk_check.hpp"
#include "parquet/column_reader.hpp"
#include "parquet/offers.hpp"

#include <assay/validator.hpp>

namespace assay::parquet {
namespace {

constexpr uint64_t nested_rows_at_once = 256;

void check_overlaps(const File& file) {
  struct Chunk {
    Extent bytes;
    size_t group;
    size_t leaf;
  };
  std::vector<Chunk> chunks;
  for (size_t group = 0; group < file.footer().row_groups.size(); ++group) {
    for (size_t leaf = 0; leaf < file.schema().leaves.size(); ++leaf) {
      chunks.push_back({file.extent(group, leaf), group, leaf});
    }
  }
  std::ranges::stable_sort(chunks, {}, [](const Chunk& chunk) { return chunk.bytes.begin; });
  for (size_t at = 1; at < chunks.size(); ++at) {
    if (chunks[at].bytes.begin < chunks[at - 1].bytes.end) {
      throw Corruption{.code = "parquet.offset",
                       .message = "the footer places the column on the bytes of another",
                       .member = file.place(chunks[at].group, chunks[at].leaf)};
    }
  }
}

// The leaves of a nested column must agree on its shape.
void check_nesting(const File& file, size_t group, const Node& column) {
  ColumnReader reader(file, group, column);
  sdk::ColumnData unwanted;
  for (uint64_t row = 0; row < file.rows_in(group); row += nested_rows_at_once) {
    reader.read(std::min(nested_rows_at_once, file.rows_in(group) - row), unwanted);
    file.call().heartbeat();
  }
  reader.finish();
}

void check_columns(const File& file) {
  const sdk::Call& call = file.call();
  const std::vector<Node>& columns = file.schema().columns;
  std::atomic<uint64_t> pages = 0;
  std::atomic<uint64_t> checksums = 0;
  std::atomic<bool> is_past_limit = false;
  file.start_pass();
  call.parallel(file.footer().row_groups.size() * columns.size(), [&](uint64_t task, uint32_t) {
    const size_t group = task / columns.size();
    const Node& column = columns[task % columns.size()];
    try {
      for (uint32_t leaf = column.first_leaf; leaf < column.end_leaf && !is_past_limit; ++leaf) {
        const PageCounts counts = check_chunk(file, group, leaf);
        pages += counts.data_pages;
        checksums += counts.checksums;
      }
      if (column.kind != Node::Kind::leaf && !is_past_limit) {
        check_nesting(file, group, column);
      }
    } catch (const Corruption& fault) {
      if (fault.code != "parquet.expansion-limit" || !is_past_limit.exchange(true)) {
        fault.report(call);
      }
    }
  });
  call.fact("data_pages", pages);
  call.fact("checksums", checksums);
}

void validate(const sdk::Call& call) {
  try {
    const File file(call);
    call.fact("rows", file.rows());
    call.fact("columns", file.schema().columns.size());
    call.fact("row_groups", file.footer().row_groups.size());
    if (static_cast<uint64_t>(file.footer().rows) != file.rows()) {
      call.warning({.code = "parquet.no-row-count",
                    .message = "the footer counts 0 rows, and the row groups have some",
                    .help = "some programs will see an empty table; write the file again",
                    .member = "footer"});
    }
    check_overlaps(file);
    check_columns(file);
  } catch (const Corruption& fault) {
    fault.report(call);
  }
}

} // namespace

sdk::Offer validator_offer() { return sdk::validator<validate>("parquet"); }

} // namespace assay::parquet
