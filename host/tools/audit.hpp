// What the tools that audit and repair files share.
#pragma once

#include "tools/tool.hpp"

namespace assay {

// {operation, engine_version, result}
extern const Envelope audit_envelope;

Argument path_argument(std::string name, std::string description, Access access);
// max_files, max_depth and max_total_bytes.
std::vector<Field> scan_limits();
// The kinds of edit, beyond syntax, that a repair may write.
Field accept_field();
// 64 hex digits in lower case. Throws Error for anything else.
std::string checked_sha256(const Json& given);

// Drops the last of `list`, which is part of `result`, until that fits a client. Returns how many.
size_t shorten_to_fit(const Host& host, const Json& result, Json::Array& list);

} // namespace assay
