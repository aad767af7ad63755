#include "audit/path_diff.hpp"
#include "audit/row_diff.hpp"
#include "audit/scan.hpp"
#include "audit/table_set.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "baseline/baseline.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay::baseline {
namespace {

Json tables_of(Host& host, Control& control, const tables::TableFile& file,
               const Offering& format) {
  const TableSet tables(host, control, file, format);
  Json outlines = Json::array();
  for (size_t index = 0; index < tables.names().size(); ++index) {
    const TableSet::Member member = tables.load(index);
    Json& outline = outlines.push(member.outline);
    if (!outline.has("error")) {
      outline.update(digest_rows(host, control, member.table));
      outline.set("spelling", tables.spelling(member));
    }
  }
  return outlines;
}

// A valid file need not be readable in every way that its format offers.
template <typename Read> Json if_readable(const Control& control, Read read) {
  try {
    return read();
  } catch (const Error&) {
    control.check();
    return {};
  }
}

void add_contents(Host& host, Control& control, const tables::TableFile& file,
                  const Offering& format, Json& entry) {
  Json tables;
  if (holds_tables(format)) {
    tables = if_readable(control, [&] { return tables_of(host, control, file, format); });
  }
  const bool has_tables = !tables.items().empty() && !tables.items().front().has("error");
  if (format.offers("reader") && !(has_tables && format.details["records"].is_true())) {
    if (Json digests = if_readable(
            control, [&] { return digest_document(host, control, file.path, file.arguments); });
        !digests.is_null()) {
      entry.set("document", std::move(digests));
    }
  }
  if (!tables.is_null() && (has_tables || !entry.has("document"))) {
    entry.set("tables", std::move(tables));
  }
}

void require_whole(const std::string& folder, const Scan& scan) {
  if (const Json errors = scan.errors(1); !errors.items().empty()) {
    fail("no baseline was saved, as it would lack {}: {}", errors.items().front()["path"].text(),
         errors.items().front()["error"].text());
  }
  if (!scan.coverage.truncation_reasons.empty()) {
    refuse("no baseline was saved, as the scan of {} was cut short by {}; raise that limit in the "
           "policy, or exclude what you do not need",
           folder, join(scan.coverage.truncation_reasons, ", "));
  }
}

} // namespace

Walk walk_without(const Host& host, const Control& control, const std::string& folder,
                  const std::string& baseline_path) {
  if (os::status_of(folder).value_or(os::FileStatus{}).kind != os::FileKind::directory) {
    fail("{}: this is not a folder; a baseline records a folder", folder);
  }
  Walk walk = walk_folders(host, control, {folder}, {});
  std::erase_if(walk.files, [&](const Walk::File& file) { return file.path == baseline_path; });
  return walk;
}

Json entry_of(Host& host, Control& control, const FileResult& file, std::string_view name,
              const Json& reading) {
  Json entry = Json::object({{"path", name},
                             {"size", file.size},
                             {"sha256", file.sha256},
                             {"format", file.format},
                             {"verdict", verdict_name(file.verdict)}});
  const Offering* format = find_named(host.catalog().formats(), file.format);
  if (file.verdict != Verdict::valid || format == nullptr) {
    return entry;
  }
  add_contents(host, control, {file.path, reading}, *format, entry);
  if (const auto status = os::status_of(file.path);
      !status || status->size != file.size || status->modified_ns != file.modified_ns) {
    fail("{}: the file changed while it was read; try again when nothing is writing to it",
         file.path);
  }
  return entry;
}

Baseline record(Host& host, Control& control, const std::string& folder, Walk walk,
                const Json& reading) {
  Scan scan = scan_files(host, control, std::move(walk), {.arguments = reading});
  require_whole(folder, scan);
  std::sort(scan.files.begin(), scan.files.end(),
            [](const FileResult& left, const FileResult& right) { return left.path < right.path; });
  Baseline baseline{Json::Array(scan.files.size()), reading};
  parallel_for(scan.files.size(), [&](uint64_t index, uint32_t) {
    const FileResult& file = scan.files[index];
    baseline.files[index] =
        entry_of(host, control, file, path_below(folder, file.path).value_or(""), reading);
  });
  return baseline;
}

} // namespace assay::baseline
