// One self-contained page. The result travels as JSON, and the scripts in page/ show it as text.
#include "result_script.hpp"
#include "result_style.hpp"
#include "writers/lines.hpp"
#include "writers/offers.hpp"

#include <fmt/core.h>

namespace assay::writers {
namespace {

// What a browser still opens, sorts and filters at once.
constexpr uint64_t most_rows = 100'000;
constexpr uint64_t most_megabytes = 50;

std::string_view role_of(const sdk::DataType& type) {
  using enum sdk::DataType::Kind;
  if (type.kind >= integer && type.kind <= decimal) {
    return "number";
  }
  return type.kind == date || type.kind == timestamp ? "time" : "text";
}

class HtmlWriter {
public:
  HtmlWriter(const sdk::Call& call, sdk::Output& output) : call_(call), output_(output) {
    output.put(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src '{}'; script-src '{}'; require-trusted-types-for 'script'">
<title>Query result</title>
<style>{}</style>
<body>
<noscript>This page needs JavaScript. Save it and open it in a browser.</noscript>
<script type="application/json" id="result">)",
                           result_style_hash, result_script_hash, result_style));
    std::string json =
        fmt::format(R"({{"receipt":{},"columns":[)", call.setting("read.receipt").value_or("null"));
    for (const auto& [name, type] : output.fields()) {
      json += json.ends_with('[') ? R"({"name":)" : R"(,{"name":)";
      sdk::spell_json_string(name, json);
      json += fmt::format(R"(,"role":"{}"}})", role_of(type));
    }
    put_json(json + R"(],"rows":[)");
  }

  void write(const sdk::Rows& rows) {
    given_ += rows.count;
    std::string json;
    for (size_t row = 0; row < rows.count && has_room(json.size()); ++row) {
      json.append(kept_++ == 0 ? "\n" : ",\n") += json_of(rows, row);
    }
    put_json(json);
  }

  void finish() {
    put_json("]}");
    output_.put(
        fmt::format("</script>\n<script type=\"module\">{}</script>\n</html>\n", result_script));
    if (kept_ < given_) {
      call_.warning({.code = "html.rows-left-out",
                     .message = fmt::format("the page holds only the first {} of {} rows, and so "
                                            "has no chart",
                                            kept_, given_),
                     .help = "group or filter the rows, or save them as .csv or .parquet"});
    }
  }

private:
  bool has_room(size_t pending) const {
    return kept_ < most_rows && output_.size() + pending < most_megabytes * 1'000'000;
  }

  // Every value is a string, as a browser would round a long number.
  static std::string json_of(const sdk::Rows& rows, size_t row) {
    std::string json;
    std::string spelled;
    for (const sdk::ColumnView& column : rows.columns) {
      json += json.empty() ? '[' : ',';
      if (const auto value = column[row]) {
        spelled.clear();
        spell_plainly(column.type, *value, spelled);
        sdk::spell_json_string(spelled, json);
      } else {
        json += "null";
      }
    }
    return json + ']';
  }

  // With no "<" in it, JSON cannot end its script element.
  void put_json(std::string_view json) {
    std::string inert;
    for (const char letter : json) {
      inert += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
    }
    output_.put(inert);
  }

  const sdk::Call& call_;
  sdk::Output& output_;
  uint64_t given_ = 0;
  uint64_t kept_ = 0;
};

} // namespace

sdk::Offer html_offer() { return sdk::writer<HtmlWriter>("html"); }

} // namespace assay::writers
