#include "sources/source_tables.hpp"

#include "base/text.hpp"
#include "sources/server_sources.hpp"
#include "workers/host.hpp"
#include "workers/opening.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

constexpr size_t names_listed = 40;

tables::TableFile file_of(const Source& source, const TableOptions* own) {
  tables::TableFile file{source.path, source.reading, source.members, source.table == every_table};
  file.only_table = source.members.empty() || file.all_tables ? "" : source.table;
  file.left_out = source.left_out;
  file.reading.with_views = !source.is_stack() || !file.only_table.empty();
  if (own != nullptr) {
    file.reading.update(own->reading);
  }
  return file;
}

const TableOptions* options_of(const Source& source, const std::string& table) {
  const auto found = std::ranges::find_if(source.table_options, [&](const TableOptions& options) {
    return folded(options.table) == folded(table);
  });
  return found != source.table_options.end() ? &*found : nullptr;
}

std::vector<SourceTable> outlined(Host& host, Control& control, const tables::TableFile& file) {
  std::vector<SourceTable> found;
  for (tables::TableOutline& outline : host.state<tables::TableCache>().outline(file, control)) {
    tables::TableRequest request{
        .file = file, .table = static_cast<uint32_t>(found.size()), .version = outline.version};
    found.push_back({std::move(outline), std::move(request)});
  }
  return found;
}

// A part leaves its name to a whole table that has it too, unless that one cannot be read.
void settle_parts(const Source& source, std::vector<SourceTable>& found) {
  std::set<std::string> taken;
  std::set<std::string> of_parts;
  for (SourceTable& table : found) {
    table.is_part = !source.is_database && table.outline.kind == tables::TableKind::view;
    if (table.is_part || table.outline.error.empty()) {
      (table.is_part ? of_parts : taken).insert(folded(table.outline.name));
    }
  }
  const bool has_one = std::ranges::count(found, false, &SourceTable::is_part) == 1;
  if (has_one && !taken.empty()) {
    taken.insert(folded(source.name));
  }
  found.front().is_only = has_one && (!taken.empty() || !of_parts.contains(folded(source.name)));
  std::erase_if(found, [&](const SourceTable& table) {
    const std::string name = folded(table.outline.name);
    return table.is_part ? taken.contains(name) : !taken.contains(name) && of_parts.contains(name);
  });
}

} // namespace

Source for_table(Source source, const std::string& table) {
  if (source.is_server) {
    source.table = source.table.empty() ? table : source.table;
    return source;
  }
  const bool is_sheet_of_each = !source.members.empty() && !table.empty() && table != source.name;
  if (is_sheet_of_each || (table == every_table && !source.is_database)) {
    source.table = table;
  }
  return source;
}

std::vector<SourceTable> tables_of(Host& host, Control& control, const Source& source,
                                   const TableFilter& wanted) {
  if (source.is_server) {
    return tables_of_server(host, control, source, wanted);
  }
  // A file's only table may be unreadable without its options.
  const TableOptions* first = source.table_options.empty() ? nullptr : source.table_options.data();
  std::vector<SourceTable> found = outlined(host, control, file_of(source, first));
  for (size_t index = 0; index < found.size(); ++index) {
    if (const TableOptions* own = options_of(source, found[index].outline.name); own != first) {
      found[index] = outlined(host, control, file_of(source, own)).at(index);
    }
  }
  if (!found.empty()) {
    settle_parts(source, found);
  }
  if (!source.is_stack() && !source.table.empty()) {
    found = {found[find_table(source, found, source.table)]};
    found.front().is_only = true;
  }
  // A table that is named after its file takes the file's new name.
  if (source.is_stack() || (source.is_renamed && !source.is_database && found.size() == 1 &&
                            found.front().outline.name == stem_of(host.catalog(), source.path))) {
    found.at(0).outline.name = source.name;
  }
  return found;
}

size_t find_table(const Source& source, const std::vector<SourceTable>& tables,
                  const std::string& name) {
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const SourceTable& table : tables) {
    names.push_back(table.outline.name);
  }
  auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    found = std::ranges::find(names, folded(trim(name)), folded);
  }
  if (found != names.end()) {
    return found - names.begin();
  }
  if (!tables.empty() && tables.front().is_only &&
      (name.empty() || name == source.name || (source.is_stack() && name == source.table))) {
    return 0;
  }
  const std::string hint = did_you_mean(name, names);
  names.resize(std::min(names.size(), names_listed));
  const std::string choices = names.empty() ? "none" : join(names, ", ");
  if (name.empty()) {
    fail("name a table of {}; it has: {}", source.name, choices);
  }
  fail("no such table: {}; the tables of {} are: {}{}", cut_to_bytes(name, 200), source.name,
       choices, hint);
}

} // namespace assay
