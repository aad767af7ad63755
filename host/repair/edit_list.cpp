#include "repair/edit_list.hpp"

#include "base/text.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay {
namespace {

constexpr size_t longest_shown = 200;

// Null if it is withheld. Where masks cannot be placed, only what can hold no value is shown.
Json side(const std::optional<MaskedText>& text, const Input& input, assay_range range,
          bool is_in_masked_value) {
  const uint64_t end = std::min(range.end, range.begin + longest_shown);
  const std::string_view bytes = input.bytes().substr(range.begin, end - range.begin);
  if (!text && (is_in_masked_value ||
                bytes.find_first_not_of(" \t\r\n,:'\"[]{}") != std::string_view::npos)) {
    return bytes.empty() ? Json("") : Json();
  }
  const std::string shown = text ? text->show(range.begin, end) : std::string(bytes);
  return end < range.end ? as_utf8(shown) + "…" : shown;
}

} // namespace

void EditList::add(const assay_edit& edit, uint64_t new_begin) {
  if (counts_.at(edit.kind - ASSAY_EDIT_SYNTAX)++ < limit_) {
    kept_.push_back({edit.kind,
                     {edit.begin, edit.end},
                     {new_begin, new_begin + edit.replacement.size},
                     std::string(sdk::view(edit.reason))});
  }
}

Json EditList::shown(const JobContext& context, const Offering& format, const Json& reading,
                     const Input& original, const Input& repaired) const {
  if (kept_.empty()) {
    return Json::array();
  }
  std::vector<assay_range> old_ranges;
  std::vector<assay_range> new_ranges;
  for (const Edit& edit : kept_) {
    old_ranges.push_back(edit.old_bytes);
    new_ranges.push_back(edit.new_bytes);
  }
  const auto before = MaskedText::of(context, &format, original, reading, old_ranges);
  const auto after = MaskedText::of(context, &format, repaired, reading, new_ranges);

  LineCounter place(original);
  Json::Array list;
  for (const Edit& edit : kept_) {
    place.advance_to(edit.old_bytes.begin);
    const bool is_masked =
        !after || after->touches_masked(edit.new_bytes.begin, edit.new_bytes.end);
    list.push_back(Json::object({{"kind", edit_kinds.at(edit.kind - ASSAY_EDIT_SYNTAX)},
                                 {"line", place.line()},
                                 {"column", place.column()},
                                 {"offset", edit.old_bytes.begin},
                                 {"before", side(before, original, edit.old_bytes, is_masked)},
                                 {"after", side(after, repaired, edit.new_bytes, is_masked)},
                                 {"reason", edit.reason}}));
  }
  std::stable_partition(list.begin(), list.end(),
                        [](const Json& edit) { return edit["kind"].text() != edit_kinds[0]; });
  return list;
}

} // namespace assay
