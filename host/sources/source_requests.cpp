#include "sources/source_requests.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "loader/format_options.hpp"
#include "sources/server_sources.hpp"
#include "sources/source_paths.hpp"
#include "sources/source_tables.hpp"
#include "sources/sources.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

constexpr std::string_view every_source = "*";

std::vector<std::string> keys_of(const SourceOptions& options) {
  std::vector<std::string> keys;
  const Json given = options.reading.to_json();
  for (const Json::Member& option : given.members()) {
    keys.push_back(option.key);
  }
  if (!options.table.empty()) {
    keys.emplace_back("table");
  }
  return keys;
}

void update(SourceOptions& options, const SourceOptions& later) {
  options.reading.update(later.reading);
  options.table = later.table.empty() ? options.table : later.table;
}

class Opener {
public:
  Opener(Host& host, Control& control, std::vector<SourceRequest> requests)
      : host_(host), control_(control) {
    std::set<std::string> plain;
    for (SourceRequest& request : requests) {
      if (!request.name.empty() || !keys_of(request.options).empty() ||
          plain.insert(request.path).second) {
        requests_.push_back(std::move(request));
      }
    }
  }

  void address(const SourceOptions& options) {
    if (keys_of(options).empty()) {
      return;
    }
    if (options.target == every_source) {
      update(for_all_, options);
    } else if (options.target.empty()) {
      require_one_source(keys_of(options).front());
      SourceOptions merged = options;
      update(merged, requests_.front().options);
      requests_.front().options = std::move(merged);
    } else if (SourceRequest* request = request_named(options.target)) {
      update(request->options, options);
    } else {
      const auto known = std::ranges::find(for_sheets_, options.target, &SourceOptions::target);
      update(known != for_sheets_.end() ? *known : for_sheets_.emplace_back(options), options);
    }
  }

  std::vector<Source> open(const SourceFinder& find) {
    std::vector<Source> sources;
    std::set<std::string> plain;
    for (const SourceRequest& request : requests_) {
      Source source = open(request, find);
      if (source.is_renamed || !keys_of(request.options).empty() ||
          plain.insert(source.path + '\0' + source.table).second) {
        sources.push_back(std::move(source));
      }
    }
    make_names_unique(host_.catalog(), sources);
    for (const std::string& key : keys_of(for_all_)) {
      if (!taken_.contains(key)) {
        fail("the {} option applies to none of the sources; leave it out", key);
      }
    }
    for (const SourceOptions& options : for_sheets_) {
      give_to_sheet(options, sources);
    }
    return sources;
  }

private:
  void require_one_source(const std::string& key) const {
    if (requests_.size() == 1) {
      return;
    }
    if (host_.serves_client()) {
      fail("with several sources, `{0}` must name its own; give it in an entry of `sources`, as in "
           "{{\"path\": \"orders\", \"{0}\": ...}}, or with the path * for all",
           key);
    }
    fail("with several sources, the {0} option must name its own; write --read NAME:{0}=..., or "
         "--read '*:{0}=...' for all",
         key);
  }

  // Whether a caller may mean this request by `target`, before names are settled.
  bool is_called(const SourceRequest& request, const std::string& target) const {
    if (!request.name.empty()) {
      return folded(request.name) == folded(target);
    }
    std::string whole(file_name(request.path));
    std::vector<std::string> names{request.path, whole, default_source_name(host_, request.path)};
    std::ranges::replace(whole, '.', '_');
    names.push_back(request.path == "-" ? "stdin" : whole);
    return std::ranges::find(names, folded(target), folded) != names.end();
  }

  SourceRequest* request_named(const std::string& target) {
    SourceRequest* found = nullptr;
    for (SourceRequest& request : requests_) {
      if (is_called(request, target) && std::exchange(found, &request) != nullptr) {
        fail("`{}` could be any of several sources; give each a name, as in NAME=PATH", target);
      }
    }
    return found;
  }

  std::vector<const Offering*> formats_of(const Source& source) const {
    std::vector<const Offering*> all{find_named(host_.catalog().formats(), source.type)};
    const SourceFormats formats(host_, source.reading);
    for (const tables::Member& member : source.members) {
      all.push_back(formats.by_name(member.path));
    }
    return all;
  }

  bool takes(const Source& source, const std::string& key) const {
    if (source.is_server) {
      return key == "table";
    }
    return key == "table" ? !source.is_database
                          : std::ranges::any_of(formats_of(source), [&](const Offering* format) {
                              return takes_option(*format, key);
                            });
  }

