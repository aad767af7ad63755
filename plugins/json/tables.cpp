#include "json/tables.hpp"

#include "json/parser.hpp"

#include <assay/values/ascii.hpp>

#include <algorithm>
#include <array>

namespace assay::json {
namespace {

using Shape = JsonTable::Shape;
constexpr size_t longest_path = 3;
constexpr size_t most_other_keys = 12;

bool is_one_of(std::string_view key, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names,
                             [&](auto name) { return values::equal_ignoring_case(key, name); });
}

bool names_columns(Quoted key) {
  return is_one_of(key.inside(), {"columns", "column_names", "fields", "header", "headers"});
}

// Whether an object's members are records under their ids: objects that share keys.
class KeyedSigns {
public:
  void add_member(std::string_view id) {
    has_digit_ |= members_++ == 0 && std::ranges::any_of(id, values::is_digit);
    is_alike_ = false;
  }
  void add_record() { ++records_; }
  void add_null() { ++nulls_; }
  void add_field(std::string_view key) {
    constexpr size_t most_kept = 32;
    if (records_ == 1 && fields_.size() < most_kept) {
      fields_.push_back(key);
    }
    if (!is_alike_ && std::ranges::find(fields_, key) != fields_.end()) {
      is_alike_ = true;
      ++alike_;
    }
  }

  // In {"qty": {"0": 3, "1": 4}}, as pandas writes by default, the members are columns.
  bool is_table() const {
    return records_ + nulls_ == members_ && alike_ * 2 > records_ && (alike_ > 1 || has_digit_) &&
           fields_.front() != "0";
  }
  // Else its keys may be names that lead to tables of their own.
  bool has_sure_ids() const {
    constexpr size_t most_names = 8;
    return has_digit_ || members_ > most_names;
  }

private:
  size_t members_ = 0;
  size_t records_ = 0;
  size_t nulls_ = 0;
  size_t alike_ = 0;
  bool is_alike_ = false;
  bool has_digit_ = false;
  std::vector<std::string_view> fields_; // of the first record
};

class TableFinder : public Listener {
public:
  explicit TableFinder(const char* end) : end_(end) {}

  void open(const char* bracket, bool is_object) {
    if (array_.begin != nullptr) {
      note_item(is_object ? array_.objects : array_.arrays);
    } else if (!is_object) {
      array_ = {bracket, depth_};
      array_.may_name_columns = depth_ <= longest_path && names_columns(objects_[depth_ - 1].key);
    } else {
      if (Object* outer = object_at(depth_)) {
        outer->signs.add_record();
      }
      if (Object* object = object_at(depth_ + 1)) {
        *object = {bracket};
      }
    }
    ++depth_;
  }

  void close(const char* bracket, bool /*is_object*/) {
    --depth_;
    if (array_.begin == nullptr && depth_ <= longest_path) {
      end_object(objects_[depth_], bracket + 1);
    } else if (array_.begin != nullptr && depth_ == array_.depth) {
      if (depth_ <= longest_path) {
        end_array(objects_[depth_ - 1], bracket + 1);
      }
      array_.begin = nullptr;
    }
  }

  void key(Quoted key) {
    if (array_.begin != nullptr) {
      is_at_name_ = array_.may_name_columns && depth_ == array_.depth + 2 && key.inside() == "name";
      return;
    }
    if (Object* object = object_at(depth_)) {
      object->end_member();
      object->key = key;
      object->has_member = true;
      if (is_one_of(key.inside(), {"error", "errors", "exception"}) && has_content(key)) {
        object->error_key = key;
      }
      object->signs.add_member(key.inside());
    }
    if (Object* outer = object_at(depth_ - 1)) {
      outer->signs.add_field(key.inside());
    }
  }

  void string(Quoted value) {
    if (array_.begin != nullptr) {
      add_name(value.decoded(scratch_));
      note_item(array_.strings);
    }
  }

  void word(uint32_t kind, const char* begin, const char* end) {
    if (array_.begin != nullptr) {
      add_name({begin, end});
    } else if (Object* object = object_at(depth_); object != nullptr && kind == ASSAY_EVENT_NULL) {
      object->signs.add_null();
    }
  }

  // By the length of their paths.
  std::array<std::vector<JsonTable>, longest_path + 1> arrays;
  std::array<std::vector<JsonTable>, longest_path + 1> keyed;
  std::vector<std::string> other_keys;
  std::string error_key;

private:
  // One that is open, and in no array.
  struct Object {
    const char* begin = nullptr;
    Quoted key{};
    KeyedSigns signs{};
    std::vector<std::string> column_names{};
    const char* column_list = nullptr;
    std::optional<JsonTable> rows{};
    bool has_row_labels = false;
    bool has_member = false; // that leads to no table so far
    bool holds_table = false;
    std::vector<Quoted> other_keys{};
    std::optional<Quoted> error_key{};

    void end_member() {
      if (has_member && other_keys.size() < most_other_keys) {
        other_keys.push_back(key);
      }
    }
  };
  // The outermost one that is open.
  struct Array {
    const char* begin = nullptr;
    size_t depth = 0;
    size_t objects = 0;
    size_t arrays = 0;
    size_t strings = 0;
    bool may_name_columns = false;
    std::vector<std::string> names{};
  };

  // The object that this many brackets lead into, unless it is too deep to matter.
  Object* object_at(size_t depth) {
    return depth - 1 < objects_.size() ? &objects_[depth - 1] : nullptr;
  }

