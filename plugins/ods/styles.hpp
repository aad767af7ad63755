// What a workbook's styles say about the meaning of its cells.
#pragma once

#include "xml_core/scanner.hpp"

#include <map>
#include <set>

namespace assay::ods {

enum class Shown : uint8_t {
  as_stored,
  elapsed, // a time whose hours go past 24
  code,    // a whole number that is filled up with zeros
};

class Styles {
public:
  // Sees each tag outside the sheets.
  void add(const xml::Tag& tag);

  Shown shown_by(std::string_view cell_style) const;
  bool hides(const std::string& sheet_style) const { return hidden_.contains(sheet_style); }

private:
  struct CellStyle {
    std::string format;
    std::string parent;
  };

  std::string current_; // the name of the style that the tags are in
  bool in_number_style_ = false;
  std::map<std::string, Shown> formats_;
  std::map<std::string, CellStyle, std::less<>> cell_styles_;
  std::set<std::string> hidden_;
};

} // namespace assay::ods
