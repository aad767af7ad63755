// Well-formedness by Xerces-C, with nothing external loaded and entity expansion bounded.
#include "xml_core/xerces/parser.hpp"

#include "xml_core/scanner.hpp"
#include "xml_core/xerces/faults.hpp"
#include "xml_core/xerces/feed.hpp"
#include "xml_core/xerces/locating_handler.hpp"

#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/framework/XMLErrorCodes.hpp>
#include <xercesc/parsers/SAXParser.hpp>
#include <xercesc/validators/DTD/DTDAttDef.hpp>
#include <xercesc/validators/DTD/DTDEntityDecl.hpp>

namespace assay::xml {
namespace {

using namespace xercesc;

// Ends the parse.
struct Stop {
  XmlError fault;
};

[[noreturn]] void stop_expanding() {
  throw Stop{{.severity = ASSAY_SEVERITY_UNCHECKED,
              .code = "xml.expansion",
              .message = "its entities expand far beyond the size of the file, so checking stopped",
              .help = "look at the DOCTYPE: a file like this can exhaust other programs' memory"}};
}

// Xerces-C's own limit counts no bytes and misses the DTD, and inside attribute values it calls no
// handler. But each expansion and each long value allocates a large buffer, so they show here.
class Budget final : public MemoryManager {
public:
  explicit Budget(uint64_t size)
      : expansions_left_(free_expansions + size), characters_(free_characters + size * growth),
        characters_left_(characters_) {}

  void spend(uint64_t characters) {
    if (characters > characters_left_) {
      stop_expanding();
    }
    characters_left_ -= characters;
  }

  void* allocate(XMLSize_t size) override {
    if ((size >= large_block && expansions_left_-- == 0) || size > characters_ * sizeof(XMLCh)) {
      stop_expanding();
    }
    return ::operator new(size);
  }
  void deallocate(void* block) override { ::operator delete(block); }
  MemoryManager* getExceptionMemoryManager() override { return XMLPlatformUtils::fgMemoryManager; }

private:
  static constexpr uint64_t free_expansions = 100'000;
  static constexpr uint64_t free_characters = 10'000'000;
  static constexpr uint64_t growth = 20;
  static constexpr size_t large_block = size_t{64} << 10U;

  uint64_t expansions_left_;
  uint64_t characters_;
  uint64_t characters_left_;
};

class Parser final : public SAXParser {
public:
  Parser(const Feed& feed, Budget& budget, Rules rules, Verdict& verdict)
      : SAXParser(nullptr, &budget), feed_(feed), budget_(budget), rules_(rules),
        verdict_(verdict) {
    setValidationScheme(Val_Never);
    setDoNamespaces(rules.namespaces);
    setDoSchema(false);
    setLoadSchema(false);
    setLoadExternalDTD(false);
    setDisableDefaultEntityResolution(true);
    // Setting a handler is what makes the scanner call the overrides below.
    setDocumentHandler(&handler_);
    setDTDHandler(&handler_);
    setEntityResolver(&handler_);
    setErrorHandler(&handler_);
  }

private:
  [[noreturn]] void stop(XmlError fault) {
    fault.line = handler_.line();
    fault.column = handler_.column();
    throw Stop{std::move(fault)};
  }

  void error(unsigned code, const XMLCh* domain, ErrTypes type, const XMLCh*, const XMLCh*,
             const XMLCh*, XMLFileLoc, XMLFileLoc) override {
    if (XMLString::equals(domain, XMLUni::fgExceptDomain)) {
      stop(fault_of_exception(code));
    }
    if (!XMLString::equals(domain, XMLUni::fgXMLErrDomain) ||
        (type == ErrType_Warning && code != XMLErrs::ContradictoryEncoding)) {
      return;
    }
    XmlError fault =
        fault_of_error(feed_.position() == 0 ? unsigned{XMLErrs::EmptyMainEntity} : code);
    if (code == XMLErrs::UnknownPrefix && has_external_dtd_) {
      fault.severity = ASSAY_SEVERITY_UNCHECKED;
      fault.message += ", unless by the external DTD, which is never loaded";
    }
    stop(std::move(fault));
  }

  InputSource* resolveEntity(XMLResourceIdentifier*) override {
    static constexpr XMLByte nothing = 0;
    has_external_dtd_ |= verdict_.root_tag.empty();
    return new MemBufInputSource(&nothing, 0, u"external");
  }

