// The functions of reference.hpp, as this library implements them.
#pragma once

#include "xml_core/reference.hpp"

namespace assay::xml {

Verdict judge_with_xerces(const NextPiece& next_piece, uint64_t size, Rules rules);

std::vector<XmlError> find_violations_with_xerces(const sdk::Call& call,
                                                  const std::string& xsd_path,
                                                  const NextPiece* document);

} // namespace assay::xml
