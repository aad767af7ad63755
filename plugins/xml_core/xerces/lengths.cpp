#include "xml_core/xerces/lengths.hpp"

#include <xercesc/validators/datatype/StringDatatypeValidator.hpp>

#include <algorithm>

namespace assay::xml {

size_t count_characters(std::u16string_view text) {
  return std::ranges::count_if(text, [](char16_t unit) { return unit < 0xDC00 || unit > 0xDFFF; });
}

bool xerces_counts_characters() {
  struct Opened : xercesc::StringDatatypeValidator {
    using StringDatatypeValidator::getLength;
  };
  using Measure =
      XMLSize_t (xercesc::AbstractStringValidator::*)(const XMLCh*, xercesc::MemoryManager*) const;
  // Volatile, so that the call goes through Xerces-C's own table of virtual functions.
  const volatile Measure measure = &Opened::getLength;
  return (xercesc::StringDatatypeValidator().*measure)(u"\U0001F600", nullptr) == 1;
}

} // namespace assay::xml
