// The reference parser, Xerces-C, which judges whatever the scanner does not accept.
#pragma once

#include <assay/plugin.hpp>

#include <functional>

namespace assay::xml {

struct Rules {
  bool allow_doctype = true;
  bool namespaces = true;
};

// Holds nothing of the input but its place.
struct Fault {
  uint32_t severity = ASSAY_SEVERITY_ERROR;
  std::string code{};
  std::string message{};
  std::string help{};
  uint64_t line = 0;
  uint64_t column = 0; // in UTF-16 code units
};

constexpr std::string_view encoding_code = "xml.encoding";

struct Verdict {
  std::optional<Fault> fault;
  std::string root_tag;
  std::string encoding = "UTF-8";
  // The DTD gives an entity a text, or an attribute a default.
  bool dtd_holds_values = false;
};

// Yields a document's next bytes, which last until the next call, and nothing at its end.
using NextPiece = std::function<std::string_view()>;

// `size` is the document's, and sets how far its entities may expand.
Verdict judge(const NextPiece& next_piece, uint64_t size, Rules rules);

// How `judge` finds the library that holds Xerces-C.
constexpr const char* reference_id = "assay.xml.reference/1";
struct Reference {
  decltype(&xml::judge) judge;
};

} // namespace assay::xml
