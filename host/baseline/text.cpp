// Writing and reading baselines, and reading checksum lists.
#include "base/text.hpp"

#include "base/error.hpp"
#include "baseline/baseline.hpp"
#include "baseline/ed25519.hpp"
#include "policy/reading.hpp"

#include <algorithm>

namespace assay::baseline {
namespace {

constexpr uint64_t format_version = 2;
constexpr size_t largest_file = size_t{1} << 30U;
constexpr size_t hash_digits = 64;
// The signature is the last member, and covers every byte before this.
constexpr std::string_view signature_start = "  \"ed25519\": \"";
constexpr std::string_view signature_end = "\"\n}\n";

// A line for each item, and for each of their tables and columns.
void write_list(const Json::Array& items, const std::string& indent, std::string& text) {
  text += '[';
  for (const Json& item : items) {
    text += fmt::format("{}\n{}  {{", &item == &items.front() ? "" : ",", indent);
    const Json::Member* list = nullptr;
    const char* separator = "";
    for (const Json::Member& member : item.members()) {
      if (member.key == "tables" || member.key == "columns") {
        list = &member;
      } else {
        text += fmt::format("{}\"{}\": {}", std::exchange(separator, ", "), member.key,
                            member.value.dump_bytes());
      }
    }
    if (list != nullptr) {
      text += fmt::format(", \"{}\": ", list->key);
      write_list(list->value.items(), indent + "  ", text);
    }
    text += '}';
  }
  text += items.empty() ? "]" : fmt::format("\n{}]", indent);
}

bool is_hash(std::string_view text) {
  return text.size() == hash_digits &&
         text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

std::optional<std::string> unescaped(std::string_view name) {
  std::string plain;
  for (size_t at = 0; at < name.size(); ++at) {
    if (name[at] != '\\') {
      plain += name[at];
      continue;
    }
    const size_t which = ++at < name.size() ? std::string_view("\\nr").find(name[at]) : name.npos;
    if (which == name.npos) {
      return std::nullopt;
    }
    plain += "\\\n\r"[which];
  }
  return plain;
}

// `HASH  name`, `HASH *name`, `HASH name` or `SHA256 (name) = HASH`. Null for anything else.
Json list_entry(std::string_view line, bool may_be_escaped) {
  const bool is_escaped = may_be_escaped && line.starts_with('\\');
  line.remove_prefix(is_escaped ? 1 : 0);
  std::string_view hash = line.substr(0, hash_digits);
  std::string_view name;
  const size_t open = line.find('(');
  const size_t close = line.rfind(')');
  if (is_hash(hash) && line.size() > hash_digits + 1 && line[hash_digits] == ' ') {
    name = line.substr(hash_digits + 1);
    name.remove_prefix(name.starts_with(' ') || name.starts_with('*') ? 1 : 0);
  } else if (open < close && close != line.npos &&
             contains({"SHA256", "SHA2-256"}, trim(line.substr(0, open)))) {
    name = line.substr(open + 1, close - open - 1);
    const std::string_view rest = trim(line.substr(close + 1));
    hash = rest.starts_with('=') ? trim(rest.substr(1)) : "";
  }
  const auto path = is_escaped ? unescaped(name) : std::string(name);
  if (!is_hash(hash) || !path || path->empty()) {
    return {};
  }
  return Json::object({{"path", *path}, {"sha256", ascii_lower(hash)}});
}

Baseline from_list(std::string_view text, const std::string& path) {
  // As from `sha256sum --zero`, which escapes nothing.
  const bool ends_with_zeros = text.ends_with('\0');
  Baseline list{.files = {}, .is_list = true};
  size_t number = 0;
  for (const std::string& line : split(text, ends_with_zeros ? '\0' : '\n')) {
    ++number;
    if (trim(line).empty() || line.starts_with('#')) {
      continue;
    }
    if (list.files.emplace_back(list_entry(line, !ends_with_zeros)).is_null()) {
      fail("{}: line {} is not from a baseline or a sha256sum list; make one with assay baseline "
           "save",
           path, number);
    }
  }
  if (list.files.empty()) {
    fail("{}: it lists no file; make a baseline with assay baseline save", path);
  }
  return list;
}

Json parsed(std::string_view text, const std::string& path) {
  try {
    return Json::parse_bytes(text);
  } catch (const Error& error) {
    fail("{}: the baseline is damaged or cut short; restore it, or save a new one: {}", path,
         error.what());
  }
}

bool has_only_reading_options(const Json& reading) {
  return reading.is_object() && std::ranges::none_of(reading_options(), [&](const Field& option) {
           return reading.has(option.name) && option.fault(reading[option.name]);
         });
}

} // namespace

std::string to_text(const Baseline& baseline, const std::string& private_key) {
  std::string text =
      fmt::format("{{\n  \"assay_baseline\": {},\n  \"read\": {},\n  \"files\": ", format_version,
                  baseline.reading.dump_bytes());
  write_list(baseline.files, "  ", text);
  if (private_key.empty()) {
    return text + "\n}\n";
  }
  text += ",\n";
  return fmt::format("{}{}{}{}", text, signature_start, sign(text, private_key), signature_end);
}

std::string read_text(const std::string& path) {
  const os::OpenFile file = os::open_regular(path);
  if (file.status.size > largest_file) {
    fail("{}: a baseline has at most {}; record the folder in parts", path,
         human_size(largest_file));
  }
  std::string text(file.status.size, '\0');
  text.resize(os::read_at(file.descriptor, 0, text.data(), text.size()));
  // Editors and version control add these, and change no meaning by it.
  size_t kept = 0;
  for (size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') {
      text[kept++] = text[at];
    }
  }
  text.resize(kept);
  return text;
}

bool is_baseline_text(std::string_view text) {
  return trim(text).starts_with('{') && text.find("\"assay_baseline\"") != std::string_view::npos;
}

Baseline from_text(std::string_view text, const std::string& path) {
  if (!is_baseline_text(text)) {
    return from_list(text, path);
  }
  Json json = parsed(text, path);
  const uint64_t version = json["assay_baseline"].count();
  if (version > format_version) {
    fail("{}: it is a baseline of version {}, and this Assay reads version {}; use a newer Assay",
         path, version, format_version);
  }
  const auto is_entry = [](const Json& entry) {
    return !entry["path"].text().empty() && is_hash(entry["sha256"].text());
  };
  if (version == 0 || !json["files"].is_array() ||
      !std::ranges::all_of(json["files"].items(), is_entry) ||
      !has_only_reading_options(json["read"])) {
    fail("{}: the baseline is damaged; restore it, or save a new one", path);
  }
  return {.files = std::move(json.slot("files").items()),
          .reading = reading_arguments(json["read"]),
          .has_statistics = version > 1};
}

Json check_signature(std::string_view text, const std::string& public_key) {
  const auto outcome = [](const char* status, const char* message) {
    return Json::object({{"status", status}, {"message", message}});
  };
  const bool is_signed = is_baseline_text(text) && text.find("\"ed25519\":") != text.npos;
  if (public_key.empty()) {
    return is_signed ? outcome("not_checked", "The baseline is signed, but the signature was not "
                                              "checked: no public key was given.")
                     : outcome("unsigned", "The baseline is not signed.");
  }
  const size_t start = text.rfind(signature_start);
  std::string signature;
  if (start != text.npos && text.substr(start + signature_start.size()).ends_with(signature_end)) {
    signature = text.substr(start + signature_start.size());
    signature.resize(signature.size() - signature_end.size());
  }
  if (is_signed_by(text.substr(0, start), signature, public_key)) {
    return outcome("valid", "The signature is valid.");
  }
  return is_signed ? outcome("invalid", "The signature fails: the baseline was edited, or signed "
                                        "with another key. No file was compared.")
                   : outcome("missing", "A public key was given, but the baseline is not signed. "
                                        "No file was compared.");
}

} // namespace assay::baseline
