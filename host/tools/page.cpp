#include "tools/page.hpp"

#include "base/text.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

// Enough for any envelope, and for the fields that flag a cut.
constexpr size_t reserved_bytes = 500;

std::string cursor_at(size_t position, const Listing& listing) {
  return fmt::format("{}.{}", position, listing.digest);
}

size_t position_of(const Json& cursor, const Listing& listing) {
  const size_t position = std::strtoull(cursor.text().c_str(), nullptr, 10);
  if (!cursor.text().empty() &&
      (position >= listing.size || cursor.text() != cursor_at(position, listing))) {
    refuse("the cursor is stale, as the files or the arguments have changed since it was made; "
           "call again without it");
  }
  return position;
}

} // namespace

size_t bytes_left(const Host& host, const Json& result) {
  if (!host.serves_client()) {
    return SIZE_MAX;
  }
  const size_t budget = host.policy()["limits.result_bytes"].count();
  return budget - std::min(budget, result.dump().size() + reserved_bytes);
}

std::string_view cut_to_json_size(std::string_view text, size_t size) {
  text = cut_to_bytes(text, size);
  while (!text.empty()) {
    const size_t written = Json(text).dump().size();
    if (written <= size) {
      break;
    }
    text = cut_to_bytes(text, text.size() * size / written);
  }
  return text;
}

Argument cursor_argument() {
  return {{.name = "cursor", .description = "From the last result, for the next page"}};
}

void add_page(const Call& call, const Listing& listing, Json& result) {
  const size_t first = position_of(call["cursor"], listing);
  size_t room = bytes_left(call.host, result);
  Json items = Json::array();
  size_t next = first;
  for (; next < listing.size; ++next) {
    Json item = listing.item(next);
    const size_t size = item.dump().size() + 1;
    if (size > room && next > first) {
      break;
    }
    room -= std::min(room, size);
    items.push(std::move(item));
  }
  result.set("page",
             Json::object({{"first", first}, {"count", next - first}, {"total", listing.size}}));
  if (next < listing.size) {
    result.set("cursor", cursor_at(next, listing));
  }
  result.set(listing.key, std::move(items));
}

} // namespace assay
