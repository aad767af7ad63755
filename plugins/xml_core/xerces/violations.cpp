#include "xml_core/xerces/violations.hpp"

#include "common/utf8.hpp"

#include <fmt/core.h>
#include <xercesc/framework/XMLValidityCodes.hpp>
#include <xercesc/util/XMLExceptMsgs.hpp>

#include <algorithm>
#include <span>

namespace assay::xml {
namespace {

using enum xercesc::XMLValid::Codes;
using xercesc::XMLExcepts;

struct Wording {
  std::vector<unsigned> numbers;
  const char* code;
  const char* message;
  // The words before the complaint's last quotation, where that comes from the schema.
  std::string_view before_rule{};
};

constexpr std::string_view facet = "facet value '";
constexpr std::string_view model = "content model '";

// The last of each list stands for all numbers that are not listed.
const Wording of_structure[] = {
    {{ElementNotDefined},
     "schema.unknown-element",
     "has a name or a namespace that the schema does not declare here"},
    {{ElementNotQualified, ElementNotUnQualified, GrammarNotFound, AttributeNotQualified,
      AttributeNotUnQualified},
     "schema.namespace",
     "has a name in another namespace than the schema expects"},
    {{AttNotDefined, AttNotDefinedForElement, ProhibitedAttributePresent},
     "schema.unknown-attribute",
     "has an attribute that the schema does not allow"},
    {{RequiredAttrNotProvided}, "schema.required", "lacks the attribute", "required attribute '"},
    {{ElementNotValidForContent}, "schema.content", "has a child that is out of place in", model},
    {{EmptyNotValidForContent, NotEnoughElemsForCM}, "schema.content", "lacks a child of", model},
    {{NoCharDataInCM, NonWSContent}, "schema.content", "holds text, and the schema allows none"},
    {{SimpleTypeHasChild}, "schema.content", "holds elements, and the schema allows only text"},
    {{NillNotAllowed}, "schema.nil", "is marked xsi:nil, which the schema does not allow"},
    {{NilAttrNotEmpty}, "schema.nil", "is marked xsi:nil, but is not empty"},
    {{NotSameAsFixedValue, FixedDifferentFromActual},
     "schema.fixed",
     "differs from its fixed value"},
    {{ReusedIDValue, IC_DuplicateUnique, IC_DuplicateKey},
     "schema.unique",
     "repeats a value that must be unique"},
    {{IC_AbsentKeyValue, IC_KeyNotEnoughValues}, "schema.key", "lacks a value for a key"},
    {{IDNotDeclared, IC_KeyNotFound, IC_KeyRefOutOfScope},
     "schema.key",
     "holds a reference that matches no key or ID"},
    {{NoAbstractInXsiType, NoDirectUseAbstractElement, NoUseAbstractType, BadXsiType,
      NonDerivedXsiType},
     "schema.type",
     "needs an xsi:type that is known, not abstract, and derived from its declared type"},
    {{InvalidEmptyAttValue, DatatypeValidationFailure},
     "schema.type",
     "is not a value of its type"},
    {{}, "schema.invalid", "breaks a rule of the schema"},
};

const Wording of_values[] = {
    {{XMLExcepts::VALUE_NotMatch_Pattern},
     "schema.pattern",
     "does not match the pattern",
     "expression facet '"},
    {{XMLExcepts::VALUE_GT_maxLen}, "schema.length", "is longer than the maxLength", facet},
    {{XMLExcepts::VALUE_LT_minLen}, "schema.length", "is shorter than the minLength", facet},
    {{XMLExcepts::VALUE_NE_Len}, "schema.length", "does not have the length", facet},
    {{XMLExcepts::VALUE_NotIn_Enumeration},
     "schema.enum",
     "is not one of the values that the schema lists"},
    {{XMLExcepts::VALUE_exceed_totalDigit},
     "schema.digits",
     "has more digits than the totalDigits",
     facet},
    {{XMLExcepts::VALUE_exceed_fractDigit},
     "schema.digits",
     "has more decimals than the fractionDigits",
     facet},
    {{XMLExcepts::VALUE_exceed_maxIncl}, "schema.range", "is above the maxInclusive", facet},
    {{XMLExcepts::VALUE_exceed_maxExcl}, "schema.range", "is not below the maxExclusive", facet},
    {{XMLExcepts::VALUE_exceed_minIncl}, "schema.range", "is below the minInclusive", facet},
    {{XMLExcepts::VALUE_exceed_minExcl}, "schema.range", "is not above the minExclusive", facet},
    {{XMLExcepts::VALUE_ID_Not_Unique}, "schema.unique", "repeats an ID"},
    {{}, "schema.type", "is not a value of its type"},
};

std::string rule_in(std::string_view text, std::string_view before) {
  // Xerces-C cuts a long complaint short, and its end may then be the document's.
  constexpr size_t surely_whole = 1000;
  constexpr size_t longest_rule = 200;
  const size_t found = text.rfind(before);
  if (found == text.npos || text.size() >= surely_whole || !text.ends_with('\'')) {
    return "that the schema gives";
  }
  text.remove_suffix(1);
  text.remove_prefix(std::min(text.size(), found + before.size()));
  const size_t shown = common::character_boundary(text, longest_rule);
  return std::string(text.substr(0, shown)) + (shown < text.size() ? "..." : "");
}

} // namespace

XmlError violation_of(const SchemaError& complaint, std::string_view subject) {
  // Xerces-C defines xs:integer by a pattern, which the schema's author never wrote.
  if (complaint.is_about_value && complaint.text.ends_with(R"(facet '[+\-]?[0-9]+')")) {
    return violation_of({true, XMLExcepts::NoError, {}}, subject);
  }
  const auto wordings = complaint.is_about_value ? std::span<const Wording>(of_values)
                                                 : std::span<const Wording>(of_structure);
  const Wording& wording =
      *std::find_if(wordings.begin(), wordings.end() - 1, [&](const Wording& known) {
        return std::count(known.numbers.begin(), known.numbers.end(), complaint.number) > 0;
      });
  std::string message = fmt::format("{} {}", subject, wording.message);
  if (!wording.before_rule.empty()) {
    message += " " + rule_in(complaint.text, wording.before_rule);
  }
  return {.code = wording.code,
          .message = std::move(message),
          .help = "correct the document, or the XSD if the rule is wrong"};
}

} // namespace assay::xml
