#include "repair/write_path.hpp"

#include "base/paths.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "check/batches.hpp"
#include "os/system.hpp"
#include "os/writing.hpp"
#include "policy/reading.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

constexpr int record_version = 1;

std::string sha256_of(const os::Descriptor& file) {
  Sha256 hash;
  std::string block(size_t{1} << 20U, '\0');
  uint64_t offset = 0;
  while (const size_t size = os::read_at(file, offset, block.data(), block.size())) {
    hash.add({block.data(), size});
    offset += size;
  }
  return hash.hex();
}

// A file that this process alone is repairing.
class HeldFile {
public:
  explicit HeldFile(const std::string& path) : path_(path), file_(os::open_regular(path)) {
    if (!os::try_lock_file(file_.descriptor)) {
      refuse("{}: another repair of it is running; inspect it again when that is done", path);
    }
    if (!os::is_writable(path) || (file_.status.mode & 0222U) == 0) {
      refuse("{}: it is read-only; make it writable, or repair a copy", path);
    }
  }

  const os::Descriptor& descriptor() const { return file_.descriptor; }

  // `copy` gets this file's permissions and the bytes of `source`, which must have this hash.
  void fill(os::PendingFile& copy, const os::Descriptor& source, const std::string& sha256) const {
    copy.take_permissions_of(file_.descriptor);
    copy.write_contents_of(source);
    copy.flush();
    if (sha256_of(copy.descriptor()) != sha256) {
      refuse("{}: the bytes to write are not those that were checked, so nothing was written; "
             "something else is changing the file or its backup",
             path_);
    }
  }

  void require_unchanged(const std::string& sha256) const {
    if (sha256_of(file_.descriptor) != sha256 || os::status_of(path_) != file_.status) {
      refuse("{}: it changed meanwhile, so nothing was written; inspect it again", path_);
    }
  }

private:
  std::string path_;
  os::OpenFile file_;
};

// Says which backup undoes the repair that left these bytes at this path.
std::string record_path(const std::string& path, const std::string& final_sha256) {
  return join_path(os::settled_path(os::state_directory()),
                   fmt::format("repairs/{}.json", sha256_hex(path + '\n' + final_sha256)));
}

std::unique_ptr<os::PendingFile> start_record(const std::string& path,
                                              const std::string& final_sha256) {
  try {
    const std::string record = record_path(path, final_sha256);
    os::make_folders(parent_path(record), 0700);
    return std::make_unique<os::PendingFile>(record, 0600);
  } catch (const Error& error) {
    fail("{}: nothing was written, as the state folder cannot take the record for --undo ({}); "
         "mend that folder, or set XDG_STATE_HOME to another",
         path, error.what());
  }
}

std::string make_backup(const HeldFile& original, const std::string& path,
                        const std::string& sha256) {
  const std::string first = path + std::string(backup_suffix);
  os::PendingFile backup(first, 0600);
  original.fill(backup, original.descriptor(), sha256);
  std::string name = first;
  for (int number = 1; !backup.publish_new(std::string(file_name(name))); ++number) {
    name = fmt::format("{}.{}", first, number);
  }
  return name;
}

void require_accepted(const RepairSummary& summary, const Json& arguments) {
  const std::string& path = summary.path;
  const Json& expected = arguments["expected_sha256"];
  if (!expected.is_null() && expected != Json(summary.original_sha256)) {
    refuse("{}: its SHA-256 is not the one expected, so it has changed; inspect it again", path);
  }
  // The first kind needs no consent.
  for (size_t index = 1; index < edit_kinds.size(); ++index) {
    const std::string_view kind = edit_kinds.at(index);
    const uint64_t count = summary.edit_counts.at(index);
    if (count > 0 && !contains(arguments["accept"].strings(), kind)) {
      refuse("{}: the repair has {} of kind `{}`, so nothing was written; look at the preview, and "
             "to write them too, name that kind in `accept` (--accept {})",
             path, counted(count, "edit"), kind, kind);
    }
  }
}

