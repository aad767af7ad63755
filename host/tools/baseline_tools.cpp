#include "base/digest.hpp"
#include "baseline/baseline.hpp"
#include "baseline/verify.hpp"
#include "tools/audit.hpp"
#include "tools/last_result.hpp"
#include "tools/page.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

// Its own type, so that it has its own LastResult.
struct Verification {
  Json heading;
  Json::Array changes;
  std::string digest;
};

Verification verification_of(const Call& call, const baseline::Check& check) {
  Json result = baseline::verify(call.host, call.control, check);
  std::string digest = Digest().add(result.dump_bytes()).hex();
  Json::Array changes = std::move(result.slot("changes").items());
  result.erase("changes");
  return {std::move(result), std::move(changes), std::move(digest)};
}

Json verify_baseline(const Call& call) {
  const baseline::Check check{call["path"].text(), call["baseline_path"].text(),
                              call["public_key_path"].text(), call["drift"].is_true()};
  Digest inputs;
  inputs.add(check.drift ? "drift" : "");
  if (check.folder.starts_with('/')) {
    inputs.add(
        baseline::walk_without(call.host, call.control, check.folder, check.baseline).digest());
  }
  for (const std::string& path : {check.folder, check.baseline, check.public_key}) {
    inputs.add(path).add(path.empty() ? ""
                                      : os::status_of(path).value_or(os::FileStatus{}).identity());
  }
  const auto found = call.host.state<LastResult<Verification>>().get(
      call, inputs.hex(), [&] { return verification_of(call, check); });
  Json result = found->heading;
  const size_t longest_message = bytes_left(call.host, result) / 2;
  add_page(call,
           {"changes", found->changes.size(), found->digest,
            [&](size_t index) {
              Json change = found->changes[index];
              change.erase("drift"); // the message has what matters of it
              change.set("message", cut_to_json_size(change["message"].text(), longest_message));
              return change;
            }},
           result);
  return result;
}

} // namespace

void add_baseline_tools(std::vector<Tool>& tools) {
  Argument folder = path_argument("path", "A folder, or a connection", Access::files);
  folder.takes_connection = true;
  Argument key =
      path_argument("public_key_path", "Ed25519 key that must have signed it", Access::files);
  key.field.required = false;
  tools.push_back({"verify_baseline",
                   "Says what changed in a folder since a baseline or sha256sum list was made, "
                   "gravest first. For two files use compare_versions.",
                   {folder, path_argument("baseline_path", "The baseline or list", Access::files),
                    key, Argument{baseline::drift_option()}, cursor_argument()},
                   verify_baseline,
                   Access::files,
                   &audit_envelope});
}

} // namespace assay
