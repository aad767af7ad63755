#include "filters/running.hpp"

#include "filters/holder_jobs.hpp"
#include "filters/reading.hpp"
#include "filters/registry.hpp"
#include "masks/pseudonymizer.hpp"
#include "os/destination.hpp"
#include "os/writing.hpp"
#include "policy/reading.hpp"

namespace assay::filters {
namespace {

// A file with tokens is only written where the owner has asked for tokens.
void refuse_stand_ins(const Host& host, const Outcome& outcome) {
  if (outcome.placeholder_field.empty() && !outcome.facts.has("masked_spans")) {
    return;
  }
  const std::vector<std::string> fields = outcome.facts["masked_fields"].strings();
  const std::string field = !outcome.placeholder_field.empty() ? outcome.placeholder_field
                            : fields.empty()                   ? "a key"
                                                               : fields.front();
  if (outcome.text.find(Mask::placeholder) != std::string::npos ||
      (!outcome.placeholder_field.empty() && !host.mask().makes_tokens())) {
    refuse("Refused: the result has {} in place of a value, so nothing was written; leave that "
           "field out. {}",
           Mask::placeholder, host.mask().explain(field));
  }
  if (host.policy().is_default("mask.mode") &&
      outcome.text.find(Pseudonymizer::token_prefix) != std::string::npos) {
    refuse("Refused: the result has a token in place of a value, so nothing was written; leave "
           "that field out, or have the owner set mask.mode = \"token\" to write tokens. {}",
           host.mask().explain(field));
  }
}

} // namespace

Outcome run_script(Host& host, Control& control, const Request& request) {
  if (filter_language(host.catalog()) == nullptr) {
    fail("no plugin runs filters; install libpython3-dev and python3-yaml, and build Assay again");
  }
  const std::string type =
      file_type_of(host.catalog(), request.path, request.file_type,
                   ReadingRules(host.policy(), request.arguments).options_for(request.path).as);
  Outcome outcome = host.state<Registry>().holders().run(
      request.script, {request.path, type, reading_arguments(request.arguments)}, control);
  outcome.facts.set("file_type", type);
  return outcome;
}

Json convert(Host& host, Control& control, const Request& request, const std::string& destination,
             bool overwrite) {
  os::check_destination({&request.path, 1}, destination, overwrite);
  Outcome outcome = run_script(host, control, request);
  refuse_stand_ins(host, outcome);
  control.check();
  const bool existed = os::check_destination({&request.path, 1}, destination, overwrite);
  if (!os::write_file(destination, outcome.text, overwrite)) {
    os::refuse_as_taken(destination);
  }
  outcome.facts.set("bytes_written", outcome.text.size());
  outcome.facts.set("overwritten", existed);
  return outcome.facts;
}

} // namespace assay::filters
