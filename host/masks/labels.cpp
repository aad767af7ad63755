#include "masks/labels.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay {

const std::string* MaskedLabels::over(std::string_view name) const {
  if (mask_.empty()) {
    return nullptr;
  }
  std::call_once(once_, [&] { read_facts(); });
  const auto found = labels_.find(name);
  return found == labels_.end() ? nullptr : &found->second;
}

void MaskedLabels::read_facts() const {
  const std::string fact = "labels." + std::to_string(table_);
  for (const Json& entry : facts_[fact].items()) {
    if (!mask_.hides(entry["label"].text())) {
      continue;
    }
    const std::vector<std::string> names = entry["over"].strings();
    // "Email list" above a column `email` speaks of that column, not of its neighbours.
    if (entry["may_be_title"].is_true() &&
        std::ranges::any_of(names, [&](const std::string& name) { return mask_.hides(name); })) {
      continue;
    }
    // The label is kept for each column, so a long one is cut.
    constexpr size_t longest_label = 200;
    const std::string label(cut_to_bytes(entry["label"].text(), longest_label));
    for (const std::string& name : names) {
      labels_.emplace(name, label);
    }
  }
}

} // namespace assay
