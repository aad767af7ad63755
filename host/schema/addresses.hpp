// The formats that name a host, a mailbox or a resource.
#pragma once

#include <string_view>

namespace assay::schema {

// Whether characters beyond ASCII may appear.
enum class Script : bool { ascii, international };

bool is_ipv4(std::string_view text);
bool is_ipv6(std::string_view text);
bool is_hostname(std::string_view text);
bool is_idn_hostname(std::string_view text);
bool is_email(std::string_view text, Script script);
bool is_uri_reference(std::string_view text, Script script);
bool is_uri(std::string_view text, Script script);
bool is_url(std::string_view text);

} // namespace assay::schema
