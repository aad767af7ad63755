#include "check/excerpts.hpp"

#include "base/text.hpp"
#include "workers/masked_text.hpp"

namespace assay {
namespace {

// The part of its line, in whole characters, that is near `offset`.
assay_range environment(std::string_view bytes, uint64_t offset) {
  constexpr uint64_t reach = 60;
  constexpr uint64_t longest_character = 4;
  const auto ends_here = [&](uint64_t place, uint64_t distance) {
    return distance >= reach + longest_character ||
           (distance >= reach && !is_continuation(bytes[place]));
  };
  const auto breaks = [](char byte) { return byte == '\n' || byte == '\r'; };
  assay_range range{offset, offset};
  while (range.begin > 0 && !breaks(bytes[range.begin - 1]) &&
         !ends_here(range.begin, offset - range.begin)) {
    --range.begin;
  }
  while (range.end < bytes.size() && !breaks(bytes[range.end]) &&
         !ends_here(range.end, range.end - offset)) {
    ++range.end;
  }
  return range;
}

} // namespace

Json findings_with_excerpts(const JobContext& context, const Offering& format, const Input& input,
                            const Json& reading, const std::vector<Finding>& findings) {
  const auto points_at_text = [&](const Finding& finding) {
    return format.details["text"].is_true() && finding.offset <= input.bytes().size() &&
           finding.member.empty();
  };
  std::vector<assay_range> lines;
  for (const Finding& finding : findings) {
    if (points_at_text(finding)) {
      lines.push_back(environment(input.bytes(), finding.offset));
    }
  }
  const auto text =
      lines.empty() ? std::nullopt : MaskedText::of(context, &format, input, reading, lines);

  Json list = Json::array();
  auto line = lines.begin();
  for (const Finding& finding : findings) {
    Json& json = list.push(finding.to_json());
    if (!points_at_text(finding)) {
      continue;
    }
    if (text) {
      json.set("excerpt", printable(text->show(line->begin, line->end)));
      json.set("excerpt_column",
               display_width(printable(text->show(line->begin, finding.offset))) + 1);
    } else {
      json.set("excerpt_withheld", true);
    }
    ++line;
  }
  return list;
}

} // namespace assay
