#include "policy/narrowing.hpp"

#include "base/error.hpp"
#include "base/glob.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "detect/kind.hpp"
#include "os/system.hpp"
#include "policy/keys.hpp"

#include <algorithm>

namespace assay {
namespace {

using Names = std::vector<std::string>;
using Narrow = Json (*)(const Json& held, const Json& given);

Json fixed(const Json& held, const Json& given) {
  if (given != held) {
    fail("no other value counts as tighter");
  }
  return held;
}

Json lower(const Json& held, const Json& given) {
  if (given.real() > held.real()) {
    fail("it can only be lowered from {}", held.text());
  }
  return given;
}

// 0 stands for no limit.
Json lower_cap(const Json& held, const Json& given) {
  if (held.real() != 0 && given.real() == 0) {
    fail("0 would lift the limit of {}", held.text());
  }
  return held.real() == 0 ? given : lower(held, given);
}

Json only_to(const Json& strictest, const Json& held, const Json& given) {
  if (given != held && given != strictest) {
    fail("it must stay {}", held.dump());
  }
  return given;
}

Names missing_from(const Json& names, const Json& wanted) {
  Names missing = wanted.strings();
  std::erase_if(missing, [&](const std::string& name) { return contains(names.strings(), name); });
  return missing;
}

Json appended(const Json& held, const Json& given) {
  Json all = held;
  std::ranges::copy(given.items(), std::back_inserter(all.items()));
  return all;
}

// A list that brings nothing new can only be meant to drop something.
Json more_names(const Json& held, const Json& given) {
  const Names added = missing_from(held, given);
  if (const Names dropped = missing_from(given, held); added.empty() && !dropped.empty()) {
    fail("names can be added, and this would drop `{}`", dropped.front());
  }
  return appended(held, added);
}

Json fewer_names(const Json& held, const Json& given) {
  if (const Names added = missing_from(held, given); !added.empty()) {
    fail("this would add `{}` to a list that may only get shorter", added.front());
  }
  return given;
}

Json no_more_tables(const Json& held, const Json& given) {
  if (!given.items().empty()) {
    fail("none can be added");
  }
  return held;
}

// The other lists tell the detectors what to pass over.
Json more_words(const Json& held, const Json& given) {
  for (const Json& entry : given.items()) {
    const std::string& list = entry["list"].text();
    if (!detect::kind_named(list) && list != "first_name" && list != "last_name") {
      fail("words in the list `{}` could lift a mask", list);
    }
  }
  return appended(held, given);
}

bool only_raises(const Json& severity) {
  return severity.is_object()
             ? std::ranges::all_of(severity.members(), only_raises, &Json::Member::value)
             : severity == "error";
}

// Every rule that matches a file applies, so a check and its own terms, such as `max_failing`,
// excuse nothing from another rule's. The keys that are left bear on all rules for the file.
Json more_rules(const Json& held, const Json& given) {
  static const Names own_terms{"origin",   "match",    "schema",    "table",   "resources",
                               "sql",      "dialect",  "message",   "parts",   "max_failing",
                               "min_rows", "max_rows", "freshness", "formats", "required"};
  const auto is_hide = [](const Json::Member& member) { return member.key == "hide"; };
  for (const Json& rule : given.items()) {
    for (const auto& [key, value] : rule.members()) {
      if (key == "severity" && !only_raises(value)) {
        fail(R"(a later rule's `severity` can only be "error")");
      }
      if (key == "mask" && !std::ranges::all_of(value.members(), is_hide)) {
        fail("a later rule's `mask` can only have `hide`");
      }
      if (key != "severity" && key != "mask" && !contains(own_terms, key)) {
        fail("a later rule cannot have `{}`, which bears on the other rules", key);
      }
    }
  }
  return appended(held, given);
}

Json access_within(const Json& held, const std::string& path) {
  Json access = Json::array();
  for (const Json& root : held.items()) {
    if (path_below(os::settled_path(root["path"].text()), path)) {
      access = appended(access, root["bounds"]);
    }
  }
  return access;
}

// The bounds stay, with no access, so that their `exclude` still holds.
Json inner_roots(const Json& held, const Json& given) {
  const Json& usual_access =
      std::ranges::find(described_keys(), "roots[].access", [](const PolicyKey& key) {
        return key.field.name;
      })->field.fallback;
  Json roots = held;
  for (Json& root : roots.items()) {
    if (root.has("bounds")) {
      root.set("access", Json::array());
    }
  }
  for (Json root : given.items()) {
    const std::string path = root["path"].text();
    const Json allowed = access_within(held, os::settled_path(path));
    if (allowed.items().empty()) {
      fail("{} is not inside a root that was granted", path);
    }
    const Names beyond = missing_from(allowed, root["access"]);
    // What a flag or the default implies is cut down to fit. What a file spells out must fit.
    const bool is_implied =
        !root["origin"].text().starts_with('/') || root["access"] == usual_access;
    const Names granted = missing_from(beyond, root["access"]);
    if (!beyond.empty() && (!is_implied || granted.empty())) {
      fail("`{}` access was not granted for {}", beyond.front(), path);
    }
    root.set("access", granted);
    roots.push(std::move(root));
  }
  return roots;
}

// Whether one pattern takes in all that another does cannot be told in general.
bool is_granted(const Json& patterns, const std::string& wanted) {
  constexpr const char* wildcards = "*?[";
  const bool is_name = wanted.find_first_of(wildcards) == std::string::npos;
  const bool spans_slashes =
      wanted.find('/') != std::string::npos || wanted.find("**") != std::string::npos;
  return std::ranges::any_of(patterns.strings(), [&](const std::string& pattern) {
    const std::string start = pattern.substr(0, pattern.find_first_of(wildcards));
    return is_name ? Glob(pattern).matches(wanted)
                   : pattern == wanted ||
                         (pattern == start + '*' && wanted.starts_with(start) && !spans_slashes);
  });
}

// Only those that are named again are kept.
Json fewer_connections(const Json& held, const Json& given) {
  Json kept = Json::array();
  for (const Json& wanted : given.items()) {
    const auto known = std::ranges::find(held.items(), wanted["name"],
                                         [](const Json& each) { return each["name"]; });
    if (known == held.items().end()) {
      fail("the connection `{}` was not granted", wanted["name"].text());
    }
    for (const auto& [key, value] : wanted.members()) {
      if (key != "origin" && key != "tables" && value != (*known)[key]) {
        fail("a connection's `{}` cannot be changed", key);
      }
    }
    for (const std::string& table : wanted["tables"].strings()) {
      if (!is_granted((*known)["tables"], table)) {
        fail("the table `{}` was not granted", table);
      }
    }
    kept.push(*known).update(wanted);
  }
  return kept;
}

Narrow way_to_narrow(std::string_view key) {
  static const std::vector<std::pair<Narrow, Names>> ways{
      {inner_roots, {"roots"}},
      {fewer_connections, {"connections"}},
      {more_rules, {"files"}},
      {more_words, {"mask.words"}},
      {appended, {"mask.patterns", "plugin_pins"}},
      {no_more_tables, {"schemas", "server.clients"}},
      {more_names, {"deny", "secrets", "mask.fields", "mask.detect", "mask.default_fields"}},
      {fewer_names, {"mask.allow", "mask.skip", "drift.ignore"}},
      {[](const Json& held, const Json& given) { return only_to("refuse", held, given); },
       {"mask.mode"}},
      {[](const Json& held, const Json& given) { return only_to("core", held, given); },
       {"server.tools"}},
      {[](const Json& held, const Json& given) { return only_to(true, held, given); },
       {"audit.enabled"}},
      {lower,
       {"drift.rows_lost", "drift.rows_gained", "drift.nulls", "drift.range", "drift.mean",
        "drift.categories", "drift.lost_category"}},
      {lower,
       {"limits.timeout_ms", "limits.result_bytes", "limits.request_mb", "limits.diff_bytes",
        "limits.diff_lines", "limits.max_rows", "limits.query_timeout_s", "limits.max_files",
        "limits.max_depth", "limits.table_memory_mb", "limits.max_table_ratio",
        "limits.worker_memory_mb", "limits.stall_ms", "limits.server_rows",
        "limits.server_timeout_s"}},
      {lower,
       {"filters.ttl_seconds", "filters.timeout_ms", "filters.memory_mb", "filters.output_mb",
        "filters.cached_files", "server.max_calls", "server.max_connections", "server.idle_ms"}},
      {lower_cap,
       {"limits.max_total_bytes", "limits.max_file_bytes", "limits.scan_files", "limits.scan_depth",
        "limits.scan_total_bytes", "limits.profile_rows", "limits.profile_max_rows",
        "limits.profile_columns", "limits.profile_distinct", "limits.profile_distinct_total"}},
  };
  for (const auto& [narrow, keys] : ways) {
    if (contains(keys, key)) {
      return narrow;
    }
  }
  return fixed;
}

} // namespace

bool lock_holds(std::string_view locked, std::string_view key) {
  // Each of these can undo what another asks for.
  static const Names what_is_masked{"mask.fields", "mask.default_fields", "mask.detect",
                                    "mask.words",  "mask.patterns",       "mask.allow",
                                    "mask.skip"};
  return is_within(key, locked) ||
         (contains(what_is_masked, locked) && contains(what_is_masked, key)) ||
         (locked == "roots" && contains({"deny", "secrets", "connections", "schemas"}, key)) ||
         (locked == "files" && contains({"sql.dialect", "schemas"}, key));
}

Json narrowed(std::string_view key, const Json& held, const Json& given) {
  return way_to_narrow(key)(held, given);
}

void set_as_bounds(Json& roots) {
  for (Json& root : roots.items()) {
    root.set("bounds", Json(root["access"]));
  }
}

} // namespace assay
