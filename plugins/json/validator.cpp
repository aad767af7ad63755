#include "json/dialects.hpp"
#include "json/offers.hpp"
#include "json/records.hpp"
#include "json/scout.hpp"

#include <mutex>

namespace assay::json {
namespace {

// By the names of Python's types, which clients of the tools expect.
std::string_view top_level_type(const char* at, const char* end) {
  switch (next_token(at, end)) {
  case '{':
    return "dict";
  case '[':
    return "list";
  case '"':
    return "str";
  case 't':
  case 'f':
    return "bool";
  case 'n':
    return "NoneType";
  default:
    return skip_digits(at + 1, end) == scan_number(at, end).at ? "int" : "float";
  }
}

struct LineTally {
  uint64_t records = 0;
  Places bad_lines;
  Places deep_lines;
  Repeats repeats;

  void merge(const LineTally& other) {
    records += other.records;
    bad_lines.merge(other.bad_lines);
    deep_lines.merge(other.deep_lines);
    repeats.merge(other.repeats);
  }
};

LineTally check_lines(const sdk::Call& call, assay_range range) {
  LineTally tally;
  RepeatedKeys keys(call);
  parse_lines(call, range, keys, [&](Stop stop, std::string_view line) {
    if (stop.failed()) {
      (stop.problem == Problem::too_deep ? tally.deep_lines : tally.bad_lines).add(line.data());
      keys.abandon();
    } else {
      ++tally.records;
    }
    return true;
  });
  tally.repeats = std::move(keys.repeats);
  return tally;
}

// Parses the line again for its fault. False if the input turns out to be no JSON Lines.
bool report_line(const sdk::Call& call, const char* line) {
  Listener nobody;
  const char* end = line_end(call, line, text_end(call));
  const auto fault = parse_line_run(call, {offset_of(call, line), offset_of(call, end)}, nobody);
  if (!fault) {
    fail_as_changed();
  }
  return report_in_run(call, *fault);
}

void report_lines(const sdk::Call& call, const LineTally& tally) {
  bool is_lines = true;
  tally.bad_lines.each([&](const char* line, uint64_t count) {
    if (is_lines && count == 1) {
      is_lines = report_line(call, line);
    } else if (is_lines) {
      call.error({.code = "jsonl.bad-lines",
                  .message = "this line and later ones are not valid JSON either",
                  .help = "mend the lines above, and check again",
                  .offset = offset_of(call, line),
                  .count = count});
    }
  });
  tally.deep_lines.each([&](const char* line, uint64_t /*count*/) { report_line(call, line); });
  if (is_lines) {
    tally.repeats.report(call);
    call.fact("records", tally.records);
  }
}

} // namespace

void validate_document(const sdk::Call& call) {
  RepeatedKeys keys(call);
  Scout scout(call, keys);
  const Stop stop =
      Parser(call, max_depth(call), keys, scout).document(text_begin(call), text_end(call));
  keys.repeats.report(call);
  if (stop.failed()) {
    report_rest_of_document(call, stop);
  } else {
    call.fact("top_level_type", top_level_type(text_begin(call), text_end(call)));
  }
}

void validate_jsonc(const sdk::Call& call) {
  WithComments<RepeatedKeys> keys(call);
  const Stop stop = parse_document(call, keys);
  keys.repeats.report(call);
  if (stop.failed()) {
    report_in_jsonc(call, stop);
  }
}

void validate_lines(const sdk::Call& call) {
  const std::vector<assay_range> ranges = split_lines(call, stride);
  LineTally total;
  std::mutex mutex;
  call.parallel(ranges.size(), [&](uint64_t index, uint32_t /*lane*/) {
    const LineTally tally = check_lines(call, ranges[index]);
    const std::lock_guard lock(mutex);
    total.merge(tally);
  });
  report_lines(call, total);
  if (total.records + total.bad_lines.count() + total.deep_lines.count() == 0) {
    call.warning({.code = "jsonl.empty",
                  .message = "the file has no records",
                  .help = "if it should have some, get it again"});
  }
}

} // namespace assay::json
