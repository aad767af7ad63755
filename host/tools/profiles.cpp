#include "tools/profiles.hpp"

#include "os/parallel.hpp"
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

} // namespace

Json::Array profile_tables(Host& host, Control& control, const Source& source, const Json& table) {
  std::vector<SourceTable> all = tables_of(host, control, source);
  if (table.is_null()) {
    std::erase_if(all, std::mem_fn(&SourceTable::is_part));
  }
  if (!table.is_null() || all.size() == 1) {
    return {profile_of(host, control, all[find_table(source, all, table.text())])};
  }
  Json::Array profiles(all.size());
  // Each load has its own budget of memory, so only two run at once.
  parallel_for(
      profiles.size(),
      [&](uint64_t index, uint32_t) {
        try {
          profiles[index] = profile_of(host, control, all[index]);
        } catch (const Error& error) {
          control.check();
          profiles[index] =
              Json::object({{"table", all[index].outline.name}, {"error", error.what()}});
        }
      },
      std::min(core_count(), 2U));
  return profiles;
}

Json profile_table(Host& host, Control& control, const Source& source, const Json& table) {
  const std::vector<SourceTable> all = tables_of(host, control, source);
  return profile_of(host, control, all[find_table(source, all, table.text())]);
}

} // namespace assay
