// The reference parser, Xerces-C, which judges whatever the scanner does not accept.
#pragma once

#include <assay/plugin.hpp>

#include <functional>
#include <vector>

namespace assay::xml {

struct Rules {
  bool allow_doctype = true;
  bool namespaces = true;
};

// Holds nothing of the input but its place.
struct XmlError {
  bool operator==(const XmlError&) const = default;

  uint32_t severity = ASSAY_SEVERITY_ERROR;
  std::string code{};
  std::string message{};
  std::string help{};
  uint64_t line = 0;
  uint64_t column = 0; // in UTF-16 code units
  uint64_t count = 1;
};

constexpr std::string_view encoding_code = "xml.encoding";

struct Verdict {
  std::optional<XmlError> fault;
  std::string root_tag;
  std::string encoding = "UTF-8";
  // The DTD gives an entity a text, or an attribute a default.
  bool dtd_holds_values = false;
};

// Yields a document's next bytes, which last until the next call, and nothing at its end.
using NextPiece = std::function<std::string_view()>;

// `size` is the document's, and sets how far its entities may expand.
Verdict judge(const NextPiece& next_piece, uint64_t size, Rules rules);

// How a well-formed document breaks the XSD at this absolute path. A violation's place is just
// past the start tag of its element. With no document, only loads the XSD. Throws if that fails.
std::vector<XmlError> find_violations(const sdk::Call& call, const std::string& xsd_path,
                                      const NextPiece* document);

// How these functions find the library that holds Xerces-C.
constexpr const char* reference_id = "assay.xml.reference/1";
struct Reference {
  decltype(&xml::judge) judge;
  decltype(&xml::find_violations) find_violations;
};

} // namespace assay::xml
