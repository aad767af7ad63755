// Well-formedness by Xerces-C, with nothing external loaded and entity expansion bounded.
#include "common/utf8.hpp"
#include "xml_core/reference.hpp"
#include "xml_core/scanner.hpp"
#include "xml_core/xerces/faults.hpp"

#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/internal/XMLScanner.hpp>
#include <xercesc/parsers/SAXParser.hpp>
#include <xercesc/sax/HandlerBase.hpp>
#include <xercesc/util/BinInputStream.hpp>
#include <xercesc/util/OutOfMemoryException.hpp>
#include <xercesc/validators/DTD/DTDAttDef.hpp>

namespace assay::xml {
namespace {

using namespace xercesc;

// Ends the parse.
struct Stop {
  Fault fault;
};

[[noreturn]] void stop_expanding() {
  throw Stop{{.severity = ASSAY_SEVERITY_UNCHECKED,
              .code = "xml.expansion",
              .message = "its entities expand far beyond the size of the file, so checking stopped",
              .help = "look at the DOCTYPE: a file like this can exhaust other programs' memory"}};
}

// Xerces-C's own limit counts no bytes and misses the DTD, and inside attribute values it calls no
// handler. But each expansion allocates a reader and each long value a buffer, so they show here.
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
    const bool is_reader = size >= sizeof(XMLReader) && size <= sizeof(XMLReader) + header_size;
    if ((is_reader && expansions_left_-- == 0) || size > characters_ * sizeof(XMLCh)) {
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
  static constexpr size_t header_size = 32;

  uint64_t expansions_left_;
  uint64_t characters_;
  uint64_t characters_left_;
};

// The document's bytes. After the root, Xerces-C takes a NUL or half a character for the end of the
// file, so those are watched for here.
class Feed {
public:
  explicit Feed(const NextPiece& next_piece) : next_piece_(next_piece) {}

  size_t read(char* out, size_t room) {
    size_t size = 0;
    while (size < room && !ended_) {
      ended_ = piece_.empty() && (piece_ = next_piece_()).empty();
      const size_t copied = piece_.copy(out + size, room - size);
      piece_.remove_prefix(copied);
      size += copied;
    }
    watch({out, size});
    return size;
  }

  uint64_t position() const { return position_; }
  bool has_utf8_mark() const { return common::bom_size(start_) > 0; }
  // The encoding, if the first bytes show it to be one with units of 2 or 4 bytes.
  std::optional<std::string> wide_encoding() const {
    if (unit_ == 1) {
      return std::nullopt;
    }
    const bool big_endian = start_[0] == 0 || start_[0] == '\xFE';
    return std::string(unit_ == 2 ? "UTF-16" : "UTF-32") + (big_endian ? "BE" : "LE");
  }
  bool has_nul() const { return has_nul_; }
  bool ends_inside_character() const {
    return position_ % unit_ != 0 || (unit_ == 1 && static_cast<unsigned char>(last_) >= 0x80);
  }

private:
  void watch(std::string_view bytes) {
    if (position_ == 0) {
      start_ = bytes.substr(0, 4);
      const auto zeros = std::count(start_.begin(), start_.end(), '\0');
      const bool marked = start_.find('\xFE') != std::string::npos;
      unit_ = zeros + (marked ? 1 : 0) > 2 ? 4 : zeros > 0 || marked ? 2 : 1;
    }
    for (const char byte : bytes) {
      zeros_ = byte == 0 ? zeros_ + 1 : 0;
      ++position_;
      has_nul_ |= zeros_ >= unit_ && position_ % unit_ == 0;
      last_ = byte;
    }
  }

  const NextPiece& next_piece_;
  std::string_view piece_;
  std::string start_;
  uint64_t position_ = 0;
  uint64_t unit_ = 1;
  uint64_t zeros_ = 0;
  char last_ = 0;
  bool has_nul_ = false;
  bool ended_ = false;
};

class Source final : public InputSource {
public:
  explicit Source(Feed& feed) : InputSource(u"input"), feed_(feed) {}
  BinInputStream* makeStream() const override { return new Stream(feed_); }

private:
  struct Stream final : BinInputStream {
    explicit Stream(Feed& bytes) : feed(bytes) {}
    XMLFilePos curPos() const override { return feed.position(); }
    XMLSize_t readBytes(XMLByte* out, XMLSize_t room) override {
      return feed.read(reinterpret_cast<char*>(out), room);
    }
    const XMLCh* getContentType() const override { return nullptr; }

    Feed& feed;
  };

  Feed& feed_;
};

class Parser final : public SAXParser {
public:
  Parser(Budget& budget, Rules rules, Verdict& verdict)
      : SAXParser(nullptr, &budget), budget_(budget), rules_(rules), verdict_(verdict) {
    setValidationScheme(Val_Never);
    setDoNamespaces(rules.namespaces);
    setDoSchema(false);
    setLoadSchema(false);
    setLoadExternalDTD(false);
    setDisableDefaultEntityResolution(true);
    // Setting a handler is what makes the scanner call the overrides below.
    setDocumentHandler(&idle_);
    setDTDHandler(&idle_);
    setEntityResolver(&idle_);
    setErrorHandler(&idle_);
  }

  void check(Feed& feed) {
    parse(Source(feed));
    if (feed.has_nul()) {
      stop(fault_of_error(XMLErrs::InvalidCharacter));
    }
    if (feed.ends_inside_character() && !is_version_1_1_) {
      stop(fault_of_exception(XMLExcepts::Trans_BadSrcSeq));
    }
    if (feed.has_utf8_mark() && verdict_.encoding != "UTF-8") {
      Fault fault = fault_of_error(XMLErrs::ContradictoryEncoding);
      fault.line = fault.column = 1;
      throw Stop{fault};
    }
  }

private:
  [[noreturn]] void stop(Fault fault) {
    fault.line = getScanner().getLocator()->getLineNumber();
    fault.column = getScanner().getLocator()->getColumnNumber();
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
    Fault fault = fault_of_error(code);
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

  void startElement(const XMLElementDecl& element, unsigned uri_id, const XMLCh*,
                    const RefVectorOf<XMLAttr>& attributes, XMLSize_t count, bool is_empty,
                    bool is_root) override {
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

  HandlerBase idle_;
  Budget& budget_;
  Rules rules_;
  Verdict& verdict_;
  size_t depth_ = 0;
  bool has_external_dtd_ = false;
  bool is_version_1_1_ = false;
};

Verdict judge_with_xerces(const NextPiece& next_piece, uint64_t size, Rules rules) {
  [[maybe_unused]] static const bool ready = (XMLPlatformUtils::Initialize(), true);
  Verdict verdict;
  Budget budget(size);
  Feed feed(next_piece);
  try {
    Parser(budget, rules, verdict).check(feed);
  } catch (Stop& stop) {
    verdict.fault = std::move(stop.fault);
  } catch (const XMLException& error) {
    verdict.fault = fault_of_exception(error.getCode());
  } catch (const OutOfMemoryException&) {
    throw std::bad_alloc();
  }
  verdict.encoding = feed.wide_encoding().value_or(verdict.encoding);
  return verdict;
}

constexpr Reference reference{judge_with_xerces};

} // namespace
} // namespace assay::xml

ASSAY_OFFERS(assay::sdk::Offer{assay::xml::reference_id, "", &assay::xml::reference})
