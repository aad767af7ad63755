#include "sql/sqlite/database_file.hpp"

#include "base/paths.hpp"
#include "loader/library.hpp"
#include "os/file_version.hpp"

#include <assay/plugin.hpp>
#include <assay/source.h>

namespace assay::sql {
namespace {

const Offering& database_format(const Catalog& catalog, const std::string& name) {
  for (const Offering& format : catalog.formats()) {
    if (format.offers("database") && (name.empty() || format.name == name)) {
      return format;
    }
  }
  fail("no plugin opens databases; see assay plugins list");
}

} // namespace

DatabaseFile::DatabaseFile(const JobContext& context, const std::string& path,
                           const std::string& format)
    : input_(context.open(path)) {
  const Offering& offering = database_format(context.catalog(), format);
  lock_wait_ms_ = static_cast<int>(
      std::min<uint64_t>(context.settings(offering.plugin)["lock_wait_ms"].count(), INT32_MAX));
  const Json no_options = Json::object();
  PluginCall call(context, offering, input_, no_options);
  const assay_text_sink sink{sizeof sink, &uri_, [](void* uri, assay_text text) {
                               *static_cast<std::string*>(uri) = sdk::view(text);
                               return ASSAY_OK;
                             }};
  call.finish(load_table<assay_database>(context.catalog(), offering, ASSAY_DATABASE_ID)
                  .locate(call.abi(), &sink));
  for (const Finding& finding : call.findings().located(input_)) {
    if (finding.severity != Severity::warning) {
      fail("{}: {}{}; {}", file_name(path),
           finding.severity == Severity::error ? "damaged, or no database: " : "", finding.message,
           finding.help);
    }
  }
  if (!uri_.starts_with("file:")) {
    fail("{}: the plugin {} gave no way to open it", file_name(path), offering.plugin);
  }
}

std::string DatabaseFile::current_version() const {
  std::string version = input_.status().identity();
  for (const char* suffix : {"", "-wal"}) {
    const os::FileVersion part = os::current_version(input_.name() + suffix);
    if (!part.is_settled) {
      return {};
    }
    version += part.identity;
  }
  return version;
}

void DatabaseFile::require_consistent() const {
  if (uri_.find("immutable=1") != std::string::npos) {
    input_.require_unchanged();
  }
}

} // namespace assay::sql
