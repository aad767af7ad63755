#include "loader/format_options.hpp"

#include "base/text.hpp"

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

} // namespace assay
