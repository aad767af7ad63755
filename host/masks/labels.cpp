#include "masks/labels.hpp"

#include "base/text.hpp"
#include "masks/looks.hpp"

#include <algorithm>

namespace assay {

LabelsAbove labels_above(const Mask& mask, const Json& facts, uint32_t table, size_t width) {
  // The label is kept for each column, so a long one is cut.
  constexpr size_t longest_label = 200;
  LabelsAbove labels;
  for (const Json& entry : facts["labels." + std::to_string(table)].items()) {
    const std::string& label = entry["label"].text();
    if (!mask.hides(label)) {
      continue;
    }
    const std::vector<std::string> over = entry["over"].strings();
    // "Phone sales" names no column, and "Email list" above a column `email` only that one.
    const auto is_masked = [&](const std::string& name) { return mask.hides(name); };
    if (entry["may_be_title"].is_true() &&
        (!is_label(mask, label) ||
         (over.size() >= width && std::ranges::any_of(over, is_masked)))) {
      continue;
    }
    for (const std::string& name : over) {
      // A bare line is more often a title: "Phone" is over `home` and `work`, but not `price`.
      if (!entry["is_bare_line"].is_true() || is_label(mask, (label + ' ').append(name)) ||
          names_a_line(name)) {
        labels.emplace(name, cut_to_bytes(label, longest_label));
      }
    }
  }
  return labels;
}

} // namespace assay
