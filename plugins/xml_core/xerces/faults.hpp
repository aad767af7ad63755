#pragma once

#include "xml_core/reference.hpp"

#include <xercesc/util/XercesDefs.hpp>

namespace assay::xml {

// Xerces-C's own messages quote the input, so a fault is worded from the error's number alone.
XmlError fault_of_error(unsigned code);
XmlError fault_of_exception(unsigned code);

std::string to_utf8(const XMLCh* text);

} // namespace assay::xml
