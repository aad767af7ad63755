// Runs of whole records: the lines of JSON Lines, or the items of a top-level array.
#pragma once

#include "json/faults.hpp"
#include "json/parser.hpp"

namespace assay::json {

// Runs of whole lines that cover the input.
std::vector<assay_range> split_lines(const sdk::Call& call, uint64_t target_bytes);

// Runs that start on the array's opening bracket or one of its commas. None unless the input starts
// as an array. Only brackets and quotes are looked at, so the cuts are right up to the first fault.
std::vector<assay_range> split_array(const sdk::Call& call, uint64_t target_bytes);

// The same for the array or object that `text` starts with.
std::vector<assay_range> split_items(const sdk::Call& call, std::string_view text,
                                     uint64_t target_bytes);

// The next line feed, or `end`.
const char* line_end(const sdk::Call& call, const char* at, const char* end);

// Parses each line that is not blank. After each, verdict(stop, line) says whether to go on.
template <typename Hearer, typename Verdict>
void parse_lines(const sdk::Call& call, assay_range range, Hearer& listener, Verdict&& verdict) {
  const char* at = call.bytes().data() + range.begin;
  const char* end = call.bytes().data() + range.end;
  Pace pace(call, at, end);
  Parser parser(call, max_depth(call), listener, pace);
  for (next_token(at, end); at < end; next_token(at, end)) {
    const char* next = line_end(call, at, end);
    const std::string_view line(at, next[-1] == '\r' ? next - 1 : next);
    if (!verdict(parser.document(line.begin(), line.end()), line)) {
      return;
    }
    at = next;
    if (at >= pace.watch) {
      pace.reach(at);
    }
  }
  pace.reach(end);
}

// Both parse one run, up to its first fault. `end` is that of the text that was split.
template <typename Hearer>
std::optional<ParseFailure> parse_line_run(const sdk::Call& call, assay_range range,
                                           Hearer& listener) {
  std::optional<ParseFailure> fault;
  parse_lines(call, range, listener, [&](Stop stop, std::string_view line) {
    if (stop.failed()) {
      fault = {stop, line, true};
    }
    return !stop.failed();
  });
  return fault;
}

template <typename Hearer>
std::optional<ParseFailure> parse_item_run(const sdk::Call& call, assay_range range,
                                           const char* end, Hearer& listener,
                                           bool in_object = false) {
  const char* begin = call.bytes().data() + range.begin;
  Pace pace(call, begin, call.bytes().data() + range.end);
  const Stop stop = Parser(call, max_depth(call), listener, pace).inside(begin, end, in_object);
  pace.reach(stop.at);
  return stop.failed() ? std::optional<ParseFailure>({stop, {text_begin(call), text_end(call)}})
                       : std::nullopt;
}

// Reports the fault of a run. A bad first line may mean that the input is no JSON Lines at all;
// then this says so instead, and returns false.
bool report_in_run(const sdk::Call& call, const ParseFailure& fault);

} // namespace assay::json
