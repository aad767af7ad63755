// Validation against an XSD, whose files all come from the host.
#include "xml_core/xerces/faults.hpp"
#include "xml_core/xerces/feed.hpp"
#include "xml_core/xerces/lengths.hpp"
#include "xml_core/xerces/locating_handler.hpp"
#include "xml_core/xerces/parser.hpp"
#include "xml_core/xerces/violations.hpp"

#include <fmt/core.h>
#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/framework/XMLValidityCodes.hpp>
#include <xercesc/parsers/SAXParser.hpp>
#include <xercesc/util/TransService.hpp>
#include <xercesc/util/XMLExceptMsgs.hpp>
#include <xercesc/util/XMLResourceIdentifier.hpp>

#include <filesystem>
#include <map>
#include <utility>

namespace assay::xml {
namespace {

using namespace xercesc;

// Schemas import the attributes that XML itself defines from w3.org.
constexpr std::string_view xml_attributes = R"(
<schema xmlns="http://www.w3.org/2001/XMLSchema"
        targetNamespace="http://www.w3.org/XML/1998/namespace">
  <attribute name="lang"><simpleType><union memberTypes="language">
    <simpleType><restriction base="string"><length value="0"/></restriction></simpleType>
  </union></simpleType></attribute>
  <attribute name="space"><simpleType><restriction base="NCName">
    <enumeration value="default"/><enumeration value="preserve"/>
  </restriction></simpleType></attribute>
  <attribute name="base" type="anyURI"/>
  <attribute name="id" type="ID"/>
  <attributeGroup name="specialAttrs">
    <attribute ref="xml:lang"/><attribute ref="xml:space"/>
    <attribute ref="xml:base"/><attribute ref="xml:id"/>
  </attributeGroup>
</schema>)";

std::unique_ptr<InputSource> source_of(std::string_view bytes, const std::string& name) {
  const TranscodeFromStr id(reinterpret_cast<const XMLByte*>(name.data()), name.size(), "UTF-8");
  return std::make_unique<MemBufInputSource>(reinterpret_cast<const XMLByte*>(bytes.data()),
                                             bytes.size(), id.str());
}

// A schemaLocation is a URI, in which %20 is a space.
std::string unescaped(std::string uri) {
  for (size_t at = 0; (at = uri.find('%', at)) != std::string::npos && at + 2 < uri.size(); ++at) {
    uint8_t byte = 0;
    if (std::from_chars(&uri[at + 1], &uri[at + 3], byte, 16).ptr == &uri[at + 3] && byte != 0) {
      uri.replace(at, 3, 1, static_cast<char>(byte));
    }
  }
  return uri;
}

std::string place_in(const std::string& path, uint64_t line, uint64_t column) {
  return line == 0 ? path : fmt::format("{}:{}:{}", path, line, column);
}

class SchemaParser final : public SAXParser {
public:
  explicit SchemaParser(const sdk::Call& call) : call_(call) {
    setValidationScheme(Val_Always);
    setDoNamespaces(true);
    setDoSchema(true);
    setHandleMultipleImports(true);
    setSkipDTDValidation(true);
    setLoadExternalDTD(false);
    setDisableDefaultEntityResolution(true);
    // Setting a handler is what makes the scanner call the overrides below.
    setDocumentHandler(&handler_);
    setEntityResolver(&handler_);
    setErrorHandler(&handler_);
  }

  void load(const std::string& path) {
    xsd_path_ = path;
    const auto source = fetch(path, path);
    if (loadGrammar(*source, Grammar::SchemaGrammarType, true) == nullptr) {
      give_up(path, "it is not an XML Schema");
    }
    if (!failure_.empty()) {
      throw std::runtime_error(failure_);
    }
    loaded_ = true;
    useCachedGrammarInParse(true);
    // The document's own xsi:schemaLocation has no say.
    setLoadSchema(false);
  }

  std::vector<XmlError> check(const NextPiece& document) {
    Feed feed(document);
    parse(Source(feed));
    settle(root_);
    return std::move(violations_);
  }

private:
  // Past these, violations are only counted.
  static constexpr size_t most_placed = 10000;

  struct Element {
    const XMLElementDecl* declaration = nullptr;
    uint64_t line = 1;
    uint64_t column = 1;
  };

  // Xerces-C swallows exceptions in places while it reads a schema, so the reason is kept.
  void give_up(const std::string& place, std::string_view reason) {
    if (failure_.empty()) {
      failure_ = fmt::format("the XSD cannot be used: {}: {}", place, reason);
    }
  }

