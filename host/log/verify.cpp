#include "log/verify.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "log/chain.hpp"
#include "os/memory.hpp"
#include "os/writing.hpp"

namespace assay {
namespace {

constexpr size_t listed_findings = 100;

// {first sequence, path}, oldest first.
std::vector<std::pair<uint64_t, std::string>> rotated_files(const std::string& log_path) {
  std::vector<std::pair<uint64_t, std::string>> files;
  const std::string folder = parent_path(log_path);
  for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
    const uint64_t first = std::strtoull(&entry.name[entry.name.rfind('.') + 1], nullptr, 10);
    if (std::string path = join_path(folder, entry.name); path == rotated_path(log_path, first)) {
      files.emplace_back(first, std::move(path));
    }
  }
  return files;
}

class ChainVerifier {
public:
  ChainVerifier(uint64_t first, const EntryListener& on_entry)
      : on_entry_(on_entry), sequence_(first - 1) {}

  void follow(const std::string& path, const os::Descriptor& file, uint64_t size) {
    const os::Mapping contents(file, size);
    uint64_t line = 0;
    for (std::string_view rest = contents.bytes(); !rest.empty();) {
      const size_t end = std::min(rest.find('\n'), rest.size());
      take(path, ++line, read_entry(rest.substr(0, end)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  void end_at(const std::string& head_path, const std::optional<ChainHead>& head) {
    if (!head) {
      report(head_path, 0, "log.head", "the head is missing, so entries may be cut from the end");
    } else if (head->sequence > sequence_) {
      report(head_path, 0, "log.removed", missing(head->sequence));
    } else if (!hash_.empty() && head->hash != hash_ && head->hash != hash_before_) {
      report(head_path, 0, "log.head", "the log does not end with the entry that its head records");
    }
  }

  Json result() const {
    return Json::object({{"valid", findings_.items().empty()},
                         {"entries", entries_},
                         {"head", hash_},
                         {"findings", findings_}});
  }

private:
  void take(const std::string& path, uint64_t line, const std::optional<Json>& entry) {
    ++entries_;
    if (!entry) {
      report(path, line, "log.edited", "this line does not match its hash: it was edited or added");
      ++sequence_;
      hash_.clear();
      return;
    }
    const uint64_t sequence = (*entry)["seq"].count();
    if (sequence > sequence_ + 1) {
      report(path, line, "log.removed", missing(sequence - 1));
    } else if (!hash_.empty() && (*entry)["prev"].text() != hash_) {
      report(path, line, "log.chain", "this entry does not follow the one before it");
    }
    if ((*entry)["head_was_missing"].is_true()) {
      report(path, line, "log.head", "the head was missing when this entry was written");
    }
    sequence_ = sequence;
    hash_before_ = (*entry)["prev"].text();
    hash_ = (*entry)["hash"].text();
    if (on_entry_) {
      on_entry_(*entry);
    }
  }

  std::string missing(uint64_t last) const {
    return last == sequence_ + 1
               ? fmt::format("entry {} was removed", last)
               : fmt::format("entries {} to {} were removed", sequence_ + 1, last);
  }

  void report(const std::string& path, uint64_t line, const char* code,
              const std::string& message) {
    if (findings_.items().size() < listed_findings) {
      Json& finding = findings_.push(Json::object(
          {{"path", path}, {"severity", "error"}, {"code", code}, {"message", message}}));
      if (line > 0) {
        finding.set("line", line);
      }
    }
  }

  const EntryListener& on_entry_;
  uint64_t sequence_;
  uint64_t entries_ = 0;
  std::string hash_; // empty where it is not known
  std::string hash_before_;
  Json findings_ = Json::array();
};

} // namespace

Json verify_log(const std::string& log_path, const EntryListener& on_entry) {
  const std::string head_path = ChainHead::path_for(log_path);
  if (!os::status_of(log_path) && !os::status_of(head_path)) {
    fail("{}: there is no audit log here; name one, or the policy that places it", log_path);
  }
  // Servers wait only while the files and their sizes are noted.
  std::optional<ChainHead> head;
  std::vector<std::pair<uint64_t, std::string>> rotated;
  std::optional<os::OpenFile> current;
  {
    os::Descriptor head_file;
    if (os::status_of(head_path)) {
      head_file = os::open_regular(head_path).descriptor;
      os::lock_file(head_file);
      head = ChainHead::read(head_file);
    }
    rotated = rotated_files(log_path);
    if (os::status_of(log_path)) {
      current = os::open_regular(log_path);
    }
  }

  const uint64_t first =
      rotated.empty() ? head.value_or(ChainHead{}).first_in_file : rotated.front().first;
  ChainVerifier verifier(std::max<uint64_t>(first, 1), on_entry);
  Json files = Json::array();
  for (const auto& [sequence, path] : rotated) {
    const os::OpenFile file = os::open_regular(path);
    verifier.follow(files.push(path).text(), file.descriptor, file.status.size);
  }
  if (current) {
    verifier.follow(files.push(log_path).text(), current->descriptor, current->status.size);
  }
  verifier.end_at(head_path, head);
  Json result = verifier.result();
  result.set("first_entry", first);
  result.set("files", std::move(files));
  return result;
}

} // namespace assay
