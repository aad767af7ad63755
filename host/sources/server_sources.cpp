#include "sources/server_sources.hpp"

#include "servers/server.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

Source source_of(const ServerConnection& connection) {
  return {.name = connection.name,
          .path = connection.name,
          .type = connection.scheme,
          .is_server = true};
}

std::vector<SourceTable> names_of_tables(servers::Server& server, const Source& source) {
  std::vector<SourceTable> found;
  for (const sdk::ServerTable& table : server.tables()) {
    const bool is_view = (table.flags & ASSAY_TABLE_IS_VIEW) != 0;
    found.push_back({{.name = table.name,
                      .kind = is_view ? tables::TableKind::view : tables::TableKind::table,
                      .is_countable = !is_view,
                      .takes_hints = true},
                     {{.path = source.path, .only_table = table.name, .is_server = true}}});
  }
  if (found.size() == 1) {
    found.front().is_only = true;
  }
  return found;
}

void add_columns(servers::Server& server, SourceTable& table) {
  table.outline = server.outline(table.outline);
  table.request.file.columns = table.outline.columns;
}

} // namespace

std::vector<Source> server_sources(const Host& host) {
  std::vector<Source> sources;
  for (const ServerConnection& connection : connections_of(host.policy(), host.catalog())) {
    sources.push_back(source_of(connection));
  }
  return sources;
}

std::optional<Source> server_source(const Host& host, std::string_view typed) {
  const std::string_view name = typed.substr(0, typed.find(':'));
  const auto connection = find_connection(host.policy(), host.catalog(), name);
  if (!connection) {
    return std::nullopt;
  }
  Source source = source_of(*connection);
  source.table = typed.substr(std::min(name.size() + 1, typed.size()));
  return source;
}

void require_no_reading_options(const Source& source, const ReadingOptions& reading) {
  if (const Json given = reading.to_json(); !given.members().empty()) {
    fail("{}: the {} option is not for a server, which has its own types; leave it out",
         source.name, given.members().front().key);
  }
}

std::vector<SourceTable> tables_of_server(Host& host, Control& control, const Source& source,
                                          const TableFilter& wanted) {
  if (!source.table.empty()) {
    return {table_of_server(host, control, source, "")};
  }
  servers::Server server(host, control, source.path);
  std::vector<SourceTable> found = names_of_tables(server, source);
  for (SourceTable& table : found) {
    try {
      if (!wanted || wanted(table)) {
        add_columns(server, table);
      }
    } catch (const Error& error) {
      control.check();
      // This throws if the fault is the server's, and not the table's.
      server.tables();
      table.outline.error = error.what();
    }
  }
  return found;
}

SourceTable table_of_server(Host& host, Control& control, const Source& source,
                            const std::string& name) {
  servers::Server server(host, control, source.path);
  const std::vector<SourceTable> all = names_of_tables(server, source);
  SourceTable table = all[find_table(source, all, source.table.empty() ? name : source.table)];
  table.is_only = true;
  add_columns(server, table);
  return table;
}

} // namespace assay
