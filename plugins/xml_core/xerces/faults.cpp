#include "xml_core/xerces/faults.hpp"

#include <xercesc/framework/XMLErrorCodes.hpp>
#include <xercesc/util/PlatformUtils.hpp>
#include <xercesc/util/TransService.hpp>
#include <xercesc/util/XMLMsgLoader.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace assay::xml {
namespace {

using namespace xercesc;
using enum XMLErrs::Codes;

struct Wording {
  std::vector<XMLErrs::Codes> errors;
  std::string_view code;
  const char* message;
  const char* help;
};

const Wording wordings[] = {
    {{EmptyMainEntity},
     "xml.no-root",
     "the file has no element, and a document needs one",
     "export or copy the file again"},
    {{EndedWithTagsOnStack, UnterminatedCDATASection, UnterminatedComment},
     "xml.truncated",
     "the file ends while an element, comment or CDATA section is still open",
     "if the file was cut short, export or copy it again; otherwise close what is open"},
    {{ExpectedEndOfTagX, UnterminatedEndTag, MoreEndThanStartTags},
     "xml.end-tag",
     "this end tag is unfinished, or is not that of the innermost open element",
     "close elements in the reverse order of their opening, with the same spelling and case"},
    {{ExpectedCommentOrPI, NotValidAfterContent, InvalidDocumentStructure, CDATAOutsideOfContent},
     "xml.outside-root",
     "expected one root element, with only comments and processing instructions around it",
     "remove the stray text, or put everything inside one element"},
    {{AttrAlreadyUsedInSTag},
     "xml.repeated-attribute",
     "this element has the same attribute twice",
     "remove or rename one of the two"},
    {{ExpectedAttrValue, ExpectedEqSign, ExpectedAttrName, BracketInAttrValue},
     "xml.attribute",
     "expected an attribute as name=\"value\", with no < in the value",
     "put the value in quotes, and write < as &lt;"},
    {{ExpectedEntityRefName, UnterminatedEntityRef},
     "xml.reference",
     "this & does not start a reference that ends in a semicolon",
     "write a plain ampersand as &amp;"},
    {{EntityNotFound},
     "xml.unknown-entity",
     "this entity is not declared; XML has only amp, lt, gt, quot and apos built in",
     "write the character itself or its number, such as &#160;, or declare the entity"},
    {{InvalidCharacter, InvalidCharacterInAttrValue, InvalidCharacterRef},
     "xml.character",
     "this character is not allowed in XML",
     "remove it: of the control characters, only tab and line ends are allowed"},
    {{UnknownPrefix},
     "xml.unknown-prefix",
     "a name here has a namespace prefix that is not declared",
     "declare it with xmlns:PREFIX=\"URI\" on this element or on one around it"},
    {{XMLDeclMustBeFirst, NoPIStartsWithXML},
     "xml.declaration",
     "the <?xml ...?> declaration is not at the very start of the file",
     "remove what comes before it, blank lines too"},
    {{ContradictoryEncoding},
     encoding_code,
     "the declaration names an encoding that the file does not have",
     "correct encoding=\"...\" in the first line, or save the file in that encoding"},
};

// The message with its blanks, such as '{0}', left out.
std::string message_pattern(unsigned code) {
  const std::unique_ptr<XMLMsgLoader> loader(XMLPlatformUtils::loadMsgSet(XMLUni::fgXMLErrDomain));
  std::array<XMLCh, 512> pattern{};
  loader->loadMsg(code, pattern.data(), pattern.size() - 1);
  std::string message = to_utf8(pattern.data());
  for (size_t blank = 0; (blank = message.find('{')) != std::string::npos;) {
    const size_t begin = message.find_last_not_of(" '", blank - 1) + 1;
    const size_t end = message.find_first_not_of('\'', blank + 3);
    message.erase(std::min(begin, blank), end - std::min(begin, blank));
  }
  return message;
}

} // namespace

std::string to_utf8(const XMLCh* text) {
  if (text == nullptr) {
    return {};
  }
  const TranscodeToStr converted(text, "UTF-8");
  return {reinterpret_cast<const char*>(converted.str()), converted.length()};
}

XmlError fault_of_error(unsigned code) {
  for (const Wording& wording : wordings) {
    if (std::find(wording.errors.begin(), wording.errors.end(), code) != wording.errors.end()) {
      return {.code = std::string(wording.code), .message = wording.message, .help = wording.help};
    }
  }
  return {.code = "xml.syntax",
          .message = message_pattern(code),
          .help = "correct the markup here; in text, write < as &lt; and & as &amp;"};
}

XmlError fault_of_exception(unsigned code) {
  if (code == XMLExcepts::Gen_UnexpectedEOF) {
    return fault_of_error(EndedWithTagsOnStack);
  }
  if (code == XMLExcepts::Trans_CantCreateCvtrFor) {
    return {.severity = ASSAY_SEVERITY_UNCHECKED,
            .code = "xml.unknown-encoding",
            .message = "the declaration names an encoding that is not known",
            .help = "correct encoding=\"...\" in the first line, or save the file as UTF-8"};
  }
  if ((code >= XMLExcepts::Trans_Unrepresentable &&
       code <= XMLExcepts::Trans_BadTrailingSurrogate) ||
      (code >= XMLExcepts::UTF8_FormatError && code <= XMLExcepts::UTF8_Exceeds_BytesLimit) ||
      (code >= XMLExcepts::Reader_BadAutoEncoding &&
       code <= XMLExcepts::Reader_EncodingStrRequired)) {
    return {.code = std::string(encoding_code),
            .message = "the bytes are not in the file's encoding, which is UTF-8 unless declared",
            .help = "save the file as UTF-8, or name its encoding in the first line: <?xml "
                    "version=\"1.0\" encoding=\"windows-1252\"?>"};
  }
  return {.code = "xml.syntax",
          .message = "the markup here cannot be parsed",
          .help = "correct the markup here"};
}

} // namespace assay::xml
