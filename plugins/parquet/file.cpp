#include "parquet/file.hpp"

#include "archive/settings.hpp"

#include <fmt/core.h>

namespace assay::parquet {
namespace {

constexpr std::string_view encrypted_magic = "PARE";
constexpr size_t trailer_size = 8; // the footer's size, and the magic again

[[noreturn]] void refuse_encrypted() {
  throw Corruption{"parquet.encrypted", "the file is encrypted",
                   "export it without encryption from a program that has its keys",
                   ASSAY_SEVERITY_UNCHECKED};
}

} // namespace

File::File(const sdk::Call& call)
    : call_(call), limit_(archive::expansion_limit(call)), footer_(read_footer()),
      schema_(footer_.schema) {
  for (size_t group = 0; group < footer_.row_groups.size(); ++group) {
    const RowGroup& row_group = footer_.row_groups[group];
    require(row_group.columns.size() == schema_.leaves.size() && row_group.rows >= 0,
            "parquet.footer", "a row group has not the schema's columns, or a negative count");
    spend(row_group.rows);
    rows_ += row_group.rows;
    for (size_t leaf = 0; leaf < schema_.leaves.size(); ++leaf) {
      try {
        check_chunk(group, leaf);
      } catch (Corruption& fault) {
        fault.member = place(group, leaf);
        throw;
      }
    }
  }
  // Early versions of parquet-rs left the total at 0.
  if (footer_.rows != 0 && static_cast<uint64_t>(footer_.rows) != rows_) {
    throw Corruption{
        "parquet.count",
        fmt::format("the footer counts {} rows, and its row groups {}", footer_.rows, rows_)};
  }
}

FileMetaData File::read_footer() {
  const std::string_view bytes = call_.bytes();
  if (bytes.starts_with(encrypted_magic) && bytes.ends_with(encrypted_magic)) {
    refuse_encrypted();
  }
  if (!bytes.starts_with(magic) && !bytes.starts_with(encrypted_magic)) {
    throw Corruption{.code = bytes.empty() ? "parquet.empty" : "parquet.not-parquet",
                     .message =
                         bytes.empty() ? "the file is empty" : "the file does not start with PAR1",
                     .member = "header"};
  }
  require(bytes.size() >= magic.size() + trailer_size && bytes.ends_with(magic),
          "parquet.truncated",
          "the file ends without its footer, so it was cut off or never finished");
  const auto size = sdk::load<uint32_t>(bytes.data() + bytes.size() - trailer_size);
  require(size <= bytes.size() - magic.size() - trailer_size, "parquet.footer",
          "the footer is said to be larger than the file");
  body_ = bytes.substr(0, bytes.size() - trailer_size - size);
  std::string_view rest = bytes.substr(body_.size(), size);
  std::optional<FileMetaData> footer = decode<FileMetaData>(rest);
  if (!footer) {
    throw Corruption{"parquet.footer",
                     fmt::format("the footer, at byte {}, does not decode", body_.size())};
  }
  if (footer->encryption) {
    refuse_encrypted();
  }
  return std::move(*footer);
}

void File::check_chunk(size_t group, size_t leaf) const {
  const ColumnChunk& column = footer_.row_groups[group].columns[leaf];
  if (!column.file_path.value_or("").empty()) {
    throw Corruption{"parquet.unsupported", "the file only lists data that lies in other files",
                     "open those files instead", ASSAY_SEVERITY_UNCHECKED};
  }
  const ColumnMetaData& meta = chunk(group, leaf);
  require(meta.type == schema_.leaves[leaf].physical, "parquet.footer",
          "the column has another type here than in the schema");
  const bool repeats = schema_.leaves[leaf].max_repetition > 0;
  const int64_t rows = footer_.row_groups[group].rows;
  if (repeats ? meta.slots < rows : meta.slots != rows) {
    throw Corruption{"parquet.count",
                     fmt::format("the footer counts {} values for {} rows", meta.slots, rows)};
  }
  const Extent bytes = extent(group, leaf);
  require(meta.slots == 0 || (bytes.begin >= magic.size() && bytes.begin <= bytes.end &&
                              bytes.end <= body_.size()),
          "parquet.offset", "the footer places the column outside the file's data");
}

const ColumnMetaData& File::chunk(size_t group, size_t leaf) const {
  const std::optional<ColumnMetaData>& meta = footer_.row_groups[group].columns[leaf].meta;
  if (!meta) {
    throw Corruption{"parquet.footer", "the footer does not describe the column"};
  }
  return *meta;
}

Extent File::extent(size_t group, size_t leaf) const {
  const ColumnMetaData& meta = chunk(group, leaf);
  // Some writers give 0 for a dictionary that is not there.
  const int64_t dictionary = meta.dictionary_offset.value_or(0);
  const uint64_t begin =
      dictionary > 0 && dictionary < meta.data_offset ? dictionary : meta.data_offset;
  return meta.slots == 0 ? Extent{0, 0} : Extent{begin, begin + meta.packed_size};
}

std::string File::place(size_t group, size_t leaf) const {
  return fmt::format("row group {}, column {}", group + 1, schema_.leaves[leaf].path);
}

void File::spend(uint64_t bytes) const {
  if (bytes > limit_ || (spent_ += bytes) > limit_) {
    throw Corruption{"parquet.expansion-limit",
                     fmt::format("the file unpacks to more than {} bytes", limit_),
                     archive::expansion_help, ASSAY_SEVERITY_UNCHECKED};
  }
}

} // namespace assay::parquet
