#include "export/export.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "export/writing_job.hpp"
#include "os/destination.hpp"
#include "os/system.hpp"
#include "os/writing.hpp"
#include "version.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <map>

namespace assay::exporting {
namespace {

const Offering& writer_for(const Catalog& catalog, const std::string& path) {
  std::vector<std::string> known;
  for (const Offering& writer : catalog.writers()) {
    for (const std::string& extension : writer.details["extensions"].strings()) {
      if (ascii_lower(extension) == extension_of(path)) {
        return writer;
      }
      known.push_back(extension);
    }
  }
  std::ranges::sort(known);
  fail("{}: no plugin writes this kind of file; end its name with one of {}", path,
       join(known, " "));
}

// DuckDB has an odd cell as NULL, so that is how it would reach the file: under its column's name
// or, if the result has no such column, under any.
void require_no_odd_cell(const sql::Answer& answer, const Spool& spool) {
  const auto may_hold_one = [&](const std::string& name) {
    bool is_named = false;
    bool null_in_named = false;
    bool null_in_any = false;
    for (size_t slot = 0; slot < answer.columns.size(); ++slot) {
      const bool matches = ascii_lower(answer.columns[slot]) == ascii_lower(name);
      is_named |= matches;
      null_in_named |= matches && spool.has_null(slot);
      null_in_any |= spool.has_null(slot);
    }
    return is_named ? null_in_named : null_in_any;
  };
  for (const tables::Receipt& receipt : answer.reading) {
    for (const tables::Warning& warning : receipt.warnings) {
      if (warning.reads_as_null && may_hold_one(warning.column)) {
        refuse("Refused: nothing was written, as the file would lose {} of column `{}` in {} (line "
               "{}: {}). To keep every cell as written, name the column in the text_columns option",
               counted(warning.count, "cell"), warning.column, receipt.table, warning.line,
               warning.message);
      }
    }
  }
}

// The files on disk that the statement reads.
std::vector<std::string> files_of(const sql::Query& query, const Packing& packing) {
  std::vector<std::string> files;
  const auto add = [&](const std::string& path) {
    files.push_back(packing.archive_holding(path).value_or(path));
  };
  for (const Source& source : query.sources) {
    add(source.path);
    for (const tables::Member& member : source.members) {
      add(member.path);
    }
  }
  return files;
}

// For a format that shows how the result was made.
Json receipt_of(const Host& host, const sql::Query& query, const sql::Answer& answer) {
  Json receipt = sql::answer_json(host, answer);
  receipt.set("statement", query.sql);
  receipt.set("made", fmt::format("Assay {}, {}", assay_version, os::utc_time(os::now_ns())));
  receipt.set("warnings", tables::warning_lines(sql::reading_json(answer)));
  return receipt;
}

} // namespace

std::vector<std::string> unique_names(std::vector<std::string> names) {
  std::set<std::string> given;
  for (const std::string& name : names) {
    given.insert(ascii_lower(name));
  }
  std::map<std::string, int> last_numbers;
  for (std::string& name : names) {
    const std::string stem = name;
    for (int& number = last_numbers[ascii_lower(stem)]; ++number > 1;) {
      if (name = fmt::format("{}_{}", stem, number); given.insert(ascii_lower(name)).second) {
        break;
      }
    }
  }
  return names;
}

Export export_query(Host& host, Control& control, const sql::Query& query,
                    const Destination& destination) {
  const std::string& path = destination.path;
  Export done{{}, path, writer_for(host.catalog(), path).name};
  const std::vector<std::string> sources = files_of(query, host.policy().packing());
  os::check_destination(sources, path, destination.overwrite);
  Spool spool;
  done.answer = sql::run_query(
      host, control, query, [&](const sql::Answer& /*so_far*/, sql::Row row) { spool.add(row); });
  require_no_odd_cell(done.answer, spool);
  if (query.time_limit_ms > 0) {
    control.limit_time(host.policy()["limits.timeout_ms"].integer());
  }

  os::make_folders(parent_path(path));
  os::PendingFile file(path);
  const WritingRequest request{done.format,
                               path,
                               unique_names(done.answer.columns),
                               done.answer.types,
                               spool.finish(),
                               destination.is_exact,
                               receipt_of(host, query, done.answer).dump()};
  done.warnings = host.workers().run(writing_job, request, control, [&](const std::string& bytes) {
    file.write(bytes);
    done.bytes += bytes.size();
  });
  control.check();
  done.has_overwritten = os::check_destination(sources, path, destination.overwrite);
  if (done.has_overwritten) {
    file.take_permissions_of(os::open_regular(path).descriptor);
    file.replace();
  } else if (!file.publish_new()) {
    os::refuse_as_taken(path);
  }
  return done;
}

Json Export::to_json(const Host& host) const {
  Json result = Json::object({{"path", path},
                              {"format", format},
                              {"bytes_written", bytes},
                              {"overwritten", has_overwritten},
                              {"columns", unique_names(answer.columns)},
                              {"warnings", Json::array()}});
  for (const tables::Warning& warning : warnings) {
    result.slot("warnings").push(warning.to_json());
  }
  result.update(sql::answer_json(host, answer));
  return result;
}

} // namespace assay::exporting
