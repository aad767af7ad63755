#include "tools/profiles.hpp"

#include "base/text.hpp"
#include "os/parallel.hpp"
#include "tables/profile.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

class Profiler {
public:
  Profiler(Host& host, Control& control, const Source& source, const Json& arguments)
      : host_(host), control_(control),
        source_(source), file_{source.path, ReadingOptions::from(arguments)},
        outline_(host.state<tables::TableCache>().outline(file_, control)) {
    for (const tables::TableOutline& table : outline_) {
      names_.push_back(table.name);
    }
  }

  const std::vector<std::string>& names() const { return names_; }

  size_t find(const Json& table) const {
    const std::string& wanted = table.text();
    auto found = std::find(names_.begin(), names_.end(), wanted);
    if (found == names_.end()) {
      found = std::find_if(names_.begin(), names_.end(),
                           [&](const std::string& name) { return folded(name) == folded(wanted); });
    }
    if (found != names_.end()) {
      return found - names_.begin();
    }
    if (names_.size() == 1 && (table.is_null() || wanted == source_.name)) {
      return 0;
    }
    const std::string choices = names_.empty() ? "none" : join(names_, ", ");
    if (table.is_null()) {
      fail("name a table of {}; it has: {}", source_.name, choices);
    }
    fail("{} has no table `{}`; it has: {}{}", source_.name, wanted, choices,
         did_you_mean(wanted, names_));
  }

  Json profile(size_t index) const {
    const tables::TableRequest request{
        .file = file_, .table = static_cast<uint32_t>(index), .version = outline_[index].version};
    return tables::profile(host_, control_,
                           host_.state<tables::TableCache>().load(request, control_));
  }

private:
  Host& host_;
  Control& control_;
  const Source& source_;
  tables::TableFile file_;
  std::vector<tables::TableOutline> outline_;
  std::vector<std::string> names_;
};

} // namespace

Json::Array profile_tables(Host& host, Control& control, const Source& source, const Json& table,
                           const Json& arguments) {
  const Profiler profiler(host, control, source, arguments);
  if (!table.is_null() || profiler.names().size() == 1) {
    return {profiler.profile(profiler.find(table))};
  }
  Json::Array profiles(profiler.names().size());
  // Each load has its own budget of memory, so only two run at once.
  parallel_for(
      profiles.size(),
      [&](uint64_t index, uint32_t) {
        try {
          profiles[index] = profiler.profile(index);
        } catch (const Error& error) {
          control.check();
          profiles[index] =
              Json::object({{"table", profiler.names()[index]}, {"error", error.what()}});
        }
      },
      std::min(core_count(), 2U));
  return profiles;
}

Json profile_table(Host& host, Control& control, const Source& source, const Json& table,
                   const Json& arguments) {
  const Profiler profiler(host, control, source, arguments);
  return profiler.profile(profiler.find(table));
}

} // namespace assay
