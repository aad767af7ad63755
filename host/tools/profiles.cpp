#include "tools/profiles.hpp"

#include "os/parallel.hpp"
#include "pushdown/profile.hpp"
#include "sources/source_tables.hpp"
#include "tables/profile.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

Json profile_of(Host& host, Control& control, const SourceTable& table) {
  Json profile =
      tables::profile(host, control, host.state<tables::TableCache>().load(table.request, control));
  profile.set("table", table.outline.name);
  return profile;
}

// Among several tables, one that cannot be read does not stop the others.
Json::Array profiles_of(Control& control, const std::vector<std::string>& names, uint32_t at_once,
                        const std::function<Json(size_t)>& profile) {
  Json::Array profiles(names.size());
  parallel_for(
      profiles.size(),
      [&](uint64_t index, uint32_t) {
        try {
          profiles[index] = profile(index);
        } catch (const Error& error) {
          control.check();
          profiles[index] = Json::object({{"table", names[index]}, {"error", error.what()}});
        }
      },
      at_once);
  return profiles;
}

} // namespace

Json::Array profile_tables(Host& host, Control& control, const Source& source, const Json& table) {
  if (source.is_server) {
    pushdown::Connection connection(host, control, source);
    if (const auto meant = connection.tables_meant(table.text()); meant.size() == 1) {
      return {pushdown::profile(connection, meant.front())};
    }
    return profiles_of(control, connection.tables(), 1,
                       [&](size_t index) { return pushdown::profile(connection, index); });
  }
  std::vector<SourceTable> all = tables_of(host, control, source);
  if (table.is_null()) {
    std::erase_if(all, std::mem_fn(&SourceTable::is_part));
  }
  if (!table.is_null() || all.size() == 1) {
    return {profile_of(host, control, all[find_table(source, all, table.text())])};
  }
  std::vector<std::string> names;
  for (const SourceTable& each : all) {
    names.push_back(each.outline.name);
  }
  // Each load has its own budget of memory, so only two run at once.
  return profiles_of(control, names, std::min(core_count(), 2U),
                     [&](size_t index) { return profile_of(host, control, all[index]); });
}

Json profile_table(Host& host, Control& control, const Source& source, const Json& table) {
  if (source.is_server) {
    pushdown::Connection connection(host, control, source);
    return pushdown::profile(connection, connection.table_called(table.text()));
  }
  const std::vector<SourceTable> all = tables_of(host, control, source);
  return profile_of(host, control, all[find_table(source, all, table.text())]);
}

} // namespace assay