  std::unique_ptr<InputSource> fetch(const std::string& path, const std::string& named_at) {
    auto [known, is_new] = files_.try_emplace(path, "");
    if (!is_new) {
      return source_of(known->second, path);
    }
    call_.heartbeat();
    const auto bytes = call_.related(path);
    if (!bytes) {
      give_up(named_at, fmt::format("{} is missing, or the policy does not let it be read",
                                    named_at == path ? "it" : path));
      return source_of("", path);
    }
    // This also bounds the expansion of its entities.
    std::string_view left = *bytes;
    const auto fault =
        judge_with_xerces([&] { return std::exchange(left, {}); }, bytes->size(), {}).fault;
    if (fault) {
      give_up(place_in(path, fault->line, fault->column), fault->message);
    } else {
      known->second = *bytes;
    }
    return source_of(known->second, path);
  }

  // Null would let Xerces-C open the location itself, so it is returned only where there is none.
  InputSource* resolveEntity(XMLResourceIdentifier* wanted) override {
    const auto kind = wanted->getResourceIdentifierType();
    if (loaded_ || kind == XMLResourceIdentifier::ExternalEntity) {
      doubt_entity();
      return source_of("", "external").release();
    }
    std::string location = unescaped(to_utf8(wanted->getSystemId()));
    if (location.starts_with("file:///")) {
      location.erase(0, std::string_view("file://").size());
    }
    const bool is_remote = location.find("://") != std::string::npos;
    if (kind == XMLResourceIdentifier::SchemaImport && (is_remote || location.empty()) &&
        XMLString::equals(wanted->getNameSpace(), XMLUni::fgXMLURIName)) {
      return source_of(xml_attributes, "xml.xsd").release();
    }
    if (wanted->getSystemId() == nullptr) {
      return nullptr;
    }
    const std::string base = to_utf8(wanted->getBaseURI());
    const Locator* at = wanted->getLocator();
    const std::string place =
        at == nullptr ? base : place_in(base, at->getLineNumber(), at->getColumnNumber());
    if (is_remote) {
      give_up(place, "this schemaLocation is on the network, which Assay never uses; save that "
                     "schema beside this one, and name the copy here");
      return source_of("", "remote").release();
    }
    const auto path = (std::filesystem::path(base).parent_path() / location).lexically_normal();
    return fetch(path.string(), place).release();
  }

  void error(unsigned code, const XMLCh* domain, ErrTypes type, const XMLCh* text,
             const XMLCh* file, const XMLCh*, XMLFileLoc line, XMLFileLoc column) override {
    if (type == ErrType_Warning || (type == ErrType_Error && open_.size() >= muted_from_)) {
      return;
    }
    if (!loaded_) {
      const std::string path = to_utf8(file);
      give_up(place_in(path.empty() ? xsd_path_ : path, line, column), to_utf8(text));
    } else if (type == ErrType_Fatal) {
      throw std::runtime_error(fmt::format("checking against the XSD stopped at line {}", line));
    } else if (XMLString::equals(domain, XMLUni::fgExceptDomain)) {
      pending_.push_back({true, code, to_utf8(text)});
    } else if (!XMLString::equals(domain, XMLUni::fgValidityDomain)) {
      pending_.push_back({false, XMLValid::GenericError, {}});
    } else if (code == XMLValid::NoCharDataInCM && !open_.empty()) {
      // The next tag may well be a child's.
      add(violation_of({false, code, {}}, subject_of(open_.back())), open_.back());
    } else if (code == XMLValid::VC_EntityNotFound) {
      doubt_entity();
    } else {
      pending_.push_back({code == XMLValid::DatatypeError, code, to_utf8(text)});
    }
  }

  void startElement(const XMLElementDecl& declaration, unsigned, const XMLCh*,
                    const RefVectorOf<XMLAttr>& attributes, XMLSize_t count, bool is_empty,
                    bool is_root) override {
    const Element element{&declaration, handler_.line(), handler_.column()};
    root_ = is_root ? element : root_;
    // Nothing in or below an element that the schema does not know is worth a further finding.
    const auto is_unknown = [](const SchemaError& complaint) {
      return !complaint.is_about_value && complaint.number == XMLValid::ElementNotDefined;
    };
    // With an xsi:type, Xerces-C would take any root, and hold it to that type alone.
    if (is_root && !declaration.isDeclared()) {
      pending_.push_back({false, XMLValid::ElementNotDefined, {}});
    }
    for (XMLSize_t index = 0; may_miscount_ && index < count; ++index) {
      doubt_length(attributes.elementAt(index)->getValue(), element);
    }
    if (std::any_of(pending_.begin(), pending_.end(), is_unknown)) {
      std::erase_if(pending_, std::not_fn(is_unknown));
      muted_from_ = is_empty ? muted_from_ : open_.size() + 1;
    }
    settle(element, &attributes, count, is_empty);
    if (!is_empty) {
      open_.push_back(element);
    }
  }

