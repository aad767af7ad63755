#include "mcp/http/headers.hpp"

#include "base/text.hpp"

#include <openssl/evp.h>

namespace assay::mcp {
namespace {

constexpr std::string_view version_header = "MCP-Protocol-Version";

std::string media_type(std::string_view value) {
  return ascii_lower(trim(value.substr(0, value.find(';'))));
}

// How a header spells text that it cannot hold as it is.
std::string wrapped_in_base64(const std::string& text) {
  std::string digits((text.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(digits.data()),
                  reinterpret_cast<const unsigned char*>(text.data()),
                  static_cast<int>(text.size()));
  return fmt::format("=?base64?{}?=", digits);
}

void require_header(const Wire& post, std::string_view name, const std::string& in_body,
                    bool may_be_wrapped = false) {
  const auto value = post.header(name);
  if (value != in_body && !(may_be_wrapped && value == wrapped_in_base64(in_body))) {
    throw RpcError(
        RpcError::header_mismatch,
        fmt::format("the header {} {}", name, value ? "differs from the body" : "is missing"));
  }
}

} // namespace

Accepted accepted_forms(const Wire& post) {
  if (media_type(post.header("Content-Type").value_or("")) != "application/json") {
    throw Refusal(415, "send the header Content-Type: application/json");
  }
  Accepted accepted;
  for (const std::string& range : split(post.header("Accept").value_or("*/*"), ',')) {
    const std::string type = media_type(range);
    accepted.json |= contains({"application/json", "application/*", "*/*"}, type);
    accepted.events |= contains({"text/event-stream", "text/*", "*/*"}, type);
  }
  if (!accepted.json && !accepted.events) {
    throw Refusal(406, "send the header Accept: application/json, text/event-stream");
  }
  return accepted;
}

bool is_modern(const Wire& post, const Json& message) {
  return post.header(version_header) == modern_revision || is_modern_message(message);
}

void check_modern_headers(const Wire& post, const Json& message) {
  if (is_response(message) || (message.is_object() && !message.has("id"))) {
    return;
  }
  try {
    // The arguments may be large, and play no part here.
    const Json& params = message["params"];
    const Request request(Json::object({{"jsonrpc", message["jsonrpc"]},
                                        {"id", message["id"]},
                                        {"method", message["method"]},
                                        {"params", Json::object({{"_meta", params["_meta"]}})}}));
    request.require_modern_meta();
    require_header(post, version_header, request.meta("protocolVersion").text());
    request.require_served_version();
    require_header(post, "Mcp-Method", request.method);
    if (request.method == "tools/call" || request.method == "prompts/get") {
      require_header(post, "Mcp-Name", params["name"].text(), true);
    }
  } catch (const RpcError& error) {
    throw Refusal(400, error, readable_id(message));
  }
}

std::string legacy_revision(const Wire& post, const Json& message, std::string otherwise) {
  std::string revision = post.header(version_header).value_or(std::move(otherwise));
  if (!contains(legacy_revisions(), revision)) {
    throw Refusal(400,
                  RpcError(RpcError::bad_request,
                           fmt::format("{} must be one of {}, {}", version_header,
                                       join(legacy_revisions(), ", "), modern_revision)),
                  readable_id(message));
  }
  return revision;
}

} // namespace assay::mcp
