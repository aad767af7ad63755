#include "json_schema/item.hpp"

#include "json/parser.hpp"

namespace assay::json_schema {
namespace {

// The host has read the text under the policy's own depth limit.
constexpr size_t any_depth = SIZE_MAX;

// The same bytes are parsed more than once, so none are reported as done.
struct NoProgress {
  const char* watch;

  static const char* visit(json::Comma comma) { return comma.at; }
};

// Gathers the values that lie `depth` containers down.
class Outline : public json::Listener {
public:
  explicit Outline(ptrdiff_t depth) : depth_(-depth) {}

  void open(const char* bracket, bool /*is_object*/) { begin_ = depth_++ == 0 ? bracket : begin_; }
  void close(const char* bracket, bool /*is_object*/) {
    --depth_;
    add(begin_, bracket + 1);
  }
  void key(json::Quoted key) {
    if (depth_ == 0) {
      next_.quoted_key = {key.begin, key.end};
      next_.key = key.decoded(scratch_);
    }
  }
  void string(json::Quoted value) { add(value.begin, value.end); }
  void word(uint32_t /*kind*/, const char* begin, const char* end) { add(begin, end); }

  json::Stop read(const sdk::Call& call, std::string_view text) {
    NoProgress pilot{text.end()};
    return json::Parser(call, any_depth, *this, pilot).document(text.begin(), text.end());
  }

  std::vector<Item> items;

private:
  void add(const char* begin, const char* end) {
    if (depth_ == 0) {
      next_.source = {begin, end};
      items.push_back(next_);
    }
  }

  ptrdiff_t depth_;
  const char* begin_ = nullptr;
  Item next_;
  std::string scratch_;
};

// The inside of a string, followed by the padding that scanning needs.
std::string inside(std::string_view source) {
  std::string scratch;
  std::string text(json::Quoted{source.begin(), source.end(), true}.decoded(scratch));
  text.reserve(text.size() + ASSAY_INPUT_PADDING);
  return text;
}

bool is_number(const std::string& text) {
  const char* end = text.data() + text.size();
  const json::Stop stop = json::scan_number(text.data(), end);
  return !text.empty() && !stop.failed() && stop.at == end;
}

// Empty if there is none.
std::string from_string(const std::string& text, std::string_view type) {
  if (type == "number" || type == "integer") {
    return is_number(text) ? text : "";
  }
  if (type == "null") {
    return text.empty() || text == "null" ? "null" : "";
  }
  if (type != "boolean" || text.size() > 5) {
    return "";
  }
  std::string word = text;
  for (char& letter : word) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
  }
  if (word == "true" || word == "1") {
    return "true";
  }
  return word == "false" || word == "0" || word.empty() ? "false" : "";
}

// From a number or a boolean. Empty if there is none.
std::string from_word(std::string_view word, std::string_view type) {
  if (type == "string") {
    return sdk::json_string(word);
  }
  if (type == "boolean" && (word == "0" || word == "1")) {
    return word == "1" ? "true" : "false";
  }
  if ((type == "number" || type == "integer") && (word == "true" || word == "false")) {
    return word == "true" ? "1" : "0";
  }
  return "";
}

} // namespace

void Item::open(const sdk::Call& call) {
  if (!opened && fate == Fate::kept) {
    Outline outline(1);
    outline.read(call, source);
    children = std::move(outline.items);
    opened = true;
  }
}

const Item* Item::member(std::string_view name) const {
  for (const Item& child : children) {
    if (child.key == name) {
      return &child;
    }
  }
  return nullptr;
}

size_t Item::change_count() const {
  size_t count = fate != Fate::kept || removed ? 1 : 0;
  for (const Item& child : children) {
    count += removed ? 0 : child.change_count();
  }
  return count;
}

size_t Item::removal_count() const {
  size_t count = removed ? 1 : 0;
  for (const Item& child : children) {
    count += removed ? 0 : child.removal_count();
  }
  return count;
}

std::string_view Item::text(std::string& scratch) const {
  if (children.empty() || change_count() == 0) {
    return own_text();
  }
  scratch = own_text().front();
  std::string inner;
  for (const Item& child : children) {
    if (!child.removed) {
      scratch += scratch.size() > 1 ? "," : "";
      scratch += is_object() ? child.member_text() : child.text(inner);
    }
  }
  return scratch += own_text().back();
}

std::string Item::member_text() const {
  std::string scratch;
  return (quoted_key.empty() ? sdk::json_string(key) : std::string(quoted_key))
      .append(": ")
      .append(text(scratch));
}

std::optional<Item> parse_item(const sdk::Call& call, std::string_view text, const char*& fault) {
  Outline outline(0);
  if (const json::Stop stop = outline.read(call, text); stop.failed()) {
    fault = stop.at;
    return std::nullopt;
  }
  return std::move(outline.items.front());
}

std::optional<Item> coerced(const Item& item, std::string_view type) {
  if (item.fate != Item::Fate::kept || item.source == "null") {
    return std::nullopt;
  }
  Item result{.source = item.source, .quoted_key = item.quoted_key, .key = item.key};
  if (type == "array" && !item.is_array() && item.may_wrap) {
    result.fate = Item::Fate::wrapped;
    result.replacement = "[]";
    result.guessed = result.opened = true;
    result.children.push_back(item);
    result.children.front().may_wrap = false;
    return result;
  }
  if (item.is_container()) {
    return std::nullopt;
  }
  result.fate = Item::Fate::coerced;
  result.replacement = item.source.starts_with('"') ? from_string(inside(item.source), type)
                                                    : from_word(item.source, type);
  // The meaning is certain only where nothing but quotes comes or goes.
  result.guessed =
      type == "null" || (item.source != '"' + result.replacement + '"' && type != "string");
  return result.replacement.empty() ? std::nullopt : std::optional(std::move(result));
}

} // namespace assay::json_schema
