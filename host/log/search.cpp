#include "log/search.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

// Whether a call took single members out of this archive, and so did not read the others.
bool lists_members(const Json& read, const std::string& archive) {
  return std::ranges::any_of(read.items(), [&](const Json& item) {
    return !path_below(archive, item["source"].text()).value_or("").empty();
  });
}

// The name by which SQL and the tools know a file.
std::string_view stem_of(std::string_view path) {
  const std::string_view name = file_name(path);
  return name.substr(0, name.find('.', 1));
}

// As that name has `_` for each mark, so that `orders_2026` is orders-2026.csv.
std::string as_source_name(std::string_view text) {
  std::string name = folded(text);
  std::ranges::replace_if(
      name, [](uint8_t byte) { return byte < 128 && std::isalnum(byte) == 0; }, '_');
  return name;
}

// `table` may have its schema in front, and `wanted` its connection or file.
bool names_table(const std::string& wanted, std::string_view source, const std::string& table) {
  const std::string bare = table.substr(table.rfind('.') + 1);
  const std::string holder(file_name(source));
  const std::string stem(stem_of(source));
  return std::ranges::any_of(std::array{std::string(), holder + '.', stem + '.'},
                             [&](const std::string& prefix) {
                               return as_source_name(prefix + table) == as_source_name(wanted) ||
                                      as_source_name(prefix + bare) == as_source_name(wanted);
                             });
}

} // namespace

LogSearch::LogSearch(std::string since, std::string_view who, std::string file,
                     std::string_view real_path)
    : since_(std::move(since)), who_(folded(who)), file_(std::move(file)),
      real_path_(as_utf8(real_path)), ending_(Glob::anywhere(file_)) {}

bool LogSearch::covers(const Json& entry) const {
  const auto is_who = [&](const Json::Member& part) { return folded(part.value.text()) == who_; };
  return entry["ts"].text() >= since_ &&
         (who_.empty() || std::ranges::any_of(entry["who"].members(), is_who));
}

bool LogSearch::has_file(const Json& entry) const {
  if (file_.empty()) {
    return true;
  }
  if (entry.has("read")) {
    return !reads_of(entry).empty();
  }
  const std::string stem = folded(stem_of(real_path_));
  return std::ranges::any_of(entry["args"].members(), [&](const Json::Member& argument) {
    return folded(argument.value.dump()).find(stem) != std::string::npos;
  });
}

bool LogSearch::cannot_tell(const Json& entry) const {
  const bool lacks_who = !who_.empty() && !entry.has("who") && entry["ts"].text() >= since_;
  return (lacks_who || covers(entry)) && (has_file(entry) || !entry.has("read"));
}

Json::Array LogSearch::reads_of(const Json& entry) const {
  Json::Array items;
  std::ranges::copy_if(entry["read"].items(), std::back_inserter(items), [&](const Json& item) {
    return file_.empty() || is_asked_for(item, entry["read"]);
  });
  return items;
}

bool LogSearch::is_asked_for(const Json& item, const Json& read) const {
  const std::string& source = item["source"].text();
  if (path_below(real_path_, source) || as_source_name(stem_of(source)) == as_source_name(file_)) {
    return true;
  }
  // The log may be read from another folder, or another machine.
  for (std::string_view path = source; !path.empty();
       path = path.substr(0, path.find('/') == std::string_view::npos ? 0 : path.rfind('/'))) {
    if (ending_.matches(path)) {
      return true;
    }
  }
  if (path_below(source, real_path_)) {
    return item.has("files") || !lists_members(read, source);
  }
  return std::ranges::any_of(item["tables"].items(), [&](const Json& table) {
    return names_table(file_, source, table.text());
  });
}

} // namespace assay
