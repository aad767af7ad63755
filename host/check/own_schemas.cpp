#include "check/own_schemas.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/contract_jobs.hpp"
#include "check/contracts.hpp"
#include "check/restating.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "os/parallel.hpp"
#include "os/system.hpp"
#include "policy/reading.hpp"
#include "schema/local_copies.hpp"
#include "schema/uri.hpp"
#include "workers/documents.hpp"
#include "workers/host.hpp"

#include <assay/plugin.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace assay {
namespace {

constexpr std::string_view schema_key = "$schema";
// A file names its schema near its start.
constexpr size_t searched_bytes = size_t{256} << 10U;
constexpr size_t batch_files = 256;

struct Declaration {
  std::string address{};
  bool is_for_all_documents = true;
};

struct DeclarationSearch {
  std::vector<std::string> paths;
  Json arguments;
  bool are_valid = true;
};

// The addresses in the comments that editors read.
std::vector<std::string> modelines_in(std::string_view text) {
  std::vector<std::string> addresses;
  for (const std::string& line :
       split(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), '\n')) {
    const std::string_view comment =
        line.starts_with('#') ? trim(std::string_view(line).substr(1)) : "";
    for (const std::string_view start : {"yaml-language-server:", "$schema:", ":schema "}) {
      std::string_view rest = trim(comment.substr(std::min(start.size(), comment.size())));
      if (start.starts_with('y')) {
        constexpr std::string_view setting = "$schema=";
        const size_t place = rest.find(setting);
        rest = place == std::string_view::npos ? "" : rest.substr(place + setting.size());
      }
      if (comment.starts_with(start) && !rest.empty()) {
        addresses.emplace_back(rest.substr(0, rest.find_first_of(" \t")));
      }
    }
  }
  return addresses;
}

Declaration declaration_of(const JobContext& context, const std::string& path,
                           const Json& reading) {
  const Input input = context.open(path, reading["as"].text());
  const Offering* format = identify(context.catalog(), input).format;
  const std::string_view start = input.bytes().substr(0, searched_bytes);
  if (format == nullptr || (start.find(schema_key) == std::string_view::npos &&
                            start.find("#:schema") == std::string_view::npos)) {
    return {};
  }
  std::vector<std::string> keyed;
  size_t documents = 0;
  size_t depth = 0;
  PluginCall call(context, *format, input, reading);
  read_events(context.catalog(), *format, call, [&](std::span<const assay_event> events) {
    for (const assay_event& event : events) {
      // An empty document, as after a last `---`, is none.
      documents += depth == 0 && event.kind != ASSAY_EVENT_NULL ? 1 : 0;
      if (depth == 1 && event.kind == ASSAY_EVENT_STRING && sdk::view(event.key) == schema_key) {
        keyed.emplace_back(sdk::view(event.text));
      }
      depth = depth + (opens(event) ? 1 : 0) - (closes(event) ? 1 : 0);
    }
  });
  const std::vector<std::string> modelines = modelines_in(start);
  const std::vector<std::string>& named = modelines.empty() ? keyed : modelines;
  if (named.empty()) {
    return {};
  }
  return {named.front(),
          static_cast<size_t>(std::ranges::count(named, named.front())) >= documents};
}

std::vector<Declaration> find_declarations(JobContext& context, const DeclarationSearch& search) {
  const ReadingRules reading(context.policy(), search.arguments);
  std::vector<Declaration> found;
  for (const std::string& path : search.paths) {
    try {
      found.push_back(declaration_of(context, path, reading.for_file(path)));
    } catch (const PluginFailure&) {
      throw;
    } catch (const Error&) {
      if (search.are_valid) {
        throw;
      }
      found.emplace_back();
    }
    context.progress();
  }
  return found;
}

const Job declarations_job{"declarations", find_declarations};

std::vector<Declaration> declarations_of(Host& host, Control& control,
                                         const std::vector<FileResult*>& files,
                                         const Json& arguments, bool are_valid) {
  std::vector<Declaration> all(files.size());
  parallel_for((files.size() + batch_files - 1) / batch_files, [&](uint64_t batch, uint32_t) {
    const size_t begin = batch * batch_files;
    DeclarationSearch search{{}, arguments, are_valid};
    for (size_t index = begin; index < std::min(begin + batch_files, files.size()); ++index) {
      search.paths.push_back(files[index]->path);
    }
    std::ranges::move(host.workers().run(declarations_job, search, control), &all[begin]);
  });
  return all;
}

