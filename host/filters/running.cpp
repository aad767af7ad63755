#include "filters/running.hpp"

#include "filters/holder_jobs.hpp"
#include "filters/reading.hpp"
#include "filters/registry.hpp"
#include "os/writing.hpp"
#include "policy/reading.hpp"

namespace assay::filters {
namespace {

[[noreturn]] void refuse_as_taken(const std::string& destination) {
  refuse("{}: it exists already; choose another name, or set overwrite to replace it", destination);
}

// Whether it exists.
bool check_destination(const std::string& source, const std::string& destination, bool overwrite) {
  const auto status = os::status_of(destination);
  if (!status) {
    return false;
  }
  if (status->kind != os::FileKind::regular) {
    refuse("{}: it is a directory or a special file; name a regular file to write", destination);
  }
  if (const auto original = os::status_of(source);
      original && original->device == status->device && original->inode == status->inode) {
    refuse("{}: it is the source itself; write to another file", destination);
  }
  if (!overwrite) {
    refuse_as_taken(destination);
  }
  return true;
}

} // namespace

Outcome run_script(Host& host, Control& control, const Request& request) {
  if (filter_language(host.catalog()) == nullptr) {
    fail("no plugin runs filters; install libpython3-dev and python3-yaml, and build Assay again");
  }
  const std::string type = file_type_of(host.catalog(), request.path, request.file_type);
  Outcome outcome = host.state<Registry>().holders().run(
      request.script, {request.path, type, reading_arguments(request.arguments)}, control);
  outcome.facts.set("file_type", type);
  return outcome;
}

Json convert(Host& host, Control& control, const Request& request, const std::string& destination,
             bool overwrite) {
  check_destination(request.path, destination, overwrite);
  Outcome outcome = run_script(host, control, request);
  if (!outcome.placeholder_field.empty()) {
    refuse("Refused: the result has {} in place of a value, so nothing was written; leave that "
           "field out. {}",
           Mask::placeholder, host.mask().explain(outcome.placeholder_field));
  }
  control.check();
  const bool existed = check_destination(request.path, destination, overwrite);
  if (!os::write_file(destination, outcome.text, overwrite)) {
    refuse_as_taken(destination);
  }
  outcome.facts.set("bytes_written", outcome.text.size());
  outcome.facts.set("overwritten", existed);
  return outcome.facts;
}

} // namespace assay::filters
