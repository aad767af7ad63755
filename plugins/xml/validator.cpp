#include "xml/validator.hpp"

#include "common/utf8.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace assay::xml {
namespace {

constexpr size_t piece_size = size_t{2} << 20U;

// The offset that lies `lines` line ends and then `units` UTF-16 code units after `offset`.
size_t advance(const sdk::Call& call, size_t offset, uint64_t lines, uint64_t units) {
  const std::string_view bytes = call.bytes();
  for (; offset < bytes.size(); ++offset) {
    const char byte = bytes[offset];
    if (lines > 0) {
      lines -= byte == '\n' || (byte == '\r' && bytes.substr(offset + 1, 1) != "\n") ? 1 : 0;
    } else if (!common::is_continuation(byte)) {
      if (units == 0) {
        break;
      }
      units -= static_cast<unsigned char>(byte) >= 0xF0 && units > 1 ? 2 : 1;
    }
    if ((offset + 1) % piece_size == 0) {
      call.progress(offset + 1 - piece_size, offset + 1);
    }
  }
  return offset;
}

// Yields `lead`, and then the input from `begin`.
NextPiece pieces(const sdk::Call& call, std::string_view lead, size_t begin) {
  return [&call, lead, released = begin, next = begin]() mutable {
    if (!lead.empty()) {
      return std::exchange(lead, {});
    }
    call.progress(std::exchange(released, next), next);
    const std::string_view piece = call.bytes().substr(next, piece_size);
    next += piece.size();
    return piece;
  };
}

// The reference read the input from `begin`, after the open tags if there were any.
void report(const sdk::Call& call, const Verdict& verdict, size_t begin, bool after_tags) {
  const XmlError& fault = *verdict.fault;
  sdk::Finding finding{.code = fault.code, .message = fault.message, .help = fault.help};
  if (verdict.encoding != "UTF-8" || fault.line == 0) {
    finding.line = fault.line;
    finding.column = fault.column;
  } else {
    // The tags take up the first line and the first column of the second.
    const uint64_t first_line = after_tags ? 2 : 1;
    const uint64_t first_column = after_tags && fault.line == first_line ? 2 : 1;
    finding.offset = advance(call, after_tags ? begin : common::bom_size(call.bytes()),
                             fault.line - std::min(fault.line, first_line),
                             fault.column - std::min(fault.column, first_column));
  }
  if (fault.code == encoding_code && verdict.encoding == "UTF-8") {
    // The reference decodes ahead of its place, and stumbles there.
    const size_t from = finding.offset == ASSAY_NO_OFFSET ? begin : finding.offset;
    const size_t bad = common::find_bad_utf8(call.bytes().substr(from, piece_size));
    finding.offset = bad == std::string_view::npos ? finding.offset : from + bad;
  }
  call.report(fault.severity, finding);
}

void report_violations(const sdk::Call& call, std::vector<XmlError> violations, bool is_utf8) {
  std::stable_sort(violations.begin(), violations.end(),
                   [](const XmlError& left, const XmlError& right) {
                     return std::tie(left.line, left.column) < std::tie(right.line, right.column);
                   });
  size_t offset = common::bom_size(call.bytes());
  uint64_t line = 1;
  uint64_t column = 1;
  for (const XmlError& fault : violations) {
    sdk::Finding finding{
        .code = fault.code, .message = fault.message, .help = fault.help, .count = fault.count};
    if (is_utf8) {
      offset = advance(call, offset, fault.line - line,
                       fault.column - (fault.line == line ? column : 1));
      line = fault.line;
      column = fault.column;
      finding.offset = call.bytes().rfind('<', offset - 1);
    } else {
      finding.line = fault.line;
      finding.column = fault.column;
    }
    call.report(fault.severity, finding);
  }
}

Verdict judge_whole(const sdk::Call& call) {
  Scanner scanner;
  Handler no_events;
  const size_t done = scan_all(call, call.bytes(), scanner, no_events);
  if (scanner.accepts(call.bytes().substr(done))) {
    return {.fault = std::nullopt, .root_tag = scanner.root_tag()};
  }
  return judge_rest(call, scanner, done);
}

} // namespace

Verdict judge_rest(const sdk::Call& call, const Scanner& scanner, size_t done) {
  // Inside the root, the reference can start where the scanner stopped.
  std::string tags = scanner.open_tags();
  const bool resumes = !tags.empty();
  if (resumes) {
    tags.back() = '\n';
    tags += '>';
  }
  const size_t begin = resumes ? done : 0;
  Verdict verdict = judge(pieces(call, tags, begin), call.bytes().size(),
                          {call.flag_setting("allow_doctype"), call.flag_setting("namespaces")});
  if (verdict.fault) {
    report(call, verdict, begin, resumes);
  }
  return verdict;
}

void validate(const sdk::Call& call) {
  const Verdict verdict = judge_whole(call);
  if (!verdict.fault) {
    call.fact("root_tag", verdict.root_tag);
  }
  if (const auto xsd_path = call.setting("read.schema")) {
    const NextPiece document = pieces(call, {}, 0);
    report_violations(
        call, find_violations(call, std::string(*xsd_path), verdict.fault ? nullptr : &document),
        verdict.encoding == "UTF-8");
  }
}

} // namespace assay::xml