std::vector<FileResult*> unbound_documents(const Host& host, std::vector<FileResult>& files) {
  const contracts::Rules rules(host.policy());
  std::vector<FileResult*> documents;
  for (FileResult& file : files) {
    const Offering* format = find_named(host.catalog().formats(), file.format);
    if (file.verdict == Verdict::valid && file.path.starts_with('/') && format != nullptr &&
        format->offers("reader") && !format->details["records"].is_true() &&
        !format->details.has("schema_language") &&
        std::ranges::none_of(rules.for_file(file.path),
                             [](const Json* rule) { return rule->has("schema"); })) {
      documents.push_back(&file);
    }
  }
  return documents;
}

void warn_as_not_applied(const Host& host, FileResult& file, const std::string& reason) {
  Json report = contracts::report_of(
      Json::array({Finding{.severity = Severity::warning,
                           .code = "schema.not-applied",
                           .message = "its schema was not applied: " + reason,
                           .help = "mend that, or bind a schema in a [[files]] rule of the policy"}
                       .to_json()}));
  contracts::set_severities(report, contracts::Rules(host.policy()).for_file(file.path), nullptr);
  Json details =
      file.validation_text.empty() ? Json::object() : Json::parse_bytes(file.validation_text);
  // Raised by a rule, it breaks the contract.
  const bool is_raised = report["finding_counts"]["error"].count() > 0;
  Json& target = is_raised ? details.slot("contract") : details;
  if (target.has("finding_counts")) {
    contracts::merge_into(target, report);
  } else {
    target.update(std::move(report));
  }
  restate(file, std::move(details));
}

// A file may name a schema outside the roots only within its own project.
bool is_in_project(const std::string& file, const std::string& schema) {
  const std::string project =
      git::work_tree_of(parent_path(file)).value_or(os::current_directory());
  return project != "/" && path_below(project, file) && path_below(project, schema);
}

// The files that each schema is for.
class Bindings {
public:
  Bindings(const Host& host, const std::string& catalogue)
      : host_(host),
        catalogue_(catalogue.empty() ? host.policy()["schema_catalog"].text() : catalogue) {}

  void add(FileResult& file, const Declaration& declared) {
    const bool is_own = !declared.address.empty();
    const std::string address = address_for(file, declared);
    const std::string uri = schema::resolve_uri(schema::file_uri(file.path), address);
    // A file that names one of JSON Schema's drafts is itself a schema.
    if (address.empty() || schema::UriParts(uri).authority == "json-schema.org") {
      return;
    }
    const auto named = schema::file_path(uri);
    const auto real = named ? existing(named) : copy_of(uri);
    if (!named && !real) {
      ++without_copy;
    } else if (!real) {
      warn_as_not_applied(host_, file, "no file is at the path that is named for it");
    } else if (!declared.is_for_all_documents) {
      warn_as_not_applied(host_, file, "the file's documents do not all name the same one");
    } else if (!schema::fragment_of(address).empty()) {
      warn_as_not_applied(host_, file, "its address names a part of a file");
    } else if (!may_open(*real, !named || !is_own || is_in_project(file.path, *real))) {
      warn_as_not_applied(host_, file, "it lies outside the roots and the repository");
    } else {
      // Editors, which a catalogue is written for, do not fail on `format`.
      files[{*real, is_own}].push_back(&file);
    }
  }

  // A schema that is gone counts too.
  bool has_schema_among(const FileResult& file, const Declaration& declared,
                        const git::Paths& schemas) const {
    const std::string address = address_for(file, declared);
    if (address.empty()) {
      return false;
    }
    const std::string uri = schema::resolve_uri(schema::file_uri(file.path), address);
    const auto named = schema::file_path(uri);
    const auto real = named ? existing(named) : copy_of(uri);
    return (named && schemas.contains(*named)) || (real && schemas.contains(*real));
  }

  // By the schema's path, and whether its formats are asserted.
  std::map<std::pair<std::string, bool>, std::vector<FileResult*>> files;
  std::set<std::string> further_folders;
  uint64_t without_copy = 0;

private:
  static std::optional<std::string> existing(const std::optional<std::string>& path) {
    return path && path->find('\0') == std::string::npos ? os::real_path_if_exists(*path)
                                                         : std::nullopt;
  }

  std::string address_for(const FileResult& file, const Declaration& declared) const {
    return declared.address.empty() ? catalogue_.address_for(file.path) : declared.address;
  }

  std::optional<std::string> copy_of(const std::string& uri) const {
    const auto mapped = existing(schema::mapped_path(host_.policy(), host_.gate(), uri));
    return mapped ? mapped : existing(catalogue_.copy_of(uri));
  }

