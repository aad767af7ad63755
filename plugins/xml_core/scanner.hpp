// A fast scanner for UTF-8 documents without a DTD. It checks every rule of XML 1.0 and of
// namespaces that applies to them, and it can only accept: a refusal means "ask the reference".
#pragma once

#include "xml_core/characters.hpp"

#include <cstring>
#include <span>
#include <vector>

namespace assay::xml {

constexpr size_t max_depth = 10000;

struct Name {
  std::string_view whole() const { return {begin, end}; }
  std::string_view local() const { return {local_begin, end}; }
  bool has_prefix() const { return local_begin != begin; }
  std::string_view prefix() const { return {begin, has_prefix() ? local_begin - 1 : begin}; }

  const char* begin;
  const char* local_begin;
  const char* end;
};

struct Attribute {
  Name name;
  std::string_view raw; // between the quotes, not decoded
};

struct Tag {
  // The decoded value of the attribute with this local name; empty if there is none.
  std::string value(std::string_view local_name) const;

  Name name;
  std::span<const Attribute> attributes;
  const char* end;
  size_t depth; // 1 for the root
};

// What a scanner calls. A handler derives from this and hides the functions that it needs.
struct Handler {
  void start(const Tag& /*tag*/) {}
  // `at` is where the element's content ends.
  void end(size_t /*depth*/, const char* /*at*/) {}
  void text(std::string_view /*raw*/, Written /*written*/) {}
  // A handler may read a whole element itself, where it is sure that it is well formed, and return
  // its end. `depth` is its parent's.
  const char* take_element(const char* /*begin*/, const char* /*end*/, size_t /*depth*/) {
    return nullptr;
  }
};

// A copy of a scanner goes on from the same place in the document.
class Scanner {
public:
  // `vouched`: the reference has judged the declaration and the DOCTYPE, so they are skipped.
  enum class Prolog : uint8_t { plain, vouched };

  explicit Scanner(Prolog prolog = Prolog::plain) : prolog_(prolog) {}

  // Takes the whole tokens at the start of `bytes`, which are followed by padding, and returns
  // their size. The next call starts with the rest. After a refusal the rest starts with its cause.
  template <typename Events> size_t scan(std::string_view bytes, Events& events);

  bool refused() const { return refused_; }
  // Whether the document is accepted if nothing follows what `scan` left.
  bool accepts(std::string_view rest) const {
    return !refused_ && depth_ == 0 && !root_tag_.empty() && is_blank(rest);
  }

  size_t depth() const { return depth_; }
  // As "{uri}name", or "name". Empty until the root has started.
  const std::string& root_tag() const { return root_tag_; }
  // Start tags, on one line, that bring another parser to this place.
  std::string open_tags() const;

private:
  static constexpr size_t max_attributes = 256;
  static constexpr size_t max_bindings = 256;
  static constexpr size_t block_size = simd::block_size;

  struct Open {
    std::array<char, block_size> name; // its start; a longer one is whole in `long_names_`
    size_t size;
  };

  struct Binding {
    std::string prefix;
    std::string uri;
    size_t depth;
  };

  // Each of these returns the end of what it read, or null if that is refused or not yet whole.
  // The last byte before `end` is a `>`, which stops every loop over names, spaces or digits.
  template <typename Events> const char* start_tag(const char* next, const char* end, Events&);
  template <typename Events> const char* end_tag(const char* begin, Events&);
  const char* read_name(const char* next, Name& name, bool& qualified);
  const char* read_unusual_name(const char* next, Name& name);
  const char* read_value(const char* next, const char* end, std::string_view& value);
  const char* skip_text(const char* next, const char* end);
  const char* skip_declaration(std::string_view bytes);
  const char* skip_other_markup(std::string_view bytes);
  const char* refuse() {
    refused_ = true;
    return nullptr;
  }

  bool enter_namespaces(const Tag& tag);
  bool bind(std::string_view prefix, std::string_view raw_uri);
  void leave_namespaces();
  const std::string* uri_of(std::string_view prefix) const;
  bool make_room(const Name& name);