  void require_taken(const Source& source, const SourceOptions& options) const {
    if (!options.table.empty() && source.is_database) {
      fail("{}: the table option is not for a database; name the table in the statement",
           source.name);
    }
    if (source.is_server) {
      require_no_reading_options(source, options.reading);
      return;
    }
    require_options_taken(formats_of(source), options.reading.to_json(), source.name);
  }

  Source open(const SourceRequest& request, const SourceFinder& find) {
    const SourceOptions& own = request.options;
    Source source =
        find(request.path, {.as = own.reading.as ? own.reading.as : for_all_.reading.as});
    if (!request.name.empty()) {
      source.name = request.name;
      source.is_renamed = true;
    }
    require_taken(source, own);
    Json shared = for_all_.reading.to_json();
    for (const std::string& key : keys_of(for_all_)) {
      if (!takes(source, key)) {
        shared.erase(key);
        continue;
      }
      taken_.insert(key);
      source.table = key == "table" ? for_all_.table : source.table;
    }
    source.reading = ReadingOptions::from(shared);
    source.reading.update(own.reading);
    source.table = own.table.empty() ? source.table : own.table;
    return source;
  }

  // Its target is `sheet` or `source.sheet`.
  void give_to_sheet(const SourceOptions& options, std::vector<Source>& sources) const {
    std::vector<std::string> names;
    std::vector<std::pair<Source*, std::string>> holders;
    for (Source& source : sources) {
      names.push_back(source.name);
      if (source.is_database || source.is_server || source.is_stack()) {
        continue;
      }
      for (const std::string& sheet : sheets_of(source, options)) {
        names.push_back(sheet);
        if (folded(options.target) == folded(sheet) ||
            folded(options.target) == folded(source.name + '.' + sheet)) {
          holders.emplace_back(&source, sheet);
        }
      }
    }
    if (holders.empty()) {
      std::ranges::sort(names);
      names.erase(std::unique(names.begin(), names.end()), names.end());
      fail("the options for `{}` name no source or sheet; there are: {}{}", options.target,
           join(names, ", "), did_you_mean(options.target, names));
    }
    if (holders.size() > 1) {
      fail("several sources have a sheet `{0}`; write {1}.{0}", options.target,
           holders.front().first->name);
    }
    if (!options.table.empty() || options.reading.as) {
      fail("`{}` is a sheet; give `table` and `as` to its source", options.target);
    }
    require_taken(*holders.front().first, options);
    holders.front().first->table_options.push_back({holders.front().second, options.reading});
  }

  // A file's only table may be unreadable with these options, or without them.
  std::vector<std::string> sheets_of(Source source, const SourceOptions& options) const {
    std::vector<SourceTable> tables;
    try {
      tables = tables_of(host_, control_, source);
    } catch (const Error&) {
      control_.check();
      source.reading.update(options.reading);
      tables = tables_of(host_, control_, source);
    }
    std::vector<std::string> names;
    names.reserve(tables.size());
    for (const SourceTable& table : tables) {
      names.push_back(table.outline.name);
    }
    return names;
  }

  Host& host_;
  Control& control_;
  std::vector<SourceRequest> requests_;
  SourceOptions for_all_;
  std::set<std::string> taken_; // the keys of `for_all_` that some source takes
  std::vector<SourceOptions> for_sheets_;
};

} // namespace

SourceOptions SourceOptions::checked(std::string target, const Json& given) {
  std::vector<Field> fields = reading_options();
  fields.push_back({.name = "table"});
  Json values = Json::object();
  for (const auto& [key, value] : given.members()) {
    const auto field = std::ranges::find(fields, key, &Field::name);
    if (field == fields.end()) {
      std::vector<std::string> names;
      std::ranges::transform(fields, std::back_inserter(names), &Field::name);
      fail("there is no option `{}` for a source; there are: {}{}", cut_to_bytes(key, 100),
           join(names, ", "), did_you_mean(key, names));
    }
    const Json& typed = values.set(key, value.is_string() ? field->from_text(value.text()) : value);
    if (const auto fault = typed.is_null() ? std::nullopt : field->fault(typed)) {
      fail("the option `{}` {}", key, *fault);
    }
  }
  return {std::move(target), ReadingOptions::from(values), values["table"].text()};
}

std::vector<Source> open_sources(Host& host, Control& control, std::vector<SourceRequest> requests,
                                 const std::vector<SourceOptions>& options,
                                 const SourceFinder& find) {
  Opener opener(host, control, std::move(requests));
  for (const SourceOptions& each : options) {
    opener.address(each);
  }
  return opener.open(find);
}

} // namespace assay
