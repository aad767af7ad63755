#include "sources/source_files.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "tables/provider.hpp"
#include "workers/host.hpp"
#include "workers/opening.hpp"

namespace assay {
namespace {

constexpr std::string_view text_help =
    "if it is delimited text, add --as csv (in a tool, as: \"csv\")";

std::string first_bytes(const std::string& path) {
  constexpr size_t signature_bytes = 64;
  std::string start(signature_bytes, '\0');
  start.resize(os::read_at(os::open_regular(path).descriptor, 0, start.data(), start.size()));
  return start;
}

bool is_plain_file(const Catalog& catalog, const std::string& path) {
  return path.starts_with('/') && catalog.packing().without_layer(path) == path &&
         !catalog.packing().archive_holding(path);
}

const Offering* if_tables(const Offering* format) {
  return format != nullptr && tables::holds_tables(*format) ? format : nullptr;
}

class Walker {
public:
  Walker(Host& host, Control& control, const FileVisitor& visitor)
      : host_(host), control_(control), visitor_(visitor) {}

  void add_folder(const std::string& folder, const std::string& prefix, int64_t depth_left) const {
    control_.check();
    for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
      if (is_housekeeping(entry.name)) {
        continue;
      }
      FoundFile file{prefix + entry.name, join_path(folder, entry.name)};
      const bool is_folder = entry.kind == os::FileKind::directory;
      const bool is_regular = entry.kind == os::FileKind::regular;
      const bool is_archive = is_regular && host_.catalog().packing().is_archive(entry.name);
      if ((is_folder || is_archive) && visitor_.enters(file.relative, is_archive)) {
        enter(std::move(file), is_archive, depth_left);
      } else if (!is_folder) {
        file.fault = is_regular ? "" : "it is a link or a special file; name the real file";
        offer(std::move(file));
      }
    }
  }

  // The members whose names start with `inside`.
  void add_members(const std::string& archive, const std::string& inside,
                   const std::string& prefix) const {
    for (const std::string& name : host_.workers().run(list_archive_job, archive, control_)) {
      if (name.starts_with(inside) && !is_housekeeping(name.substr(inside.size()))) {
        offer({prefix + name.substr(inside.size()), join_path(archive, name)});
      }
    }
  }

private:
  void offer(FoundFile file) const {
    if (visitor_.wants(file) && !host_.gate().hides_entry(file.path)) {
      visitor_.accept(std::move(file));
    }
  }

  void enter(FoundFile folder, bool is_archive, int64_t depth_left) const {
    if (host_.gate().hides_entry(folder.path)) {
      return;
    }
    try {
      if (is_archive) {
        add_members(folder.path, "", folder.relative + '/');
      } else if (depth_left > 0) {
        add_folder(folder.path, folder.relative + '/', depth_left - 1);
      } else {
        fail("it lies deeper than limits.max_depth");
      }
    } catch (const Error& error) {
      control_.check();
      const std::string_view message = error.what();
      folder.fault = message.substr(message.starts_with(folder.path) ? folder.path.size() + 2 : 0);
      folder.relative += '/';
      visitor_.accept(std::move(folder));
    }
  }

  Host& host_;
  Control& control_;
  const FileVisitor& visitor_;
};

} // namespace

SourceFormats::SourceFormats(const Host& host, const ReadingOptions& given)
    : catalog_(host.catalog()), rules_(host.policy(), given.to_json()) {}

const Offering* SourceFormats::by_name(const std::string& path) const {
  if (const auto as = rules_.options_for(path).as) {
    return if_tables(&catalog_.format_called(*as));
  }
  const std::string_view name = content_name(catalog_, path);
  const Offering* format = if_tables(catalog_.format_for_name(name));
  // An extension that other programs share still counts for a database: one that is encrypted or
  // empty must be listed, so that asking for it says what is wrong.
  const bool is_shared =
      format != nullptr && !format->offers("database") &&
      contains(format->details["shared_extensions"].strings(), extension_of(name));
  return is_shared ? nullptr : format;
}

const Offering* SourceFormats::of_named_file(const std::string& path) const {
  const Offering* format = by_name(path);
  if (format != nullptr || rules_.options_for(path).as || !is_plain_file(catalog_, path)) {
    return format;
  }
  return if_tables(catalog_.identify(without_backup_suffix(path), first_bytes(path)).format);
}

std::string SourceFormats::why_none(const std::string& path) const {
  if (const auto as = rules_.options_for(path).as) {
    return fmt::format("no plugin reads tables from {} files; see assay plugins list", *as);
  }
  const Offering* format = catalog_.format_for_name(content_name(catalog_, path));
  std::string_view help = "see assay plugins list";
  if (!path.starts_with('/')) {
    help = "name the format of standard input, as in --as csv";
  } else if (format == nullptr || format->details["free_text"].is_true()) {
    help = text_help;
  }
  return fmt::format("no plugin reads tables from this kind of file; {}", help);
}

std::string SourceFormats::fault_of(const std::string& path) const {
  const Offering* named = by_name(path);
  if (named == nullptr || !is_plain_file(catalog_, path)) {
    return {};
  }
  const Offering& format = *named;
  std::string start;
  try {
    start = first_bytes(path);
  } catch (const Error& error) {
    return std::string(std::string_view(error.what()).substr(path.size() + 2));
  }
  if (start.empty()) {
    return format.offers("database") ? "" : "it is empty";
  }
  if (const Offering* mismatch = catalog_.identify_as(&format, start).mismatch) {
    return fmt::format("the name says {}, and the first bytes say {}; give the file the extension "
                       "of what it holds",
                       format.name, mismatch->name);
  }
  const bool is_signed = format.details.has("signatures") || format.details.has("accepts");
  if (is_signed && !format.details["text"].is_true() &&
      catalog_.identify_as(nullptr, start).format == nullptr) {
    return fmt::format("it does not start as {} files do; {}", format.name, text_help);
  }
  return {};
}

void walk_files(Host& host, Control& control, const std::string& top, const FileVisitor& visitor) {
  const Walker walker(host, control, visitor);
  if (const auto archive = host.catalog().packing().archive_holding(top + '/')) {
    walker.add_members(*archive, (top + '/').substr(archive->size() + 1), "");
  } else {
    walker.add_folder(top, "", host.policy()["limits.max_depth"].integer());
  }
}

} // namespace assay
