#include "xml/validator.hpp"

#include "common/utf8.hpp"

#include <utility>

namespace assay::xml {
namespace {

constexpr size_t piece_size = size_t{1} << 20U;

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

// The reference read the input from `begin`, after the open tags if there were any.
void report(const sdk::Call& call, const Verdict& verdict, size_t begin, bool after_tags) {
  const Fault& fault = *verdict.fault;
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
  std::string_view lead = tags;
  size_t released = begin;
  size_t next = begin;
  const auto next_piece = [&] {
    if (!lead.empty()) {
      return std::exchange(lead, {});
    }
    call.progress(std::exchange(released, next), next);
    const std::string_view piece = call.bytes().substr(next, piece_size);
    next += piece.size();
    return piece;
  };
  Verdict verdict = judge(next_piece, call.bytes().size(),
                          {call.flag_setting("allow_doctype"), call.flag_setting("namespaces")});
  if (verdict.fault) {
    report(call, verdict, begin, resumes);
  }
  return verdict;
}

void validate(const sdk::Call& call) {
  Scanner scanner;
  Handler no_events;
  const size_t done = scan_all(call, call.bytes(), scanner, no_events);
  if (scanner.accepts(call.bytes().substr(done))) {
    call.fact("root_tag", scanner.root_tag());
  } else if (const Verdict verdict = judge_rest(call, scanner, done); !verdict.fault) {
    call.fact("root_tag", verdict.root_tag);
  }
}

} // namespace assay::xml