  // Whether the value after a key is more than null, false, 0 or something empty.
  bool has_content(Quoted key) const {
    const char* colon = skip_space(key.inside().end() + 1, end_);
    const char* value = colon < end_ ? skip_space(colon + 1, end_) : end_;
    if (end_ - value < 2) {
      return false;
    }
    const char* inner = skip_space(value + 1, end_);
    const bool is_container = *value == '[' || *value == '{';
    return is_container    ? inner < end_ && *inner != ']' && *inner != '}'
           : *value == '"' ? value[1] != '"'
                           : *value != 'n' && *value != 'f' && *value != '0';
  }

  void note_other_keys(Object& object) {
    object.end_member();
    const auto path_of = [&](Quoted key) {
      return path().append(depth_ == 0 ? "" : ".").append(key.decoded(scratch_));
    };
    for (const Quoted key : object.other_keys) {
      const bool is_of_rows = object.rows && (is_one_of(key.inside(), {"data", "rows", "values"}) ||
                                              names_columns(key));
      if (!is_of_rows && other_keys.size() < most_other_keys) {
        other_keys.push_back(path_of(key));
      }
    }
    if (object.error_key) {
      error_key = path_of(*object.error_key);
    }
  }

  void note_item(size_t& count) const { count += depth_ == array_.depth + 1 ? 1 : 0; }

  // A column is given by its name, or by an object that has one.
  void add_name(std::string_view name) {
    if (array_.may_name_columns &&
        (depth_ == array_.depth + 1 || (is_at_name_ && depth_ == array_.depth + 2))) {
      array_.names.emplace_back(name);
    }
  }

  void end_array(Object& owner, const char* end) {
    const std::string_view key = owner.key.inside();
    const std::string_view text(array_.begin, end);
    if (array_.objects > 0) {
      add(arrays[depth_], {path(), text});
    } else if (is_one_of(key, {"data", "rows", "values"}) &&
               (array_.arrays > 0 || *skip_space(text.data() + 1, end) == ']')) {
      owner.rows = {path(), text, Shape::rows};
    }
    if (!array_.names.empty() && array_.arrays == 0) {
      owner.column_names = std::move(array_.names);
      owner.column_list = array_.begin;
    }
    owner.has_row_labels |= key == "index" && array_.strings > 0;
  }

  void end_object(Object& object, const char* end) {
    if (object.rows && object.column_list != nullptr) {
      std::vector<JsonTable>& level = arrays[depth_ + 1];
      const auto list = std::find_if(level.rbegin(), level.rend(), [&](const JsonTable& table) {
        return table.text.data() <= object.column_list;
      });
      if (list != level.rend() && list->text.data() == object.column_list) {
        level.erase(std::prev(list.base()));
      }
      object.rows->columns = std::move(object.column_names);
      object.rows->has_row_labels = object.has_row_labels;
      object.holds_table = true;
      add(level, std::move(*object.rows));
    } else if (object.signs.is_table()) {
      for (size_t deeper = depth_ + 1; deeper < keyed.size() && object.signs.has_sure_ids();
           ++deeper) {
        while (!keyed[deeper].empty() && keyed[deeper].back().text.data() > object.begin) {
          keyed[deeper].pop_back();
        }
      }
      add(keyed[depth_], {path(), {object.begin, end}, Shape::keyed});
      return;
    }
    // In what may be one of many records, the keys are columns.
    if (object.holds_table && (depth_ == 0 || !objects_[depth_ - 1].signs.has_sure_ids())) {
      note_other_keys(object);
    }
  }

  void add(std::vector<JsonTable>& level, JsonTable table) {
    for (size_t outer = 0; outer < depth_; ++outer) {
      objects_[outer].holds_table = true;
      objects_[outer].has_member = false;
    }
    if (level.size() <= most_tables) {
      level.push_back(std::move(table));
    }
  }

  std::string path() {
    std::string joined;
    for (size_t level = 0; level < depth_; ++level) {
      joined.append(level == 0 ? "" : ".").append(objects_[level].key.decoded(scratch_));
    }
    return joined;
  }

  const char* end_;
  size_t depth_ = 0;
  std::array<Object, longest_path + 1> objects_{};
  Array array_;
  bool is_at_name_ = false;
  std::string scratch_;
};

} // namespace

Tables find_tables(const sdk::Call& call) {
  const std::string_view text(text_begin(call), text_end(call));
  if (const char* first = text.begin(); next_token(first, text.end()) == '[') {
    return {.found = {{"", text}}, .fault = {}};
  }
  TableFinder finder(text.end());
  if (const ParseFailure fault{parse_document(call, finder), text}; fault.stop.failed()) {
    // Many exporters give JSON Lines the extension of JSON.
    return looks_like_lines(fault) ? Tables{{{"", text, Shape::lines}}, {}} : Tables{{}, fault};
  }
  // A level with very many tables is data keyed by id, and must not hide the tables above it.
  Tables tables;
  tables.other_keys = std::move(finder.other_keys);
  tables.error_key = std::move(finder.error_key);
  for (auto* levels : {&finder.arrays, &finder.keyed}) {
    for (std::vector<JsonTable>& level : *levels) {
      if (tables.found.size() + level.size() > most_tables) {
        tables.too_many = true;
        break;
      }
      std::ranges::move(level, std::back_inserter(tables.found));
    }
  }
  return tables;
}

} // namespace assay::json
