// Turns the place where a parse stopped into a finding that names the cause.
#pragma once

#include "json/tokens.hpp"

namespace assay::json {

// A failed parse of `text`, which is the whole input or one line of it.
struct ParseFailure {
  Stop stop;
  std::string_view text;
  bool is_line = false;
};

void report(const sdk::Call& call, const ParseFailure& fault);
void report_too_deep(const sdk::Call& call, const char* at);

// Whether the fault of a document is only that a second value starts on its own line.
bool looks_like_lines(const ParseFailure& fault);

// For a failed parse of the whole input as one value.
void report_in_document(const sdk::Call& call, Stop stop);

// The same for a validator. It goes past comments and trailing commas, which a rule may allow, to
// the first other fault.
void report_rest_of_document(const sdk::Call& call, Stop first);

// Whether the input, meant as JSON Lines, is one JSON value over several lines. If so, reports it.
bool report_if_one_document(const sdk::Call& call);

} // namespace assay::json
