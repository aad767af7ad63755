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
  const char* kind;
  const char* message;
  // The words before the complaint's last quotation, where that comes from the schema.
  std::string_view before_rule{};
};

constexpr std::string_view facet = "facet value '";
constexpr std::string_view model = "content model '";

// The last of each list stands for all numbers that are not listed.
const Wording of_structure[] = {
    {{ElementNotDefined},
     "unknown-element",
     "has a name or a namespace that the schema does not declare here"},
    {{ElementNotQualified, ElementNotUnQualified, GrammarNotFound, AttributeNotQualified,
      AttributeNotUnQualified},
     "namespace",
     "has a name in another namespace than the schema expects"},
    {{AttNotDefined, AttNotDefinedForElement, ProhibitedAttributePresent},
     "unknown-attribute",
     "has an attribute that the schema does not allow"},
    {{RequiredAttrNotProvided}, "required", "lacks the attribute", "required attribute '"},
    {{ElementNotValidForContent}, "content", "has a child that is out of place in", model},
    {{EmptyNotValidForContent, NotEnoughElemsForCM}, "content", "lacks a child of", model},
    {{NoCharDataInCM, NonWSContent}, "content", "holds text, and the schema allows none"},
    {{SimpleTypeHasChild}, "content", "holds elements, and the schema allows only text"},
    {{NillNotAllowed}, "nil", "is marked xsi:nil, which the schema does not allow"},
    {{NilAttrNotEmpty}, "nil", "is marked xsi:nil, but is not empty"},
    {{NotSameAsFixedValue, FixedDifferentFromActual}, "fixed", "differs from its fixed value"},
    {{ReusedIDValue, IC_DuplicateUnique, IC_DuplicateKey},
     "unique",
     "repeats a value that must be unique"},
    {{IC_AbsentKeyValue, IC_KeyNotEnoughValues}, "key", "lacks a value for a key"},
    {{IDNotDeclared, IC_KeyNotFound, IC_KeyRefOutOfScope},
     "key",
     "holds a reference that matches no key or ID"},
    {{NoAbstractInXsiType, NoDirectUseAbstractElement, NoUseAbstractType, BadXsiType,
      NonDerivedXsiType},
     "type",
     "needs an xsi:type that is known, not abstract, and derived from its declared type"},
    {{InvalidEmptyAttValue, DatatypeValidationFailure}, "type", "is not a value of its type"},
    {{}, "invalid", "breaks a rule of the schema"},
};

const Wording of_values[] = {
    {{XMLExcepts::VALUE_NotMatch_Pattern},
     "pattern",
     "does not match the pattern",
     "expression facet '"},
    {{XMLExcepts::VALUE_GT_maxLen}, "length", "is longer than the maxLength", facet},
    {{XMLExcepts::VALUE_LT_minLen}, "length", "is shorter than the minLength", facet},
    {{XMLExcepts::VALUE_NE_Len}, "length", "does not have the length", facet},
    {{XMLExcepts::VALUE_NotIn_Enumeration},
     "enum",
     "is not one of the values that the schema lists"},
    {{XMLExcepts::VALUE_exceed_totalDigit},
     "digits",
     "has more digits than the totalDigits",
     facet},
    {{XMLExcepts::VALUE_exceed_fractDigit},
     "digits",
     "has more decimals than the fractionDigits",
     facet},
    {{XMLExcepts::VALUE_exceed_maxIncl}, "range", "is above the maxInclusive", facet},
    {{XMLExcepts::VALUE_exceed_maxExcl}, "range", "is not below the maxExclusive", facet},
    {{XMLExcepts::VALUE_exceed_minIncl}, "range", "is below the minInclusive", facet},
    {{XMLExcepts::VALUE_exceed_minExcl}, "range", "is not above the minExclusive", facet},
    {{XMLExcepts::VALUE_ID_Not_Unique}, "unique", "repeats an ID"},
    {{}, "type", "is not a value of its type"},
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

Fault violation_of(const Complaint& complaint, std::string_view subject) {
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
  return {.code = fmt::format("schema.{}", wording.kind),
          .message = std::move(message),
          .help = "correct the document, or the XSD if the rule is wrong"};
}

} // namespace assay::xml
