#include "mcp/request.hpp"

#include "base/error.hpp"

namespace assay::mcp {

const std::vector<std::string>& legacy_revisions() {
  static const std::vector<std::string> revisions{"2024-11-05", "2025-03-26", "2025-06-18",
                                                  "2025-11-25"};
  return revisions;
}

std::string meta_key(std::string_view name) {
  return std::string("io.modelcontextprotocol/").append(name);
}

RpcError RpcError::busy(std::string_view cause) {
  return {internal, fmt::format("busy: {}; send this request again later", cause),
          Json::object({{"busy", true}})};
}

RpcError RpcError::too_large(uint64_t max_megabytes) {
  return {bad_request,
          fmt::format("the message is over the limit of {} MB (limits.request_mb); put "
                      "the data in a file and pass its path",
                      max_megabytes)};
}

Json RpcError::response(const Json& id) const {
  Json message = Json::object({{"jsonrpc", "2.0"}});
  if (!id.is_null()) {
    message.set("id", id);
  }
  Json& error =
      message.set("error", Json::object({{"code", static_cast<int>(code_)}, {"message", what()}}));
  if (!data_.is_null()) {
    error.set("data", data_);
  }
  return message;
}

Json parse_message(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Error& error) {
    throw RpcError(RpcError::bad_json, error.what());
  }
}

Json readable_id(const Json& message) {
  const Json& id = message["id"];
  const bool is_whole = id.is_number() && id.text().find_first_of(".eE") == std::string::npos;
  return id.is_string() || is_whole ? id : Json();
}

bool is_response(const Json& message) {
  return !message.has("method") && (message.has("result") || message.has("error"));
}

bool is_modern_message(const Json& message) {
  return message["params"]["_meta"].has(meta_key("protocolVersion")) ||
         message["method"] == "server/discover";
}

Request::Request(Json message)
    : id(readable_id(message)), method(message["method"].text()),
      is_modern(is_modern_message(message)) {
  if (!message["jsonrpc"].is_string() || message["jsonrpc"].text() != "2.0" ||
      !message["method"].is_string()) {
    throw RpcError(RpcError::bad_request,
                   R"(a request is an object with "jsonrpc": "2.0" and a string `method`)");
  }
  if (message.has("id") && id.is_null()) {
    throw RpcError(RpcError::bad_request, "`id` must be a string or an integer");
  }
  params = std::move(message.slot("params"));
  if (!params.is_null() && !params.is_object() && !is_notification()) {
    throw RpcError(RpcError::bad_params, "`params` must be an object");
  }
}

void Request::require_modern_meta() const {
  if (!meta("protocolVersion").is_string() || !meta("clientCapabilities").is_object()) {
    throw RpcError(RpcError::bad_params,
                   fmt::format("params._meta needs the string {} and the object {}",
                               meta_key("protocolVersion"), meta_key("clientCapabilities")));
  }
}

void Request::require_served_version() const {
  if (const Json& asked = meta("protocolVersion"); asked.text() != modern_revision) {
    throw RpcError(
        RpcError::unserved_version, "Unsupported protocol version",
        Json::object({{"supported", Json::array({modern_revision})}, {"requested", asked}}));
  }
}

Json notification(std::string_view method, Json params) {
  return Json::object({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}});
}

} // namespace assay::mcp
