// Writing small workbooks, part by part.
#pragma once

#include "formats/probed.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <map>

namespace assay::test {

inline std::string text_cell(std::string_view text) {
  return fmt::format("<c t='inlineStr'><is><t>{}</t></is></c>", text);
}

// Rows end in a line feed and cells in a bar. A cell is a number, text, or its own XML.
inline std::string sheet_data(std::string_view grid) {
  std::string xml = "<sheetData><row>";
  for (size_t begin = 0; begin < grid.size();) {
    const size_t end = std::min(grid.find_first_of("|\n", begin), grid.size());
    const std::string_view cell = grid.substr(begin, end - begin);
    if (cell.empty() || cell.starts_with('<')) {
      xml += cell.empty() ? "<c/>" : cell;
    } else {
      const bool is_number = cell.find_first_not_of("0123456789.-") == cell.npos;
      xml += is_number ? fmt::format("<c><v>{}</v></c>", cell) : text_cell(cell);
    }
    xml += grid.substr(end).starts_with('\n') ? "</row><row>" : "";
    begin = end + 1;
  }
  return xml + "</row></sheetData>";
}

inline std::string merges(std::initializer_list<std::string_view> areas) {
  std::string xml = "<mergeCells>";
  for (const std::string_view area : areas) {
    xml += fmt::format("<mergeCell ref='{}'/>", area);
  }
  return xml + "</mergeCells>";
}

// One sheet, Data. Styles 1 to 8 are a date, a time, both, a duration, a number with a unit, a
// postal code, an amount and a code with dashes.
struct Book {
  static constexpr const char* sheet_part = "xl/sheets/one.xml";

  explicit Book(std::string_view sheet, std::string_view properties = "", bool strict = false) {
    const std::string main = strict ? "http://purl.oclc.org/ooxml/spreadsheetml/main"
                                    : "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    const std::string links =
        strict ? "http://purl.oclc.org/ooxml/officeDocument/relationships"
               : "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    const auto link = [&](std::string_view kind, std::string_view target) {
      return fmt::format("<Relationship Id='{0}' Type='{1}/{0}' Target='{2}'/>", kind, links,
                         target);
    };
    const auto root = [&](std::string_view name, std::string_view body) {
      return fmt::format("<{0} xmlns='{1}' xmlns:r='{2}'>{3}</{0}>", name, main, links, body);
    };
    parts["[Content_Types].xml"] = "<Types/>";
    parts["_rels/.rels"] = root("Relationships", link("officeDocument", "xl/workbook.xml"));
    parts["xl/_rels/workbook.xml.rels"] = root(
        "Relationships", link("worksheet", "sheets/one.xml") + link("styles", "/xl/styles.xml") +
                             link("sharedStrings", "../xl/strings.xml"));
    parts["xl/workbook.xml"] = root(
        "workbook", std::string(properties) +
                        "<sheets><sheet name='Data' state='visible' r:id='worksheet'/></sheets>");
    parts["xl/strings.xml"] =
        root("sst", "<si><t>plain</t></si><si><r><t>ri</t></r><r><rPr><b/></rPr><t>ch</t></r>"
                    "<rPh><t>hint</t></rPh></si><si><t/></si>");
    parts["xl/styles.xml"] =
        root("styleSheet", R"(<numFmts><numFmt numFmtId='164' formatCode='[$-407]dd\.mm\.yy hh:mm'/>
          <numFmt numFmtId='165' formatCode='[h]:mm'/>
          <numFmt numFmtId='166' formatCode='[Red]0.0 "days"'/>
          <numFmt numFmtId='167' formatCode='00000'/><numFmt numFmtId='168' formatCode='CHF #,##0.00'/>
          <numFmt numFmtId='169' formatCode='000\-00\-0000'/></numFmts>
          <cellStyleXfs><xf numFmtId='14'/></cellStyleXfs>
          <cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='21'/><xf numFmtId='164'/>
          <xf numFmtId='165'/><xf numFmtId='166'/><xf numFmtId='167'/><xf numFmtId='168'/>
          <xf numFmtId='169'/></cellXfs>)");
    parts[sheet_part] = root("worksheet", sheet);
  }

  Book& replace(const std::string& part, std::string_view from, std::string_view to) {
    parts.at(part).replace(parts[part].find(from), from.size(), to);
    return *this;
  }
  Book& with(const std::string& part, std::string_view contents) {
    parts[part] = contents;
    return *this;
  }
  Book& without(const std::string& part) {
    parts.erase(part);
    return *this;
  }

  std::string bytes(int32_t method = ZIP_CM_DEFLATE) const {
    const Folder folder;
    zip_t* archive = zip_open(folder.path("a.zip").c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, contents] : parts) {
      zip_source_t* source = zip_source_buffer(archive, contents.data(), contents.size(), 0);
      zip_set_file_compression(archive, zip_file_add(archive, name.c_str(), source, 0), method, 1);
    }
    BOOST_TEST_REQUIRE(zip_close(archive) == 0);
    return read_file(folder.path("a.zip"));
  }

  Json read(const Arguments& settings = {}) const {
    return probe_bytes("source", "a.xlsx", bytes(), settings);
  }

  std::map<std::string, std::string> parts;
};

} // namespace assay::test
