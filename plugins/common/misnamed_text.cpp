#include "common/misnamed_text.hpp"

#include "common/utf8.hpp"

#include <assay/values/ascii.hpp>

namespace assay::common {

bool report_if_text(const sdk::Call& call, std::string_view code) {
  constexpr size_t enough = 1024;
  std::string head(call.bytes().substr(bom_size(call.bytes()), enough));
  const bool is_utf16 = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  if (is_utf16) {
    std::erase(head.erase(0, 2), '\0');
  }
  const auto is_control = [](char byte) { return byte >= '\0' && byte < '\t'; };
  if (!is_utf16 && std::ranges::any_of(head, is_control)) {
    return false;
  }
  if (values::trim(head).starts_with('<')) {
    call.error({.code = code,
                .message = "the file is a web page or XML under a workbook's extension",
                .help = "open it in Excel or LibreOffice, and save it as .xlsx"});
    return true;
  }
  if (head.find_first_of(",;\t|") == std::string::npos) {
    return false;
  }
  call.error({.code = code,
              .message = "the file is delimited text under a workbook's extension",
              .help = is_utf16
                          ? "read it with --as csv --encoding utf-16 (the arguments `as` and "
                            "`encoding`), or rename it to .csv"
                          : "read it with --as csv (the argument `as`), or rename it to .csv"});
  return true;
}

} // namespace assay::common