// No deadline or cancellation may stop this check: the file has been replaced.
std::string fault_after_writing(Host& host, const std::string& path, const Json& arguments,
                                const RepairSummary& proposed) {
  try {
    Control unlimited;
    Json reading = reading_arguments(arguments);
    reading.erase("encoding");
    const FileResult written = inspect_file(host, unlimited, path, reading);
    return written.sha256 == proposed.final_sha256 &&
                   written.validation()["valid"] == proposed.validation["valid"]
               ? ""
               : "it is not what was written";
  } catch (const Error& error) {
    return error.what();
  }
}

// Returns the backup's path.
std::string write_proposal(Host& host, Control& control, const HeldFile& original,
                           const Proposal& proposal, const Json& arguments) {
  const std::string& path = proposal.summary.path;
  const std::string& before = proposal.summary.original_sha256;
  const std::string& after = proposal.summary.final_sha256;

  // First, so that an unusable state folder leaves no backup behind.
  const std::unique_ptr<os::PendingFile> record = start_record(path, after);
  os::PendingFile replacement(path, 0600);
  original.fill(replacement, proposal.repaired, after);
  // The lock moves with the name, so that no other repair starts before the check below.
  os::try_lock_file(replacement.descriptor());
  control.check();
  original.require_unchanged(before);
  std::string backup = make_backup(original, path, before);
  record->write(Json::object({{"version", record_version}, {"backup", backup}, {"sha256", before}})
                    .dump_bytes());
  record->replace();
  original.require_unchanged(before);
  replacement.replace();

  const std::string fault = fault_after_writing(host, path, arguments, proposal.summary);
  if (fault.empty()) {
    return backup;
  }
  // Whatever another program has put there since is not ours to replace.
  if (os::status_of(path) != os::status_of(replacement.descriptor()) ||
      sha256_of(replacement.descriptor()) != after) {
    fail("{}: it was repaired, and at once changed by something else; the original is at {}", path,
         backup);
  }
  os::PendingFile restored(path, 0600);
  original.fill(restored, original.descriptor(), before);
  restored.replace();
  fail("{}: the check after writing failed ({}), so the original was put back", path, fault);
}

} // namespace

Json repair_file(Host& host, Control& control, const std::string& path, const Json& arguments) {
  const HeldFile original(path);
  const Proposal proposal = propose_repair(host, control, path, arguments);
  require_accepted(proposal.summary, arguments);
  Json result = proposal.summary.to_json();
  const bool changed = proposal.summary.changes_file();
  result.set("backup_path",
             changed ? Json(write_proposal(host, control, original, proposal, arguments)) : Json());
  const bool is_valid = !leaves_faults(result);
  result.set("verified", is_valid);
  if (is_valid) {
    result.set("message", changed
                              ? "The file was repaired and checked; the backup has the original."
                              : "Nothing needed to change, so nothing was written.");
  } else {
    result.set("message", changed ? "The file was repaired in part, and still has faults; "
                                    "the backup has the original."
                                  : "No fault has a safe repair, so nothing was written.");
  }
  return result;
}

Json undo_repair(const std::string& path) {
  const HeldFile repaired(path);
  const std::string current = sha256_of(repaired.descriptor());
  const std::string noted = record_path(path, current);
  if (!os::status_of(noted)) {
    refuse("{}: there is nothing to undo: it was never repaired, or has changed since; if it has a "
           "backup ({}), compare the two with assay diff",
           path, backup_suffix);
  }
  const Json record = Json::parse_bytes(os::read_small_file(noted, 1U << 20U));
  os::PendingFile restored(path, 0600);
  repaired.fill(restored, os::open_regular(record["backup"].text()).descriptor,
                record["sha256"].text());
  repaired.require_unchanged(current);
  restored.replace();
  return Json::object({{"path", path},
                       {"changed", true},
                       {"original_sha256", current},
                       {"final_sha256", record["sha256"]},
                       {"backup_path", record["backup"]},
                       {"verified", true},
                       {"message", "The file is again as it was before the repair."}});
}

} // namespace assay
