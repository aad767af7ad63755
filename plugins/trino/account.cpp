#include "account.hpp"

#include "common/quoted_sql.hpp"
#include "functions.hpp"
#include "words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace assay::trino {
namespace {

using Items = std::vector<sdk::PlanItem>;

void add_table(Element table, const Client& client, Items& items) {
  const std::string_view catalog = table["catalog"];
  const std::string_view schema = table["schema"];
  const std::string name(std::string_view{table["table"]});
  if (catalog != client.catalog() || schema != client.schema()) {
    items.push_back({.reason = fmt::format("the table {}.{}.{}, which is outside the connection's "
                                           "schema",
                                           catalog, schema, name)});
  } else if (name.find('$') != name.npos) {
    // One such as orders$partitions holds values of the table's columns under other names.
    items.push_back({.reason = "the metadata table " + name});
  } else {
    items.push_back({ASSAY_PLAN_READS, name});
    for (const Element column : Array(table["columns"])) {
      items.push_back({ASSAY_PLAN_READS, name, std::string(std::string_view{column["column"]})});
    }
  }
}

void add_record(Element record, const Client& client, Items& items) {
  for (const Element table : Array(record["referencedTables"])) {
    add_table(table, client, items);
  }
  for (const Element routine : Array(record["routines"])) {
    if (const std::string_view name = routine["routine"]; !is_known_function(name)) {
      items.push_back({.reason = fmt::format("the function {}", name)});
    }
  }
}

// The record lists the views within views too, so this sees every one.
void check_views(Client& client, Items& items) {
  std::set<std::string> names;
  for (const sdk::PlanItem& item : items) {
    if (item.kind == ASSAY_PLAN_READS) {
      names.insert(quoted_text(item.table));
    }
  }
  if (names.empty()) {
    return;
  }
  for (const auto& view : client.look_up(
           fmt::format("SELECT table_name, view_definition FROM information_schema.views "
                       "WHERE table_schema = {} AND table_name IN ({})",
                       quoted_text(client.schema()), fmt::join(names, ", ")))) {
    if (const std::string hidden = Words(view.at(1)).hidden_read(); !hidden.empty()) {
      items.push_back({.reason = fmt::format("the view {} with {}", view.at(0), hidden)});
    }
  }
}

} // namespace

Items account_of(const assay_statement& statement, Client& client) {
  const Words words(sdk::view(statement.sql));
  if (const std::string_view effect = words.effect(); !effect.empty()) {
    return {{.kind = ASSAY_PLAN_WRITES, .reason = std::string(effect)}};
  }
  if (std::string hidden = words.hidden_read(); !hidden.empty()) {
    return {{.reason = std::move(hidden)}};
  }
  Items items;
  client.read_only([&] {
    const auto execute = [&](std::string sql) {
      return client.execute({std::move(sql), statement.time_limit_ms, 1});
    };
    // This shows that the statement is whole, so it cannot close the brackets below.
    execute(fmt::format("EXPLAIN (TYPE VALIDATE)\n{}", words.statement()));
    // An EXPLAIN leaves no analysis in its record. This does, and its plan reads no table.
    std::string id;
    try {
      id = execute(fmt::format("SELECT 1 FROM (\n{}\n) LIMIT 0", words.statement()));
    } catch (const sdk::ServerError& error) {
      if (error.finding().member != "SYNTAX_ERROR") {
        throw;
      }
      items.push_back({.reason = "a function or setting of its own"});
      return;
    }
    client.read_record(id, [&](Element record) { add_record(record, client, items); });
    check_views(client, items);
  });
  return items;
}

} // namespace assay::trino
