#include "ods/styles.hpp"

namespace assay::ods {

void Styles::add(const xml::Tag& tag) {
  constexpr size_t style_depth = 3;
  const std::string_view name = tag.name.local();
  if (tag.depth == style_depth) {
    current_ = tag.value("name");
    in_number_style_ = name == "number-style";
    formats_.erase(name.ends_with("-style") ? current_ : "");
  }
  if (name == "style" && tag.value("family") == "table-cell") {
    cell_styles_[current_] = {tag.value("data-style-name"), tag.value("parent-style-name")};
  } else if (name == "table-properties" && tag.value("display") == "false") {
    hidden_.insert(current_);
  } else if (name == "time-style" && tag.value("truncate-on-overflow") == "false") {
    formats_[current_] = Shown::elapsed;
  } else if (const std::string digits = tag.value("min-integer-digits");
             in_number_style_ && name == "number" && !digits.empty() && digits != "0" &&
             digits != "1") {
    formats_[current_] = Shown::code;
  }
}

Shown Styles::shown_by(std::string_view cell_style) const {
  constexpr size_t most_ancestors = 8;
  for (size_t step = 0; step < most_ancestors && !formats_.empty(); ++step) {
    const auto style = cell_styles_.find(cell_style);
    if (style == cell_styles_.end()) {
      break;
    }
    if (!style->second.format.empty()) {
      const auto format = formats_.find(style->second.format);
      return format == formats_.end() ? Shown::as_stored : format->second;
    }
    cell_style = style->second.parent;
  }
  return Shown::as_stored;
}

} // namespace assay::ods
