#include <assay/grid/address.hpp>
#include <assay/grid/options.hpp>

#include <algorithm>

namespace assay::grid {
namespace {

void require(bool holds, const char* message) {
  if (!holds) {
    throw std::invalid_argument(message);
  }
}

// A corner may lack its row or its column, and the second may be left out.
void take_range(std::string range, Options& options) {
  std::erase(range, '$');
  const size_t colon = range.find(':');
  const Address first = parse_address(range.substr(0, colon));
  Address last{Options::no_limit, Options::no_limit};
  if (colon != std::string::npos) {
    last = parse_address(range.substr(colon + 1));
  }
  options.first_column = std::max(first.column, 1U);
  options.last_column = last.column > 0 ? last.column : Options::no_limit;
  options.last_row = last.row > 0 ? last.row : Options::no_limit;
  require(first != Address{} && last != Address{} && first.row <= options.last_row &&
              first.column <= options.last_column,
          "the range option must name the top left and bottom right cells, as in A5:F15; "
          "A5:F, A:F and 5:15 leave a side open");
  if (first.row > 0 && !options.header_row) {
    options.header_row = first.row;
  } else if (options.header_row < first.row) {
    options.data_row = std::max<uint64_t>(options.data_row, first.row);
  }
}

} // namespace

Options Options::of(const sdk::Call& call) {
  Options options{.comment = call.setting("read.comment"),
                  .as_written = call.flag_setting("read.as_written")};
  if (options.comment == "none") {
    options.comment = "";
  }
  if (call.setting("read.header_row")) {
    options.header_row = call.count_setting("read.header_row");
  }
  if (call.setting("read.data_row")) {
    options.data_row = call.count_setting("read.data_row");
  }
  if (const auto range = call.setting("read.range")) {
    take_range(std::string(*range), options);
  }
  if (const auto totals = call.setting("read.totals")) {
    require(totals == "keep" || totals == "skip", "the totals option must be keep or skip");
    options.totals = totals == "keep" ? Totals::keep : Totals::skip;
  }
  require(options.data_row == 0 || options.data_row > options.header_row.value_or(1),
          "the data_row option must name a row below the header; for a table with none, set "
          "header_row to 0");
  require(std::max(options.header_row.value_or(0), options.data_row) <= options.last_row,
          "header_row and data_row must not lie below the range");
  return options;
}

} // namespace assay::grid
