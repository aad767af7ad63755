#include "check/unmasked.hpp"

#include "workers/host.hpp"

namespace assay {
namespace {

constexpr const char* withheld = "masks withhold the details; run with --no-mask to see them";

os::Descriptor copy_of(const os::Descriptor& file) {
  return file.number() < 0 ? os::Descriptor() : file.duplicate();
}

struct UnmaskedHost {
  explicit UnmaskedHost(Host& masked)
      : host(without_masks(masked.policy()), masked.catalog(),
             copy_of(masked.workers().standard_input()), nullptr) {}

  static Policy without_masks(const Policy& policy) {
    std::vector<Policy::Entry> entries = policy.entries();
    for (Policy::Entry& entry : entries) {
      if (entry.key.starts_with("mask.") && entry.value.is_array()) {
        entry.value = Json::array();
        entry.origin = Policy::default_origin;
      } else if (entry.key == "files") {
        for (Json& rule : entry.value.items()) {
          rule.erase("mask");
        }
      }
    }
    return {Audience::owner, std::move(entries), policy.loaded_files(), policy.packing()};
  }

  Host host;
};

void keep_only(Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (object.has(key)) {
      kept.set(key, object[key]);
    }
  }
  object = std::move(kept);
}

Json counts_of(const FileResult& file) { return file.validation()["contract"]["finding_counts"]; }

} // namespace

Host& unmasked_host(Host& host) {
  return host.serves_client() || host.mask().empty() ? host : host.state<UnmaskedHost>().host;
}

FileResult fit_to_show(FileResult judged, FileResult masked) {
  if (judged.verdict == masked.verdict && counts_of(judged) == counts_of(masked)) {
    return masked;
  }
  if (judged.verdict == Verdict::error) {
    judged.blame(withheld);
    return judged;
  }
  Json details = Json::parse_bytes(judged.validation_text);
  for (Json& finding : details.slot("contract").slot("findings").items()) {
    keep_only(finding, {"severity", "code", "line", "count", "rule"});
    finding.set("message", withheld);
  }
  for (Json& check : details.slot("contract").slot("checks").items()) {
    keep_only(check, {"kind", "rule", "path", "rows", "failing_rows", "documents", "references"});
  }
  judged.validation_text = details.dump_bytes();
  return judged;
}

} // namespace assay