  void XMLDecl(const XMLCh* version, const XMLCh* encoding, const XMLCh*, const XMLCh*) override {
    const std::string number = to_utf8(version);
    if (number.size() < 3 || number.find_first_not_of("0123456789", 2) != std::string::npos) {
      stop(fault_of_error(XMLErrs::UnsupportedXMLVersion));
    }
    is_version_1_1_ = XMLString::equals(version, XMLUni::fgVersion1_1);
    if (encoding != nullptr && *encoding != 0 &&
        XMLString::compareIString(encoding, u"UTF-8") != 0 &&
        XMLString::compareIString(encoding, u"UTF8") != 0) {
      verdict_.encoding = to_utf8(encoding);
    }
  }

  void doctypeDecl(const DTDElementDecl&, const XMLCh*, const XMLCh*, bool,
                   bool is_external) override {
    has_external_dtd_ = is_external;
    if (!rules_.allow_doctype) {
      stop({.code = "xml.doctype",
            .message = "the file has a DOCTYPE, and the policy allows none",
            .help = "remove it, or set allow_doctype = true under [plugins.xml] in the policy"});
    }
  }

  void entityDecl(const DTDEntityDecl& entity, bool, bool) override {
    verdict_.dtd_holds_values |= !entity.isExternal();
  }

  void attDef(const DTDElementDecl&, const DTDAttDef& attribute, bool) override {
    verdict_.dtd_holds_values |= attribute.getValue() != nullptr;
  }

  void startEntityReference(const XMLEntityDecl& entity) override {
    budget_.spend(entity.getValueLen());
  }

  void startElement(const XMLElementDecl& element, unsigned uri_id, const XMLCh* prefix,
                    const RefVectorOf<XMLAttr>& attributes, XMLSize_t count, bool is_empty,
                    bool is_root) override {
    if (rules_.namespaces && XMLString::equals(prefix, XMLUni::fgXMLNSString)) {
      stop(fault_of_error(XMLErrs::UnknownPrefix));
    }
    if (is_root) {
      const std::string uri = rules_.namespaces ? to_utf8(getURIText(uri_id)) : "";
      verdict_.root_tag = uri.empty() ? to_utf8(element.getFullName())
                                      : "{" + uri + "}" + to_utf8(element.getBaseName());
    }
    for (XMLSize_t index = 0; index < count; ++index) {
      budget_.spend(XMLString::stringLen(attributes.elementAt(index)->getValue()));
    }
    if (depth_ == max_depth) {
      stop({.severity = ASSAY_SEVERITY_UNCHECKED,
            .code = "xml.depth",
            .message = "elements are nested more than " + std::to_string(max_depth) +
                       " deep, so checking stopped",
            .help = "look for elements that are opened and never closed"});
    }
    depth_ += is_empty ? 0 : 1;
  }

  void endElement(const XMLElementDecl&, unsigned, bool, const XMLCh*) override { --depth_; }

  // The last moment at which the scanner has a place.
  void endDocument() override {
    if (feed_.has_nul()) {
      stop(fault_of_error(XMLErrs::InvalidCharacter));
    }
    if (feed_.ends_inside_character() && !is_version_1_1_) {
      stop(fault_of_exception(XMLExcepts::Trans_BadSrcSeq));
    }
    const bool is_utf8 = verdict_.encoding == "UTF-8";
    if (is_utf8 ? feed_.passes_unicode_as_utf8() : feed_.has_utf8_mark()) {
      XmlError fault = is_utf8 ? fault_of_exception(XMLExcepts::Trans_BadSrcSeq)
                               : fault_of_error(XMLErrs::ContradictoryEncoding);
      fault.line = fault.column = 1;
      throw Stop{fault};
    }
  }

  LocatingHandler handler_;
  const Feed& feed_;
  Budget& budget_;
  Rules rules_;
  Verdict& verdict_;
  size_t depth_ = 0;
  bool has_external_dtd_ = false;
  bool is_version_1_1_ = false;
};

} // namespace

Verdict judge_with_xerces(const NextPiece& next_piece, uint64_t size, Rules rules) {
  Verdict verdict;
  Budget budget(size);
  Feed feed(next_piece);
  try {
    Parser(feed, budget, rules, verdict).parse(Source(feed));
  } catch (Stop& stop) {
    verdict.fault = std::move(stop.fault);
  } catch (const XMLException& error) {
    verdict.fault = fault_of_exception(error.getCode());
  }
  verdict.encoding = feed.wide_encoding().value_or(verdict.encoding);
  return verdict;
}

} // namespace assay::xml
