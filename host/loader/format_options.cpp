#include "loader/format_options.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace assay {

bool is_typing_option(std::string_view option) {
  return contains({"decimal_mark", "date_order", "text_columns", "null_values"}, option);
}

bool takes_option(const Offering& format, std::string_view option) {
  if (option == "as" || format.details.has("archive_extensions")) {
    return true;
  }
  if (option == "encoding") {
    return format.details["text"].is_true();
  }
  if (is_typing_option(option) || !format.details.has("options")) {
    return format.offers("source");
  }
  return contains(format.details["options"].strings(), option);
}

void require_options_taken(const std::vector<const Offering*>& formats, const Json& given,
                           std::string_view subject) {
  for (const Json::Member& option : given.members()) {
    if (std::ranges::none_of(
            formats, [&](const Offering* format) { return takes_option(*format, option.key); })) {
      fail("{}: its format is {}, to which the {} option does not apply; leave the option out",
           subject, formats.front()->name, option.key);
    }
  }
}

} // namespace assay
