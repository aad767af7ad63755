#include "json/tables.hpp"

#include "json/parser.hpp"

#include <array>

namespace assay::json {
namespace {

constexpr size_t longest_path = 3;

class ArrayFinder : public Listener {
public:
  void open(const char* bracket, bool is_object) {
    if (array_ != nullptr) {
      has_object_ |= is_object && depth_ == array_depth_ + 1;
    } else if (!is_object) {
      array_ = bracket;
      array_depth_ = depth_;
      has_object_ = false;
    }
    ++depth_;
  }

  void close(const char* bracket, bool /*is_object*/) {
    if (--depth_ == array_depth_ && array_ != nullptr) {
      if (has_object_ && depth_ <= longest_path && levels[depth_ - 1].size() <= most_tables) {
        levels[depth_ - 1].push_back({path(), {array_, bracket + 1}});
      }
      array_ = nullptr;
    }
  }

  void key(Quoted key) {
    if (array_ == nullptr && depth_ <= longest_path) {
      keys_[depth_ - 1] = key;
    }
  }

  std::array<std::vector<Table>, longest_path> levels;

private:
  std::string path() const {
    std::string joined;
    std::string scratch;
    for (size_t level = 0; level < depth_; ++level) {
      joined.append(level == 0 ? "" : ".").append(keys_[level].decoded(scratch));
    }
    return joined;
  }

  size_t depth_ = 0;
  const char* array_ = nullptr; // the outermost one that is open
  size_t array_depth_ = 0;
  bool has_object_ = false;
  std::array<Quoted, longest_path> keys_{};
};

} // namespace

Tables find_tables(const sdk::Call& call) {
  const std::string_view text(text_begin(call), text_end(call));
  if (const char* first = text.begin(); next_token(first, text.end()) == '[') {
    return {.found = {{"", text}}, .fault = {}};
  }
  ArrayFinder finder;
  if (const Fault fault{parse_document(call, finder), text}; fault.stop.failed()) {
    // Many exporters give JSON Lines the extension of JSON.
    return looks_like_lines(fault) ? Tables{{{"", text, true}}, {}} : Tables{{}, fault};
  }
  // A level with very many arrays is data keyed by id, and must not hide the tables above it.
  Tables tables;
  for (std::vector<Table>& level : finder.levels) {
    if (tables.found.size() + level.size() > most_tables) {
      tables.too_many = true;
      break;
    }
    std::ranges::move(level, std::back_inserter(tables.found));
  }
  return tables;
}

} // namespace assay::json
