// Fitting a result to a client's byte budget.
#pragma once

#include "tools/tool.hpp"

#include <functional>

namespace assay {

// The bytes that may still be added to `result`, with room left for its envelope. Without a client
// there is no end to them.
size_t bytes_left(const Host& host, const Json& result);

// The longest start of `text` that takes at most `size` bytes as a JSON string.
std::string_view cut_to_json_size(std::string_view text, size_t size);

Argument cursor_argument();

// A list too long for one result. `digest` must change whenever the list does.
struct Listing {
  std::string key;
  size_t size;
  std::string digest;
  std::function<Json(size_t index)> item;
};

// Adds the items from the call's `cursor` on, as many as fit, with `page`, and `cursor` if any are
// left. Refuses a cursor made for another digest.
void add_page(const Call& call, const Listing& listing, Json& result);

} // namespace assay
