#include "schema/store.hpp"

#include "base/paths.hpp"
#include "base/reads.hpp"
#include "base/text.hpp"
#include "os/file_version.hpp"
#include "policy/packs.hpp"
#include "schema/local_copies.hpp"
#include "schema/stream.hpp"
#include "schema/uri.hpp"
#include "workers/documents.hpp"

#include <algorithm>

namespace assay::schema {
namespace {

constexpr size_t max_kept = 32;
constexpr uint64_t max_file_bytes = uint64_t{64} << 20U;
// A folder of schemas may hold data too.
constexpr uint64_t max_neighbour_bytes = uint64_t{4} << 20U;

using FileStates = std::vector<std::pair<std::string, os::FileVersion>>;

// Reads the documents of one schema, and notes every file that it looked at.
class Loader {
public:
  Loader(const JobContext& context, Author author) : context_(context), author_(author) {}

  Json read(const std::string& path) {
    files.emplace_back(path, os::current_version(path));
    const Input input = context_.open(path);
    if (input.bytes().size() > max_file_bytes) {
      fail("{}: a schema file may have at most {} bytes", path, max_file_bytes);
    }
    const Json no_options;
    Reading reading(context_, document_format(context_, input), input, no_options);
    return read_document(reading);
  }

  std::optional<Json> load(const std::string& uri) {
    const std::optional<std::string> mapped = mapped_path(context_.policy(), context_.gate(), uri);
    const std::optional<std::string> path = mapped ? mapped : path_in_roots(uri);
    if (!path) {
      return std::nullopt;
    }
    if (os::FileVersion version = os::current_version(*path); !os::status_of(*path)) {
      files.emplace_back(*path, std::move(version));
      return std::nullopt;
    }
    return read(mapped || author_ == Author::owner ? *path
                                                   : context_.gate().resolve(*path, Access::files));
  }

  std::vector<std::string> list_neighbours(const std::string& uri) const {
    std::vector<std::string> uris;
    const auto path = path_in_roots(uri);
    const std::string folder = path ? parent_path(*path) : "";
    if (!path || !may_refer_to(context_, author_, folder)) {
      return uris;
    }
    for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
      const std::string file = join_path(folder, entry.name);
      if (contains({".json", ".yaml", ".yml", ".toml"}, extension_of(file)) &&
          os::status_of(file).value_or(os::FileStatus{}).size <= max_neighbour_bytes) {
        uris.push_back(file_uri(file));
      }
    }
    return uris;
  }

  FileStates files;

private:
  std::optional<std::string> path_in_roots(std::string_view uri) const {
    const auto named = file_path(uri);
    const std::string path = named ? normal_path("/", *named) : "";
    return named && is_usable(path) && may_refer_to(context_, author_, path) ? std::optional(path)
                                                                             : std::nullopt;
  }

  static bool is_usable(std::string_view path) { return path.find('\0') == std::string::npos; }

  const JobContext& context_;
  Author author_;
};

struct Kept {
  std::string key;
  FileStates files;
  Schema schema;
};

// A worker has one policy for life, so `key` need not tell policies apart.
Schema kept_or_compiled(const JobContext& context, std::string key, Author author,
                        SchemaOptions options, const std::function<Json(Loader&)>& first_document) {
  static std::mutex mutex;
  static std::list<Kept> kept; // the last used first
  const std::lock_guard lock(mutex);
  key.append({options.formats ? 'f' : '-', options.hides ? 'm' : '-', options.is_inline ? 'i' : '-',
              author == Author::owner ? 'p' : '-'});
  if (const auto known = std::ranges::find(kept, key, &Kept::key); known != kept.end()) {
    if (std::ranges::all_of(known->files, [](const auto& file) {
          return file.second.still_holds_for(file.first);
        })) {
      for (const auto& [path, version] : known->files) {
        if (os::status_of(path)) {
          job_reads().add(path);
        }
      }
      kept.splice(kept.begin(), kept, known);
      return known->schema;
    }
    kept.erase(known);
  }

  Loader loader(context, author);
  options.load = [&](const std::string& uri) { return loader.load(uri); };
  if (!options.is_inline) {
    options.list_neighbours = [&](const std::string& uri) { return loader.list_neighbours(uri); };
  }
  try {
    Schema schema = Schema::compile(first_document(loader), options);
    kept.push_front({std::move(key), std::move(loader.files), std::move(schema)});
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::cancelled) {
      throw;
    }
    throw BadSchema(error.what());
  }
  kept.resize(std::min(kept.size(), max_kept));
  return kept.front().schema;
}

} // namespace

KeyTest masked_keys(const JobContext& context, Author author) {
  if (author == Author::owner || context.mask().empty()) {
    return {};
  }
  return [&mask = context.mask()](std::string_view key) { return mask.hides(key); };
}

bool may_refer_to(const JobContext& context, Author author, const std::string& path) {
  return context.may_read(path) || (author == Author::owner && is_in_pack(context.policy(), path) &&
                                    !context.gate().hides(path));
}

const Offering& document_format(const JobContext& context, const Input& input) {
  const Offering* format = identify(context.catalog(), input).format;
  return format != nullptr && format->offers("reader") ? *format : json_format(context.catalog());
}

Json schema_document(const JobContext& context, const std::string& path) {
  return Loader(context, Author::caller).read(path);
}

Schema file_schema(const JobContext& context, const std::string& path, bool formats,
                   Author author) {
  try {
    return kept_or_compiled(context, path, author,
                            {.formats = formats,
                             .uri = path.starts_with('/') ? file_uri(path) : "",
                             .hides = masked_keys(context, author)},
                            [&](Loader& loader) { return loader.read(path); });
  } catch (const BadSchema& error) {
    const bool named = std::string_view(error.what()).starts_with(path);
    throw BadSchema(
        fmt::format("cannot use the schema {}{}", named ? "" : path + ": ", error.what()));
  }
}

Schema inline_schema(const JobContext& context, const std::string& json, bool formats) {
  const auto& roots = context.gate().roots();
  const auto first = std::ranges::find_if(
      roots, [](const Gate::Root& root) { return root.grants(Access::files); });
  return kept_or_compiled(
      context, json, Author::caller,
      {.formats = formats,
       .uri = first != roots.end() ? file_uri(first->path + (first->is_file ? "" : "/")) : "",
       .is_inline = true,
       .hides = masked_keys(context, Author::caller)},
      [&](Loader&) { return Json::parse_bytes(json); });
}

} // namespace assay::schema
