#include "contracts/translation.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "schema/effect.hpp"
#include "schema/stream.hpp"
#include "workers/documents.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

// In the order in which a reader meets them.
void list_parts(const Json& value, std::vector<const Json*>& parts) {
  parts.push_back(&value);
  for (const Json& item : value.items()) {
    list_parts(item, parts);
  }
  for (const Json::Member& member : value.members()) {
    list_parts(member.value, parts);
  }
}

} // namespace

Translation::Translation(const JobContext& job, std::string file)
    : context(job), path(std::move(file)), document(schema::schema_document(context, path)) {}

uint64_t Translation::line_of(const Json& part) {
  if (lines_.empty()) {
    std::vector<const Json*> parts;
    list_parts(document, parts);
    const Input input = context.open(path);
    const Json no_options;
    schema::Reading reading(context, schema::document_format(context, input), input, no_options);
    std::vector<std::pair<uint64_t, const Json*>> offsets;
    reading.call().finish(reading.read(nullptr, [&](std::span<const assay_event> events) {
      for (const assay_event& event : events) {
        if (event.kind != ASSAY_EVENT_ARRAY_END && event.kind != ASSAY_EVENT_OBJECT_END &&
            offsets.size() < parts.size()) {
          offsets.emplace_back(event.key_begin, parts[offsets.size()]);
        }
      }
    }));
    std::ranges::sort(offsets);
    LineCounter counter(input);
    for (const auto& [offset, value] : offsets) {
      counter.advance_to(offset);
      lines_[value] = counter.line();
    }
  }
  const auto found = lines_.find(&part);
  return found == lines_.end() ? 0 : found->second;
}

void Translation::run(const std::function<void()>& body) {
  try {
    at(document, body);
  } catch (const LocatedError& error) {
    uint64_t line = 0;
    for (const Json* part : error.parts) {
      line = line == 0 ? line_of(*part) : line;
    }
    fail("{}:{}: {}", path, line, error.what());
  }
}

void Translation::not_applied(TableContract& table, const Json& part, std::string_view what,
                              std::string_view why) {
  table.remarks.push_back(
      {.severity = Severity::unchecked,
       .code = "contract.unsupported",
       .message =
           fmt::format("{} ({}:{}) was not applied: {}", what, file_name(path), line_of(part), why),
       .help = "state it in a form that Assay applies, or take it out of the contract"});
}

void Translation::no_effect(TableContract& table, const Json& part, std::string_view message) {
  table.remarks.push_back(
      {.severity = Severity::warning,
       .code = "schema.no-effect",
       .message = fmt::format("{}:{}: {}", file_name(path), line_of(part), message)});
}

void Translation::warn_of_misspellings(TableContract& table, const Json& part,
                                       std::string_view known_keys) {
  for (const std::string& warning :
       schema::misspelled_keys(part, split(known_keys, ' '), "the key ")) {
    no_effect(table, part, warning);
  }
}

std::optional<TableContracts> read_table_contracts(const JobContext& context,
                                                   const std::string& path, schema::Author author) {
  Translation source(context, path);
  const Json& document = source.document;
  if (document["$schema"].text().find("json-schema.org") != std::string::npos) {
    return std::nullopt;
  }
  std::optional<TableContracts> contracts;
  source.run([&] {
    if (is_odcs(document)) {
      contracts = from_odcs(source);
    } else if (is_dbt(document)) {
      contracts = from_dbt(source);
    } else if (is_data_package(document)) {
      contracts = from_data_package(source, author);
    } else if (TableSchema::describes(document)) {
      contracts = TableContracts{"Table Schema"};
      TableContract& table = contracts->tables.emplace_back();
      table.names = {before_first_dot(path)};
      if (document["name"].is_string()) {
        table.names.insert(table.names.begin(), document["name"].text());
      }
      table.schema = TableSchema(document, context.mask());
    }
  });
  return contracts;
}

} // namespace assay::contracts
