// XML and workbooks.
#include "base/text.hpp"
#include "formats/xml_scanning.hpp"
#include "fuzz/bench.hpp"
#include "fuzz/targets.hpp"
#include "loader/library.hpp"
#include "xml_core/reference.hpp"

#include <zip.h>

#include <span>

namespace assay::fuzz {
namespace {

xml::Verdict judged_by_xerces(std::string_view bytes) {
  static const auto& reference = *static_cast<const xml::Reference*>(find_table(
      {"xerces", Catalog::bundled_folder() + "/xml/xerces.so", {}}, xml::reference_id, ""));
  const size_t size = bytes.size();
  return reference.judge([&] { return std::exchange(bytes, {}); }, size, {});
}

// Mutation gets no part past an archive's checksums, so an input holds the parts, in this order and
// with form feeds between them.
constexpr std::array xlsx_part_names{"xl/sheet.xml",
                                     "xl/strings.xml",
                                     "xl/styles.xml",
                                     "xl/workbook.xml",
                                     "xl/_rels/workbook.xml.rels",
                                     "_rels/.rels",
                                     "[Content_Types].xml"};

constexpr std::array ods_part_names{"content.xml", "styles.xml", "META-INF/manifest.xml"};

std::string zipped(std::string_view parts, std::span<const char* const> names) {
  const std::vector<std::string> texts = split(parts, '\f');
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  zip_source_keep(memory);
  for (size_t index = 0; index < std::min(texts.size(), names.size()); ++index) {
    zip_source_t* text = zip_source_buffer(archive, texts[index].data(), texts[index].size(), 0);
    zip_set_file_compression(archive, zip_file_add(archive, names[index], text, 0), ZIP_CM_STORE,
                             0);
  }
  zip_stat_t status{};
  require(zip_close(archive) == 0 && zip_source_stat(memory, &status) == 0 &&
              zip_source_open(memory) == 0,
          "libzip writes the parts");
  std::string bytes(status.size, '\0');
  zip_source_read(memory, bytes.data(), bytes.size());
  zip_source_free(memory);
  return bytes;
}

// A second space means nothing in a tag, and keeps a cell from being read in one step.
std::string without_plain_cells(std::string parts) {
  for (size_t at = 0; (at = parts.find("<c r=", at)) != std::string::npos;) {
    parts.insert(at + 2, " ");
  }
  return parts;
}

} // namespace

void try_xml(std::string_view bytes) {
  const std::string document(bytes);
  const xml::Verdict reference = judged_by_xerces(bytes);
  const auto root = test::scanned(document, document.size());
  require(!root || (!reference.fault && *root == reference.root_tag),
          "Xerces accepts what the scanner does, with the same root");
  require(test::scanned(document, 1 + choice_of(bytes) % 64) == root,
          "scanning in pieces equals scanning the whole");

  const Bench bench("xml");
  const bool is_valid = bench.validate(bytes).is_valid;
  require(is_valid == !reference.fault, "Xerces judges the rest as it does the whole");
  require(bench.exercise("reader", bytes) == 0 || is_valid, "the reader reports damage");
}

void try_xlsx(std::string_view bytes) {
  const bool is_archive = bytes.empty() || bytes.starts_with("PK");
  const std::string book = is_archive ? std::string(bytes) : zipped(bytes, xlsx_part_names);
  const Bench bench("xlsx");
  const bool is_valid = bench.validate(book).is_valid;
  const uint64_t cells = bench.exercise("source", book);
  if (is_archive || bytes.find("CDATA") != std::string_view::npos) {
    return;
  }
  const std::string respelled = zipped(without_plain_cells(std::string(bytes)), xlsx_part_names);
  const Bench reference("xlsx", Json::object({{"max_kept_bytes", 0}}));
  require(reference.validate(respelled).is_valid == is_valid &&
              reference.exercise("source", respelled) == cells,
          "cells read in one step and kept equal those that are scanned, and scanned again");
}

void try_xls(std::string_view bytes) {
  const Bench bench("xls");
  bench.validate(bytes);
  require(Bench("xls", Json::object({{"max_kept_bytes", 0}})).exercise("source", bytes) ==
              bench.exercise("source", bytes),
          "cells that are kept equal those that are read again");
}

void try_ods(std::string_view bytes) {
  const std::string book =
      bytes.empty() || bytes.starts_with("PK") ? std::string(bytes) : zipped(bytes, ods_part_names);
  const Bench bench("ods", Json::object({{"max_repeated_bytes", 100'000}}));
  bench.validate(book);
  bench.exercise("source", book);
}

} // namespace assay::fuzz