  void docCharacters(const XMLCh* text, XMLSize_t size, bool) override {
    if (may_miscount_ && !open_.empty()) {
      doubt_length({text, size}, open_.back());
    }
  }

  void doubt_length(std::u16string_view text, const Element& element) {
    if (may_miscount_ && count_characters(text) < text.size()) {
      may_miscount_ = false; // once is enough
      add({.severity = ASSAY_SEVERITY_UNCHECKED,
           .code = "schema.length",
           .message = "this build of Xerces-C counts characters such as emoji twice",
           .help = "check the lengths of such values by hand"},
          element);
    }
  }

  // Outside the root, an entity holds declarations and no data.
  void doubt_entity() {
    if (!open_.empty()) {
      add({.severity = ASSAY_SEVERITY_UNCHECKED,
           .code = "xml.unreadable",
           .message = "an entity's text is in another file, and so was not checked against the XSD",
           .help = "write that text into the document, as xmllint --noent --loaddtd does"},
          open_.back());
    }
  }

  void endElement(const XMLElementDecl&, unsigned, bool, const XMLCh*) override {
    settle(open_.back());
    open_.pop_back();
    muted_from_ = open_.size() < muted_from_ ? SIZE_MAX : muted_from_;
  }

  // A name is shown only if it is the schema's own.
  static std::string subject_of(const Element& element) {
    return element.declaration != nullptr && element.declaration->isDeclared()
               ? "element " + to_utf8(element.declaration->getBaseName())
               : "this element";
  }

  // A complaint about a value quotes it, and names no attribute.
  static std::string name_attribute(const RefVectorOf<XMLAttr>& attributes, size_t count,
                                    const SchemaError& complaint) {
    std::vector<const XMLAttr*> quoted;
    for (size_t index = 0; index < count; ++index) {
      const XMLAttr* attribute = attributes.elementAt(index);
      if (complaint.text.starts_with("value '" + to_utf8(attribute->getValue()) + "' ")) {
        quoted.push_back(attribute);
      }
    }
    return quoted.size() == 1 ? "attribute " + to_utf8(quoted[0]->getName()) + " of " : "";
  }

  // Xerces-C complains first, and then reports the tag that the complaints are about.
  void settle(const Element& element, const RefVectorOf<XMLAttr>* attributes = nullptr,
              size_t count = 0, bool is_empty = false) {
    for (const SchemaError& complaint : pending_) {
      std::string part;
      if (count > 0 && complaint.is_about_value) {
        part = name_attribute(*attributes, count, complaint);
        if (part.empty()) {
          part = is_empty ? "a value in " : "an attribute of ";
        }
      }
      add(violation_of(complaint, part + subject_of(element)), element);
    }
    pending_.clear();
  }

  void add(XmlError violation, const Element& element) {
    violation.line = element.line;
    violation.column = element.column;
    // Xerces-C makes some complaints twice.
    if (!violations_.empty() && violations_.back() == violation) {
      return;
    }
    if (violations_.size() >= most_placed) {
      const auto [rest, is_new] =
          rest_by_kind_.try_emplace({violation.severity, violation.code}, violations_.size());
      if (!is_new) {
        ++violations_[rest->second].count;
        return;
      }
    }
    violations_.push_back(std::move(violation));
  }

  const sdk::Call& call_;
  LocatingHandler handler_;
  std::string xsd_path_;
  std::map<std::string, std::string_view> files_;
  std::string failure_;
  bool loaded_ = false;

  Element root_;
  bool may_miscount_ = !xerces_counts_characters();
  std::vector<Element> open_;
  size_t muted_from_ = SIZE_MAX; // a depth
  std::vector<SchemaError> pending_;
  std::vector<XmlError> violations_;
  std::map<std::pair<uint32_t, std::string>, size_t> rest_by_kind_;
};

} // namespace

std::vector<XmlError> find_violations_with_xerces(const sdk::Call& call,
                                                  const std::string& xsd_path,
                                                  const NextPiece* document) {
  SchemaParser parser(call);
  parser.load(std::filesystem::path(xsd_path).lexically_normal().string());
  return document == nullptr ? std::vector<XmlError>() : parser.check(*document);
}

} // namespace assay::xml
