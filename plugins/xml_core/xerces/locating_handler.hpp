#pragma once

#include <xercesc/sax/HandlerBase.hpp>
#include <xercesc/sax/Locator.hpp>

namespace assay::xml {

// Ignores all events, and knows how far the parser is. Before the document starts, that is line 0.
class LocatingHandler final : public xercesc::HandlerBase {
public:
  XMLFileLoc line() const { return locator_ == nullptr ? 0 : locator_->getLineNumber(); }
  XMLFileLoc column() const { return locator_ == nullptr ? 0 : locator_->getColumnNumber(); }

private:
  void setDocumentLocator(const xercesc::Locator* const locator) override { locator_ = locator; }

  const xercesc::Locator* locator_ = nullptr;
};

} // namespace assay::xml