  bool may_open(const std::string& path, bool may_widen) {
    if (host_.gate().may_read(path)) {
      return true;
    }
    if (!may_widen || host_.gate().hides(path)) {
      return false;
    }
    // Under locked roots, a worker reads it only if the policy maps its folder.
    if (host_.policy().entry("roots").locked_by.empty()) {
      further_folders.insert(parent_path(path));
      return true;
    }
    return std::ranges::any_of(host_.policy()["schemas"].items(), [&](const Json& entry) {
      return path_below(os::real_path(entry["folder"].text()), path).has_value();
    });
  }

  const Host& host_;
  schema::Catalogue catalogue_;
};

Policy with_roots(const Policy& policy, const std::set<std::string>& folders) {
  std::vector<Policy::Entry> entries = policy.entries();
  Json& roots = std::ranges::find(entries, "roots", &Policy::Entry::key)->value;
  for (const std::string& folder : folders) {
    roots.push(Json::object(
        {{"path", folder}, {"real_path", folder}, {"access", Json::array({Json("files")})}}));
  }
  return {policy.audience(), std::move(entries), policy.loaded_files(), policy.packing()};
}

// Says which schema the findings come from, where no rule does.
void name_schema(FileResult& file, const std::string& path) {
  if (file.contract == Contract::kept || file.contract == Contract::none) {
    return;
  }
  Json details = Json::parse_bytes(file.validation_text);
  for (Json& finding : details.slot("contract").slot("findings").items()) {
    if (!finding.has("rule")) {
      finding.set("rule", path_below(os::current_directory(), path).value_or(path));
    }
  }
  file.validation_text = details.dump_bytes();
}

void apply_schema(Host& host, Control& control, const std::vector<FileResult*>& files,
                  const InspectOptions& options) {
  const std::string& path = options.arguments["schema_path"].text();
  try {
    host.workers().run(
        usable_schema_job,
        {.path = path, .author = schema::Author::owner, .table = {}, .resources = {}}, control);
  } catch (const Error& error) {
    control.check();
    warn_as_not_applied(host, *files.front(),
                        fmt::format("{} ({})", error.what(), counted(files.size(), "file")));
    return;
  }
  std::vector<FileResult> bound;
  bound.reserve(files.size());
  for (FileResult* file : files) {
    bound.push_back(std::move(*file));
  }
  apply_contracts(host, control, bound, options);
  for (size_t index = 0; index < files.size(); ++index) {
    name_schema(*files[index] = std::move(bound[index]), path);
  }
}

} // namespace

uint64_t apply_own_schemas(Host& host, Control& control, std::vector<FileResult>& files,
                           const InspectOptions& options, const std::string& catalogue) {
  if (options.arguments.has("schema_path")) {
    return 0;
  }
  Bindings bindings(host, catalogue);
  const std::vector<FileResult*> documents = unbound_documents(host, files);
  const auto declarations = declarations_of(host, control, documents, options.arguments, true);
  for (size_t index = 0; index < documents.size(); ++index) {
    bindings.add(*documents[index], declarations[index]);
  }
  std::optional<Host> wider;
  if (!bindings.further_folders.empty()) {
    wider.emplace(with_roots(host.policy(), bindings.further_folders), host.catalog(),
                  os::Descriptor(), nullptr);
  }
  for (const auto& [use, bound] : bindings.files) {
    InspectOptions with_schema = options;
    with_schema.arguments.set("schema_path", use.first);
    with_schema.arguments.set("formats", use.second);
    apply_schema(wider ? *wider : host, control, bound, with_schema);
  }
  warn_of_schemas_once(files);
  return bindings.without_copy;
}

git::Paths users_of_schemas(Host& host, Control& control, const std::vector<std::string>& paths,
                            const git::Paths& schemas, const InspectOptions& options,
                            const std::string& catalogue) {
  std::vector<FileResult> files;
  for (const std::string& path : paths) {
    if (const Offering* format = host.catalog().format_for_name(path)) {
      files.push_back({.path = path, .verdict = Verdict::valid, .format = format->name});
    }
  }
  const Bindings bindings(host, catalogue);
  const std::vector<FileResult*> documents = unbound_documents(host, files);
  const auto declarations = declarations_of(host, control, documents, options.arguments, false);
  git::Paths users;
  for (size_t index = 0; index < documents.size(); ++index) {
    if (bindings.has_schema_among(*documents[index], declarations[index], schemas)) {
      users.insert(documents[index]->path);
    }
  }
  return users;
}

} // namespace assay
