#pragma once

#include "base/json.hpp"

namespace assay {
class Host;
} // namespace assay

namespace assay::mcp {

// The results of prompts/list and prompts/get. A prompt is offered if its first tool is.
Json list_prompts(const Host& host);
Json get_prompt(const Host& host, const Json& params);

} // namespace assay::mcp