  Prolog prolog_;
  bool started_ = false;
  bool refused_ = false;
  size_t depth_ = 0;
  size_t binding_depth_ = 0; // of the last binding
  std::vector<Open> open_;
  std::string long_names_;
  std::vector<Attribute> attributes_;
  std::vector<Binding> bindings_;
  std::string root_tag_;
};

// Whether two runs of `size` bytes, each followed by padding, are equal.
inline bool same_bytes(const char* left, const char* right, size_t size) {
  if (size > simd::block_size) {
    return std::memcmp(left, right, size) == 0;
  }
  const unsigned equal = simd::bits(simd::hn::Eq(simd::load(left), simd::load(right)));
  return static_cast<size_t>(std::countr_one(equal)) >= size;
}

inline const char* Scanner::read_name(const char* next, Name& name, bool& qualified) {
  const char* end = skip_ascii_name(next);
  if (end == next || name_byte(end) == NameByte::unusual) [[unlikely]] {
    qualified = true;
    return read_unusual_name(next, name);
  }
  name = {next, next, end};
  return end;
}

inline const char* Scanner::read_value(const char* next, const char* end, std::string_view& value) {
  if (*next != '=' && *(next = skip_spaces(next)) != '=') {
    return refuse();
  }
  char quote = *++next;
  if (quote != '"' && (quote = *(next = skip_spaces(next))) != '"' && quote != '\'') {
    return refuse();
  }
  for (const char* begin = ++next; (next = find_any(next, end, quote, '&', '<')) < end;) {
    if (*next == quote) {
      value = {begin, next};
      return next + 1;
    }
    if (*next == '<' || (next = skip_reference(next)) == nullptr) {
      return refuse();
    }
  }
  return nullptr;
}

inline const char* Scanner::skip_text(const char* next, const char* end) {
  while ((next = find_any(next, end, '<', '&', ']')) < end) {
    if (*next == '<') {
      return next;
    }
    if (*next == '&') {
      next = skip_reference(next);
    } else {
      next = next[1] == ']' && next[2] == '>' ? nullptr : next + 1;
    }
    if (next == nullptr) {
      return refuse();
    }
  }
  return nullptr;
}

template <typename Events>
[[gnu::always_inline]] inline const char* Scanner::start_tag(const char* next, const char* end,
                                                             Events& events) {
  Name name{};
  bool qualified = depth_ == 0;
  if ((next = read_name(next + 1, name, qualified)) == nullptr) {
    return nullptr;
  }
  size_t count = 0;
  while (is_space(*next) && *(next = skip_spaces(next + 1)) != '>' && *next != '/') {
    if (count == attributes_.size()) [[unlikely]] {
      if (count >= max_attributes) {
        return refuse();
      }
      attributes_.resize(count * 2 + 8);
    }
    Attribute& attribute = attributes_[count];
    const char* begin = next;
    if ((next = read_name(begin, attribute.name, qualified)) == nullptr) {
      return nullptr;
    }
    const auto size = static_cast<size_t>(next - begin);
    qualified |= std::string_view(begin, size) == "xmlns";
    for (const Attribute& earlier : std::span(attributes_.data(), count++)) {
      if (*earlier.name.begin == *begin && earlier.name.whole().size() == size &&
          same_bytes(earlier.name.begin, begin, size)) {
        return refuse();
      }
    }
    if ((next = read_value(next, end, attribute.raw)) == nullptr) {
      return nullptr;
    }
  }
  const bool empty = *next == '/';
  next += empty ? 1 : 0;
  const Tag tag{name, {attributes_.data(), count}, next + 1, depth_ + 1};
  if (*next != '>' || (qualified && !enter_namespaces(tag))) {
    return refuse();
  }
  if (!empty) {
    const size_t size = name.whole().size();
    if ((depth_ == open_.size() || size > block_size) && !make_room(name)) [[unlikely]] {
      return refuse();
    }
    Open& open = open_[depth_++];
    std::memcpy(open.name.data(), name.begin, block_size);
    open.size = size;
  }
  events.start(tag);
  if (empty) {
    events.end(tag.depth, tag.end);
    if (binding_depth_ > depth_) {
      leave_namespaces();
    }
  }
  return tag.end;
}

template <typename Events>
[[gnu::always_inline]] inline const char* Scanner::end_tag(const char* begin, Events& events) {
  if (depth_ == 0) {
    return refuse();
  }
  const Open& open = open_[depth_ - 1];
  const char* next = begin + 2;
  const bool is_long = open.size > block_size;
  // strncmp stops at the first difference, so it reads no further than the last `>`.
  if (is_long ? std::strncmp(next, &long_names_[long_names_.size() - open.size], open.size) != 0
              : !same_bytes(next, open.name.data(), open.size)) {
    return refuse();
  }
  next += open.size;
  if (*next != '>' && *(next = skip_spaces(next)) != '>') {
    return refuse();
  }
  if (is_long) {
    long_names_.resize(long_names_.size() - open.size);
  }
  events.end(depth_--, begin);
  if (binding_depth_ > depth_) [[unlikely]] {
    leave_namespaces();
  }
  return next + 1;
}

template <typename Events> size_t Scanner::scan(std::string_view bytes, Events& events) {
  constexpr std::string_view cdata_start = "<![CDATA[";
  constexpr size_t longest_character = 4;
  const size_t allowed = refused_ ? 0 : allowed_prefix(bytes);
  const char* next = bytes.data();
  const char* end = next + (bytes.substr(0, allowed).rfind('>') + 1);
  while (next < end) {
    const char* after = nullptr;
    if (!started_) [[unlikely]] {
      after = skip_declaration({next, end});
    } else if (*next != '<') {
      if (depth_ == 0) [[unlikely]] {
        after = is_space(*next) ? skip_spaces(next) : refuse();
      } else if ((after = skip_text(next, end)) != nullptr) {
        events.text({next, after}, Written::text);
      }
    } else if (next[1] == '/') {
      after = end_tag(next, events);
    } else if (next[1] != '!' && next[1] != '?') {
      after = events.take_element(next, end, depth_);
      after = after != nullptr ? after : start_tag(next, end, events);
    } else if ((after = skip_other_markup({next, end})) != nullptr && next[2] == '[') {
      events.text({next + cdata_start.size(), after - 3}, Written::cdata);
    }
    if (after == nullptr) {
      break;
    }
    next = after;
  }
  // The last few bytes may be a character that the next piece completes.
  refused_ |= allowed + longest_character <= bytes.size();
  return static_cast<size_t>(next - bytes.data());
}

} // namespace assay::xml
