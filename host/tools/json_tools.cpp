// The tools that take JSON and its schema inline, and need no root.
#include "tools/json_tools.hpp"

#include "base/text.hpp"
#include "os/system.hpp"
#include "schema/advice.hpp"
#include "schema/inline_jobs.hpp"
#include "tools/audit.hpp"
#include "tools/page.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

constexpr size_t values_of_long_enum = 20;

std::string now() { return os::utc_time(os::now_ns(), true); }

Json failed(Json error) {
  return Json::object({{"ok", false},
                       {"error", std::move(error)},
                       {"meta", Json::object({{"retrieved_at", now()}})}});
}

Json wrap_result(const Tool& /*tool*/, Json result) {
  if (result.has("error")) {
    return failed(result["error"]);
  }
  Json meta = Json::object({{"source", "json-validate"},
                            {"retrieved_at", now()},
                            {"pagination", Json::object({{"next_cursor", nullptr}})},
                            {"warnings", result["warnings"].items()}});
  result.erase("warnings");
  Json wrapped = Json::object({{"ok", true}});
  wrapped.set("data", std::move(result));
  wrapped.set("meta", std::move(meta));
  return wrapped;
}

Reply wrap_error(const Tool& /*tool*/, const Error& error) {
  const bool is_internal = dynamic_cast<const WorkerFailure*>(&error) != nullptr ||
                           error.kind() == Error::Kind::timeout ||
                           error.kind() == Error::Kind::cancelled;
  Json details = Json::object();
  if (const auto* bad = dynamic_cast<const BadArgument*>(&error)) {
    details.set("received", bad->received_type());
  }
  return {failed(Json::object({{"code", is_internal ? "INTERNAL_ERROR" : "INVALID_INPUT"},
                               {"message", error.what()},
                               {"details", std::move(details)}}))
              .dump()};
}

const Envelope json_envelope{wrap_result, wrap_error};

Json run_job(const Call& call, const schema::InlineJob& job, const Json& instance) {
  return call.host.workers().run(
      job, {call["schema"].dump_bytes(), instance, call["formats"].is_true()}, call.control);
}

// Cuts the list `key`, which had `total` entries, to the byte budget, and says so.
void fit_list(const Call& call, Json& data, std::string_view key, uint64_t total) {
  Json::Array& list = data.slot(key).items();
  shorten_to_fit(call.host, data, list);
  if (const size_t shown = list.size(); shown < total) {
    data.set("truncated", true);
    data.slot("warnings")
        .push(fmt::format("only the first {} of {} {} fit the result (limits.result_bytes)",
                          with_commas(shown), with_commas(total), key));
  }
}

void shorten_enums(Json& error) {
  Json* values = error.slot("params").find("allowedValues");
  if (values != nullptr && values->items().size() > values_of_long_enum) {
    values->items().resize(values_of_long_enum);
    error.slot("params").set("truncated", true);
  }
  if (Json* closest = error.find("closest")) {
    shorten_enums(*closest);
  }
}

Json validate_json(const Call& call) {
  Json data = run_job(call, schema::validate_job, call["instance"]);
  if (data["error_count"].count() == 0) {
    return data;
  }
  if (bytes_left(call.host, data) == 0) {
    for (Json& error : data.slot("errors").items()) {
      shorten_enums(error);
    }
  }
  fit_list(call, data, "errors", data["error_count"].count());
  return data;
}

Json explain_validation(const Call& call) {
  const Json::Array& errors = call["errors"].items();
  for (const Json& error : errors) {
    if (!error.is_object()) {
      throw BadArgument("each of `errors` must be an object, as validate_json returns them",
                        error.type_name());
    }
  }
  Json data;
  data.set("explanations", schema::explain_errors(errors));
  fit_list(call, data, "explanations", errors.size());
  return data;
}

Json repair_json(const Call& call) {
  Json data = run_job(call, schema::repair_job, call["instance_or_text"]);
  if (const size_t total = data["changes"].items().size(); total > 0) {
    fit_list(call, data, "changes", total);
  }
  return data;
}

Argument document(std::string name, Field::Type type, std::string description) {
  return {.field = {std::move(name), type, std::move(description), true}, .is_document = true};
}

std::vector<Argument> with_schema(Argument instance) {
  return {document("schema", Field::Type::schema, "Draft 4 to 2020-12 by $schema, else draft-07"),
          std::move(instance), formats_argument()};
}

} // namespace

Argument formats_argument() {
  return {{.name = "formats",
           .type = Field::Type::boolean,
           .description = "Assert `format`",
           .fallback = true}};
}

void add_json_tools(std::vector<Tool>& tools) {
  tools.push_back(
      {.name = "validate_json",
       .description = "Validates a JSON value that you hold against a JSON Schema, and lists every "
                      "error. For a file use inspect_file with schema_path.",
       .arguments = with_schema(document("instance", Field::Type::any, "The value itself")),
       .run = validate_json,
       .envelope = &json_envelope});
  tools.push_back(
      {.name = "explain_validation",
       .description = "Rewords the errors of validate_json, with a suggestion for each.",
       .arguments = {document("errors", Field::Type::array, "From validate_json")},
       .run = explain_validation,
       .envelope = &json_envelope});
  tools.push_back({.name = "repair_json",
                   .description =
                       "Mends JSON text that you hold, then what a JSON Schema rejects, and lists "
                       "every change. Invents no scalar. For a file use preview_repair.",
                   .arguments = with_schema(document("instance_or_text", Field::Type::any,
                                                     "A value; a string is read as JSON text")),
                   .run = repair_json,
                   .envelope = &json_envelope});
}

} // namespace assay
