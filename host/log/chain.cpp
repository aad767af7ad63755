#include "log/chain.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "os/memory.hpp"
#include "os/writing.hpp"

namespace assay {
namespace {

constexpr int format_version = 1;
// Padded to one size, so that one write replaces it.
constexpr size_t head_size = 256;
constexpr std::string_view hash_key = R"(,"hash":")";

std::string_view last_line(std::string_view text) {
  text.remove_suffix(text.ends_with('\n') ? 1 : 0);
  return text.substr(text.rfind('\n') + 1);
}

// A writer that was killed between the log and the head leaves the head one entry behind. Any other
// difference stays, for `assay log verify` to find.
void catch_up(ChainHead& head, bool head_is_lost, std::string_view log) {
  const auto last = read_entry(last_line(log));
  if (last && (head_is_lost || (*last)["prev"].text() == head.hash)) {
    head.sequence = (*last)["seq"].count();
    head.hash = (*last)["hash"].text();
  }
  if (const auto first = head_is_lost ? read_entry(log.substr(0, log.find('\n'))) : std::nullopt) {
    head.first_in_file = (*first)["seq"].count();
  }
}

std::string line_after(ChainHead& head, Json fields) {
  Json entry = Json::object({{"v", format_version}, {"seq", ++head.sequence}});
  entry.update(std::move(fields));
  entry.set("prev", head.hash);
  std::string line = entry.dump();
  line.pop_back();
  head.hash = sha256_hex(line);
  return fmt::format("{}{}{}\"}}\n", line, hash_key, head.hash);
}

} // namespace

std::optional<ChainHead> ChainHead::read(const os::Descriptor& file) {
  std::string text(head_size, '\0');
  text.resize(os::read_at(file, 0, text.data(), text.size()));
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (json["v"].integer() > format_version) {
    fail("the audit log has version {}, and this Assay knows version {}; upgrade Assay",
         json["v"].text(), format_version);
  }
  return ChainHead{json["seq"].count(), json["hash"].text(), json["first"].count(),
                   json["size"].count()};
}

std::string ChainHead::text() const {
  return fmt::format("{:<{}}\n",
                     fmt::format(R"({{"v":{},"seq":{},"hash":"{}","first":{},"size":{}}})",
                                 format_version, sequence, hash, first_in_file, file_size),
                     head_size - 1);
}

std::optional<Json> read_entry(std::string_view line) {
  const std::string_view hashed = line.substr(0, line.rfind(hash_key));
  if (line.substr(hashed.size()) != fmt::format("{}{}\"}}", hash_key, sha256_hex(hashed))) {
    return std::nullopt;
  }
  try {
    return Json::parse(line);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string rotated_path(const std::string& log_path, uint64_t first_sequence) {
  return fmt::format("{}.{:012}", log_path, first_sequence);
}

void append_entry(const std::string& log_path, uint64_t rotate_bytes, Json entry) {
  const std::string head_path = ChainHead::path_for(log_path);
  const os::Descriptor head_file = os::open_private(head_path);
  os::lock_file(head_file);
  const std::optional<ChainHead> stored = ChainHead::read(head_file);
  ChainHead head = stored.value_or(ChainHead{});

  os::Descriptor log = os::open_private(log_path);
  uint64_t size = os::status_of(log).size;
  std::string line;
  if (size != head.file_size) {
    const os::Mapping contents(log, size);
    catch_up(head, !stored, contents.bytes());
    line.append(size == 0 || contents.bytes().ends_with('\n') ? 0 : 1, '\n');
  }
  if (!stored) {
    os::write_at(head_file, 0, head.text(), head_path);
    if (head.sequence > 0) {
      entry.set("head_was_missing", true);
    }
  }
  if (const std::string full = rotated_path(log_path, head.first_in_file);
      size >= rotate_bytes && !os::status_of(full)) {
    os::rename_file(log_path, full);
    log = os::open_private(log_path);
    size = 0;
    line.clear();
  }
  if (size == 0 && os::status_of(rotated_path(log_path, head.first_in_file))) {
    head.first_in_file = head.sequence + 1;
  }

  line += line_after(head, std::move(entry));
  head.file_size = size + line.size();
  try {
    os::write_at(log, size, line, log_path);
    os::write_at(head_file, 0, head.text(), head_path);
  } catch (const Error&) {
    os::truncate_file(log, size);
    throw;
  }
}

} // namespace assay
