// The tools that run a caller's script on a file.
#include "filters/holder_jobs.hpp"
#include "filters/registry.hpp"
#include "filters/running.hpp"
#include "tools/audit.hpp"
#include "tools/page.hpp"

namespace assay {
namespace {

using filters::Filter;
using filters::Registry;

constexpr size_t most_fields_shown = 20;

const Envelope filter_envelope{
    [](const Tool&, Json result) { return result; },
    [](const Tool& tool, const Error& error) {
      return Reply{fmt::format("Error executing tool {}: {}", tool.name, error.what()), true};
    }};

Json register_filter(const Call& call) {
  const Filter filter = call.host.state<Registry>().add(call["code"].text(), call.control);
  return Json::object(
      {{"filter_id", filter.id},
       {"expires_at", filter.expires_at},
       {"ttl_seconds", call.host.policy()["filters.ttl_seconds"]},
       {"policy_version",
        filters::filter_language(call.host.catalog())->details["policy_version"].text()}});
}

filters::Request request_for(const Call& call, const Filter& filter, std::string_view path) {
  return {filter.script, call[path].text(), call["file_type"].text(), call.arguments};
}

Json result_of(const Call& call, const Filter& filter, const std::vector<std::string>& paths,
               Json facts) {
  Json result = Json::object({{"filter_id", filter.id}, {"expires_at", filter.expires_at}});
  for (const std::string& path : paths) {
    result.set(path, call[path]);
  }
  if (Json::Array& fields = facts.slot("masked_fields").items();
      fields.size() > most_fields_shown) {
    fields.resize(most_fields_shown);
    facts.set("masked_fields_truncated", true);
  }
  result.update(std::move(facts));
  return result;
}

Json run_filter(const Call& call) {
  const Filter filter = call.host.state<Registry>().find(call["filter_id"].text());
  const filters::Outcome outcome =
      filters::run_script(call.host, call.control, request_for(call, filter, "file_path"));
  Json result = result_of(call, filter, {"file_path"}, outcome.facts);
  result.set("result_bytes", outcome.text.size());
  result.set("truncated", false);
  result.set("result_text", "");
  const std::string_view shown = cut_to_json_size(outcome.text, bytes_left(call.host, result));
  result.set("truncated", shown.size() < outcome.text.size());
  result.set("result_text", shown);
  return result;
}

Json convert_file(const Call& call) {
  const Filter filter = call.host.state<Registry>().find(call["filter_id"].text());
  return result_of(
      call, filter, {"source_file_path", "destination_file_path"},
      filters::convert(call.host, call.control, request_for(call, filter, "source_file_path"),
                       call["destination_file_path"].text(), call["overwrite"].is_true()));
}

// Takes {member: type}, of the members that a caller is likely to need.
Json output_schema(const Json& types) {
  Json schema = Json::object({{"type", "object"}});
  for (const auto& [name, type] : types.members()) {
    schema.slot("properties").set(name, Json::object({{"type", type}}));
  }
  return schema;
}

bool has_language(const Host& host) { return filters::filter_language(host.catalog()) != nullptr; }

} // namespace

void add_filter_tools(std::vector<Tool>& tools) {
  const Argument id{{.name = "filter_id", .required = true}};
  const Argument type{
      {.name = "file_type", .description = "json, jsonl, yaml, toml, csv, xml or txt (lines)"}};
  tools.push_back(
      {.name = "register_filter",
       .description =
           "Registers Python for run_filter or convert_file: one `def filter_item(data):` that "
           "returns a str. Preloaded: json yaml re math statistics datetime decimal collections "
           "itertools and more. No I/O, classes or from-imports.",
       .arguments =
           {{.field = {.name = "code", .required = true, .maximum = filters::longest_script}}},
       .run = register_filter,
       .needs = Access::filters,
       .envelope = &filter_envelope,
       .output_schema = output_schema(Json::object({{"filter_id", "string"},
                                                    {"expires_at", "string"},
                                                    {"ttl_seconds", "integer"},
                                                    {"policy_version", "string"}})),
       .is_available = has_language});
  tools.push_back({.name = "run_filter",
                   .description = "Runs a registered filter on a parsed file and returns its text. "
                                  "For nested documents and logs; for tables use run_query.",
                   .arguments = with_reading_options(
                       {id, path_argument("file_path", "", Access::filters), type}),
                   .run = run_filter,
                   .needs = Access::filters,
                   .envelope = &filter_envelope,
                   .output_schema = output_schema(
                       Json::object({{"result_text", "string"}, {"truncated", "boolean"}})),
                   .is_available = has_language});
  tools.push_back(
      {.name = "convert_file",
       .description =
           "As run_filter, but writes the whole text to another file. For tables use export_query.",
       .arguments = with_reading_options(
           {id,
            path_argument("source_file_path", "", Access::filters),
            path_argument("destination_file_path", "", Access::output),
            type,
            {{.name = "overwrite", .type = Field::Type::boolean, .fallback = false}}}),
       .run = convert_file,
       .needs = Access::output,
       .envelope = &filter_envelope,
       .writes = true,
       .output_schema =
           output_schema(Json::object({{"bytes_written", "integer"}, {"overwritten", "boolean"}})),
       .is_available = has_language});
}

} // namespace assay
