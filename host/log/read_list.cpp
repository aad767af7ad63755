#include "log/read_list.hpp"

#include <algorithm>

namespace assay {
namespace {

constexpr size_t most_sources = 5000;

struct Note {
  std::string_view source;
  std::string_view table;

  auto operator<=>(const Note&) const = default;
};

std::vector<Note> sorted_notes(std::string_view text) {
  const auto next_name = [&] {
    const std::string_view name = text.substr(0, text.find('\0'));
    text.remove_prefix(std::min(name.size() + 1, text.size()));
    return name;
  };
  std::vector<Note> notes;
  while (!text.empty()) {
    notes.push_back({next_name(), next_name()});
  }
  std::ranges::sort(notes);
  notes.erase(std::unique(notes.begin(), notes.end()), notes.end());
  return notes;
}

// The first `depth` names of a path.
std::string_view top_of(std::string_view path, size_t depth) {
  size_t end = 0;
  for (size_t names = 0; names < depth && end != std::string_view::npos; ++names) {
    end = path.find('/', end + 1);
  }
  return path.substr(0, end);
}

size_t count_at(const std::vector<Note>& notes, size_t depth) {
  size_t count = 0;
  std::string_view last;
  for (const Note& note : notes) {
    const std::string_view top = top_of(note.source, depth);
    count += top != last ? 1 : 0;
    last = top;
  }
  return count;
}

size_t depth_that_fits(const std::vector<Note>& notes) {
  if (count_at(notes, SIZE_MAX) <= most_sources) {
    return SIZE_MAX;
  }
  size_t depth = 1;
  while (count_at(notes, depth + 1) <= most_sources) {
    ++depth;
  }
  return depth;
}

} // namespace

Json read_list(std::string_view notes) {
  const std::vector<Note> sorted = sorted_notes(notes);
  const size_t depth = depth_that_fits(sorted);
  Json list = Json::array();
  std::string_view last_source;
  for (const auto& [source, table] : sorted) {
    const std::string_view top = top_of(source, depth);
    if (list.items().empty() || list.items().back()["source"].text() != top) {
      list.push(Json::object({{"source", top}}));
    }
    Json& item = list.items().back();
    if (top != source) {
      item.set("files", item["files"].count() + (source != last_source ? 1 : 0));
    } else if (!table.empty()) {
      item.slot("tables").push(table);
    }
    last_source = source;
  }
  return list;
}

} // namespace assay
