#include "log/audit_log.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "log/chain.hpp"
#include "log/read_list.hpp"
#include "os/system.hpp"
#include "os/user.hpp"
#include "os/writing.hpp"
#include "policy/state.hpp"
#include "workers/host.hpp"

#include <array>

namespace assay {
namespace {

constexpr size_t longest_error = 500;
constexpr size_t largest_note = size_t{16} << 20U;

std::string_view status_name(Error::Kind kind) {
  constexpr std::array names{"error", "refused", "timeout", "cancelled"};
  return names.at(static_cast<size_t>(kind));
}

Json interruption() {
  return Json::object({{"status", "interrupted"},
                       {"rows", nullptr},
                       {"latency_ms", nullptr},
                       {"error", "the call ended before its outcome could be logged"}});
}

Json who(const Caller& caller) {
  const auto known = [](std::string_view name) { return name.empty() ? Json() : Json(name); };
  return Json::object({{"user", os::user_name()},
                       {"client", known(caller.client)},
                       {"token", known(caller.token)},
                       {"address", known(caller.address)}});
}

template <typename Body> auto logging(Body body) {
  try {
    return body();
  } catch (const Error& error) {
    refuse("no call is answered unless it is logged, and the audit log cannot be written ({}); the "
           "owner can make room, or set audit.path in the policy",
           error.what());
  }
}

} // namespace

AuditLog::AuditLog(const Host& host)
    : enabled_(host.policy()["audit.enabled"].is_true()), path_(audit_log_path(host.policy())),
      rotate_bytes_(host.policy()["audit.rotate_bytes"].count()) {}

AuditLog::~AuditLog() {
  for (const Slot& slot : free_slots_) {
    os::remove_file(slot.path);
  }
}

AuditLog::Started AuditLog::start(std::string_view tool, Json arguments, const Caller& caller) {
  if (!enabled_) {
    return {};
  }
  const int64_t now = os::now_ns();
  Started call{Json::object({{"ts", os::utc_time(now, true)}, {"tool", tool}}), now};
  call.entry.set("args", std::move(arguments));
  // As it is to stand in the log if `finish` never comes.
  call.entry.update(interruption());
  call.entry.set("who", who(caller));
  logging([&] {
    call.slot = take_slot();
    os::write_at(call.slot.file, 0, call.entry.dump() + '\n', call.slot.path);
  });
  return call;
}

void AuditLog::finish(Started call, const Json& rows, const Error* error, std::string_view reads) {
  if (!enabled_) {
    return;
  }
  const int64_t microseconds = std::max<int64_t>(os::now_ns() - call.at_ns, 0) / 1000;
  call.entry.set("status", error != nullptr ? status_name(error->kind()) : "ok");
  call.entry.set("rows", rows);
  call.entry.set("latency_ms",
                 Json::number(fmt::format("{}.{:03}", microseconds / 1000, microseconds % 1000)));
  call.entry.set("error",
                 error != nullptr ? Json(cut_to_bytes(error->what(), longest_error)) : Json());
  call.entry.set("read", read_list(reads));
  logging([&] {
    append_entry(path_, rotate_bytes_, std::move(call.entry));
    os::write_at(call.slot.file, 0, "\n", call.slot.path);
  });
  const std::lock_guard lock(mutex_);
  free_slots_.push_back(std::move(call.slot));
}

void AuditLog::note(std::string_view event, Json arguments, const Caller& caller,
                    const Error* error) {
  try {
    finish(start(event, std::move(arguments), caller), {}, error, "");
  } catch (const Error&) {
    // The next call is refused for it, and says why.
  }
}

AuditLog::Slot AuditLog::take_slot() {
  {
    const std::lock_guard lock(mutex_);
    if (!free_slots_.empty()) {
      Slot slot = std::move(free_slots_.back());
      free_slots_.pop_back();
      return slot;
    }
  }
  const std::string folder = path_ + ".running";
  os::make_folders(folder, 0700);
  // Keeps others from taking a new slot, in the moment before it is locked, for an abandoned one.
  const os::Descriptor turn = os::open_directory(folder);
  os::lock_file(turn);
  log_interrupted_calls(folder);
  Slot slot{join_path(folder, to_hex(os::random_bytes(8))), {}};
  slot.file = os::open_private(slot.path);
  os::lock_file(slot.file);
  return slot;
}

void AuditLog::log_interrupted_calls(const std::string& folder) const {
  for (const os::DirectoryEntry& listed : os::list_directory(folder)) {
    const std::string path = join_path(folder, listed.name);
    const os::Descriptor file = os::open_private(path);
    if (!os::try_lock_file(file)) {
      continue;
    }
    std::string note(std::min<size_t>(os::status_of(file).size, largest_note), '\0');
    note.resize(os::read_at(file, 0, note.data(), note.size()));
    Json entry;
    try {
      entry = Json::parse(std::string_view(note).substr(0, note.find('\n')));
    } catch (const Error&) {
      // The slot was free, or its note was never whole, so that its call never ran.
    }
    if (entry.is_object()) {
      entry.update(interruption());
      append_entry(path_, rotate_bytes_, std::move(entry));
    }
    os::remove_file(path);
  }
}

} // namespace assay
