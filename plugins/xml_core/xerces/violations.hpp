#pragma once

#include "xml_core/reference.hpp"

namespace assay::xml {

// What Xerces-C says of a document that breaks its schema. The text quotes the document.
struct SchemaError {
  bool is_about_value; // `number` is an XMLExcepts code, and not an XMLValid one
  unsigned number;
  std::string text;
};

// Words a complaint about `subject`, such as "element price", with nothing of the document in it.
XmlError violation_of(const SchemaError& complaint, std::string_view subject);

} // namespace assay::xml
