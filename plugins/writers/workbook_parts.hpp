// The parts of a workbook of one sheet that are the same for any data.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace assay::writers {

#define ASSAY_XML "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define ASSAY_OOXML "http://schemas.openxmlformats.org/"
#define ASSAY_SHEET_XMLNS " xmlns=\"" ASSAY_OOXML "spreadsheetml/2006/main\""
#define ASSAY_RELATION ASSAY_OOXML "officeDocument/2006/relationships"
#define ASSAY_PART_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml."

// In the order of `cellXfs`.
enum class Style : uint8_t { plain, heading, date, timestamp, time, duration, text, whole, cents };

constexpr std::string_view sheet_part = "xl/worksheets/sheet1.xml";

// With the heading frozen.
constexpr std::string_view sheet_start =
    ASSAY_XML "<worksheet" ASSAY_SHEET_XMLNS R"(><sheetViews><sheetView workbookViewId="0">)"
              R"(<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>)"
              "</sheetView></sheetViews>";

struct Part {
  std::string_view name;
  std::string_view xml;
};

constexpr std::array<Part, 5> fixed_parts{{
    {"[Content_Types].xml", ASSAY_XML
     "<Types xmlns=\"" ASSAY_OOXML "package/2006/content-types\">"
     R"(<Default Extension="rels" )"
     R"(ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
     R"(<Default Extension="xml" ContentType="application/xml"/>)"
     R"(<Override PartName="/xl/workbook.xml" ContentType=")" ASSAY_PART_TYPE R"(sheet.main+xml"/>)"
     R"(<Override PartName="/xl/styles.xml" ContentType=")" ASSAY_PART_TYPE R"(styles+xml"/>)"
     R"(<Override PartName="/xl/worksheets/sheet1.xml" ContentType=")" ASSAY_PART_TYPE
     R"(worksheet+xml"/></Types>)"},
    {"_rels/.rels",
     ASSAY_XML "<Relationships xmlns=\"" ASSAY_OOXML "package/2006/relationships\">"
               R"(<Relationship Id="rId1" Target="xl/workbook.xml" Type=")" ASSAY_RELATION
               R"(/officeDocument"/></Relationships>)"},
    {"xl/workbook.xml",
     ASSAY_XML "<workbook" ASSAY_SHEET_XMLNS " xmlns:r=\"" ASSAY_RELATION "\">"
               "<bookViews><workbookView/></bookViews>"
               R"(<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>)"},
    {"xl/_rels/workbook.xml.rels",
     ASSAY_XML "<Relationships xmlns=\"" ASSAY_OOXML "package/2006/relationships\">"
               R"(<Relationship Id="rId1" Target="worksheets/sheet1.xml" Type=")" ASSAY_RELATION
               R"(/worksheet"/><Relationship Id="rId2" Target="styles.xml" Type=")" ASSAY_RELATION
               R"(/styles"/></Relationships>)"},
    {"xl/styles.xml", ASSAY_XML
     "<styleSheet" ASSAY_SHEET_XMLNS R"(><numFmts count="3">)"
     R"(<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>)"
     R"(<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/>)"
     R"(<numFmt numFmtId="166" formatCode="hh:mm:ss"/></numFmts>)"
     R"(<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>)"
     R"(<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>)"
     R"(<fills count="2"><fill><patternFill patternType="none"/></fill>)"
     R"(<fill><patternFill patternType="gray125"/></fill></fills>)"
     R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
     R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>)"
     R"(</cellStyleXfs><cellXfs count="9"><xf numFmtId="0" xfId="0"/>)"
     R"(<xf numFmtId="49" fontId="1" xfId="0" applyFont="1" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="164" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="165" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="166" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="46" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="49" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="1" xfId="0" applyNumberFormat="1"/>)"
     R"(<xf numFmtId="2" xfId="0" applyNumberFormat="1"/></cellXfs>)"
     R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)"
     "</styleSheet>"},
}};

} // namespace assay::writers
