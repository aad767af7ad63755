#include "base/text.hpp"
#include "detect/detector.hpp"
#include "fuzz/bench.hpp"
#include "fuzz/targets.hpp"

namespace assay::fuzz {

// The bytes are one text, and also a column: a header, then a value on each line.
void try_detect(std::string_view bytes) {
  static const detect::Detector detector;
  const bool is_text = is_utf8(bytes);
  size_t done = 0;
  for (const detect::Span& span : detector.find_spans(bytes)) {
    require(done <= span.begin && span.begin < span.end && span.end <= bytes.size(),
            "spans lie within the text, in order");
    const std::string_view found = bytes.substr(span.begin, span.end - span.begin);
    require(found.find_first_of("\r\n") == std::string_view::npos, "no span holds a line break");
    require(!is_text || is_utf8(found), "no span cuts a character");
    const std::string normal = normalised(span.kind, found);
    require(is_utf8(normal), "a normalised value is text");
    done = span.end;
  }
  const size_t header_end = std::min(bytes.find('\n'), bytes.size());
  const std::vector<detect::ColumnSample> columns{
      {std::string(bytes.substr(0, header_end)), split(bytes.substr(header_end), '\n')},
      {"", {"ann@example.com"}}};
  const detect::Judgement judged = detector.judge(columns).front();
  require(judged.share >= 0 && judged.share <= 1, "a share is from 0 to 1");
  require(!judged.kind || !judged.reason.empty(), "a personal column has a reason");
  for (const std::string& value : columns.front().values) {
    require(!detector.judge_value(columns.front().name, value) || !trim(value).empty(),
            "a blank value is of no kind");
  }
}

} // namespace assay::fuzz
