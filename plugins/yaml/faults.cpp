#include "yaml/faults.hpp"

#include "common/pasted_text.hpp"
#include "yaml/templates.hpp"

#include <algorithm>
#include <array>

namespace assay::yaml {
namespace {

constexpr size_t npos = std::string_view::npos;

constexpr sdk::Finding tab{"yaml.tab", "a tab is used for indentation", "indent with spaces"};
constexpr sdk::Finding flow_indent{
    flow_indent_code, "a line inside brackets or quotes is not indented past its key",
    "look for a missing closing bracket or quote above; if there is none, indent the line"};
constexpr sdk::Finding indentation{
    "yaml.indentation", "this does not line up with the entries around it",
    "check the indentation here and on the next line, and that each key ends in \": \""};
constexpr sdk::Finding colon{
    "yaml.colon", "a key starts where only a value may be",
    "quote a value that holds \": \", or put the nested key on its own line"};
constexpr sdk::Finding no_colon{
    "yaml.colon", "a key is not followed by \": \"",
    "add the colon and a space, or indent the line to continue a value"};
constexpr sdk::Finding escape{"yaml.escape", "a backslash starts an escape that YAML does not have",
                              "double the backslash, or use single quotes"};
constexpr sdk::Finding quotes{"yaml.quotes", "quoted text is not closed, or more text follows it",
                              "put the whole value in one pair of quotes"};
constexpr sdk::Finding brackets{"yaml.brackets",
                                "brackets do not match, or a comma is out of place",
                                "correct the list or mapping, or quote the value if it is text"};
constexpr sdk::Finding reserved{"yaml.syntax", "a value starts with a character that YAML reserves",
                                "put the value in quotes"};
constexpr sdk::Finding comment{"yaml.syntax", "a comment has no space before it",
                               "put a space before the #"};
constexpr sdk::Finding directive{"yaml.syntax", "a directive follows a document that was not ended",
                                 "put a line of three dots before it; YAML 1.1 did not need one"};
constexpr sdk::Finding other{"yaml.syntax", "the text here does not follow YAML 1.2",
                             "check this line and the one before; quote values that hold symbols"};

struct Wording {
  std::string_view clue;
  const sdk::Finding* finding;
};

// The first clue that the reason holds decides.
constexpr std::array<Wording, 22> wordings{{{"escape", &escape},
                                            {"tab ", &tab},
                                            {"before directive", &directive},
                                            {"invalid comment", &comment},
                                            {"wrongly indented block", &indentation},
                                            {"wrongly indented flow", &flow_indent},
                                            {"in flow mode", &flow_indent},
                                            {"indented double-quoted", &flow_indent},
                                            {"indented single-quoted", &flow_indent},
                                            {"indent", &indentation},
                                            {"multiline", &indentation},
                                            {"did not find expected key", &indentation},
                                            {"'-' indicator", &indentation},
                                            {"end of block sequence", &indentation},
                                            {"same line", &colon},
                                            {"':'", &no_colon},
                                            {"value after mapping", &no_colon},
                                            {"quoted", &quotes},
                                            {"cannot start with", &reserved},
                                            {"flow", &brackets},
                                            {"comma", &brackets},
                                            {"bracket", &brackets}}};

} // namespace

YamlError syntax_fault(std::string_view reason, std::string_view bytes, uint64_t offset) {
  if (is_template(bytes, offset)) {
    return {ASSAY_SEVERITY_UNCHECKED,
            {"yaml.template", "the file is a template, and is not YAML until it is filled in",
             "render it, as with helm template, and check the result", offset}};
  }
  const auto* wording = std::find_if(wordings.begin(), wordings.end(), [&](const Wording& each) {
    return reason.find(each.clue) != npos;
  });
  YamlError fault{ASSAY_SEVERITY_ERROR, wording == wordings.end() ? other : *wording->finding};
  fault.finding.offset = offset;
  common::name_paste_fault(bytes, fault.finding);
  return fault;
}

YamlError character_fault(uint64_t offset) {
  return {ASSAY_SEVERITY_ERROR,
          {"yaml.control-character", "a control character, which YAML does not allow here",
           "remove it, or escape it inside double quotes; if the file is UTF-16, name that "
           "encoding",
           offset}};
}

YamlError depth_fault(uint64_t offset) {
  return {ASSAY_SEVERITY_UNCHECKED,
          {"yaml.depth-limit", "lists and mappings nest deeper than the limit",
           "raise max_depth under [plugins.yaml] in the policy", offset}};
}

} // namespace assay::yaml
