// The one strict parser behind the validators, readers, sources and json_format.
#pragma once

#include "common/utf8.hpp"
#include "json/tokens.hpp"

#include <assay/reader.h>

#include <vector>

namespace assay::json {

inline const char* text_begin(const sdk::Call& call) {
  return call.bytes().data() + common::bom_size(call.bytes());
}
inline const char* text_end(const sdk::Call& call) {
  return call.bytes().data() + call.bytes().size();
}
inline size_t max_depth(const sdk::Call& call) { return call.count_setting("max_depth"); }

// What a Parser calls. A listener derives from this and hides the members that it cares about.
struct Listener {
  void open(const char* /*bracket*/, bool /*is_object*/) {}
  void close(const char* /*bracket*/, bool /*is_object*/) {}
  void key(Quoted /*key*/) {}
  void string(Quoted /*value*/) {}
  // A number, true, false or null; `kind` is an ASSAY_EVENT_ code.
  void word(uint32_t /*kind*/, const char* /*begin*/, const char* /*end*/) {}
};

// A comma between two items or members, `depth` containers down.
struct Comma {
  const char* at;
  size_t depth;
  bool in_object;
};

// Steers a Parser, which calls `visit` at each comma from `watch` on. That returns the comma to go
// on from, which may be a later one of the same container, or null to stop. This one reports
// progress, and stops at `limit`.
class Pace {
public:
  Pace(const sdk::Call& call, const char* begin, const char* limit)
      : watch(std::min(begin + stride, limit)), call_(call), done_(begin), limit_(limit) {}

  const char* visit(Comma comma) {
    reach(comma.at);
    return comma.at < limit_ ? comma.at : nullptr;
  }

  void reach(const char* at) {
    finish_with(call_, done_, at);
    done_ = at;
    watch = std::min(at + stride, limit_);
  }

  const char* watch;

private:
  const sdk::Call& call_;
  const char* done_;
  const char* limit_;
};

template <typename Hearer, typename Pilot = Pace> class Parser {
public:
  Parser(const sdk::Call& call, size_t depth_limit, Hearer& listener, Pilot& pilot)
      : call_(call), depth_limit_(depth_limit), listener_(listener), pilot_(pilot) {}

  // Parses [begin, end) as one value with nothing but white space around it.
  Stop document(const char* begin, const char* end) { return run({begin, end}, false); }

  // Parses the rest of a document's outermost container, from its opening bracket or one of its
  // commas. The listener hears only of what is inside.
  Stop inside(const char* at, const char* end, bool is_object) {
    return run({.at = at, .end = end, .depth = 1, .unheard = 1, .in_object = is_object}, true);
  }

private:
  // Kept apart from the parser, so that it can live in registers.
  struct Cursor {
    const char* at;
    const char* end;
    size_t depth = 0;
    size_t unheard = 0;
    bool in_object = false;
    Problem problem = Problem::none;

    char closer() const { return in_object ? '}' : ']'; }
    bool take(Stop stop) {
      at = stop.at;
      problem = stop.problem;
      return !stop.failed();
    }
    bool fail(Problem found) { return take({at, found}); }
  };

  struct Outer {
    bool is_object;
  };

  // A listener that has `skip_comment` lets the parse go past comments and trailing commas.
  static constexpr bool is_lenient = requires(Hearer & hearer, const char* at) {
    hearer.skip_comment(at, at);
  };

  [[gnu::always_inline]] char next(Cursor& cursor) {
    char token = next_token(cursor.at, cursor.end);
    if constexpr (is_lenient) {
      while (listener_.skip_comment(cursor.at, cursor.end)) {
        token = next_token(cursor.at, cursor.end);
      }
    }
    return token;
  }

  [[gnu::noinline]] Stop run(Cursor cursor, bool is_inside) {
    bool wants_value = !is_inside;
    if (is_inside && *cursor.at != ',') {
      ++cursor.at;
      wants_value = next(cursor) != cursor.closer();
    }
    bool wants_key = is_inside && cursor.in_object;
    while (true) {
      if (wants_value) {
        const size_t depth = cursor.depth;
        if ((wants_key && !key(cursor)) || !value(cursor)) {
          break;
        }
        wants_key = cursor.in_object;
        if (cursor.depth > depth && next(cursor) != cursor.closer()) {
          continue;
        }
      }
      if (!pass_comma(cursor)) {
        break;
      }
      wants_value = true;
      wants_key = cursor.in_object;
    }
    return {cursor.at, cursor.problem};
  }

  [[gnu::always_inline]] bool key(Cursor& cursor) {
    if (next(cursor) != '"') {
      return cursor.fail(Problem::key);
    }
    const char* begin = cursor.at;
    const Stop stop = scan_string(call_, begin, cursor.end);
    if (!cursor.take(stop)) {
      return false;
    }
    if (next(cursor) != ':') {
      return cursor.fail(Problem::colon);
    }
    ++cursor.at;
    listener_.key({begin, stop.at, stop.escaped});
    return true;
  }

  // Takes a scalar or an opening bracket.
  [[gnu::always_inline]] bool value(Cursor& cursor) {
    const char first = next(cursor);
    const char* begin = cursor.at;
    if (first == '"') {
      const Stop stop = scan_string(call_, begin, cursor.end);
      if (!cursor.take(stop)) {
        return false;
      }
      listener_.string({begin, stop.at, stop.escaped});
      return true;
    }
    if (is_digit(first) || first == '-') {
      if (!cursor.take(scan_number(begin, cursor.end))) {
        return false;
      }
      listener_.word(ASSAY_EVENT_NUMBER, begin, cursor.at);
      return true;
    }
    if (first == '{' || first == '[') {
      return open(cursor, first == '{');
    }
    return literal(cursor, "true", ASSAY_EVENT_TRUE) ||
           literal(cursor, "false", ASSAY_EVENT_FALSE) ||
           literal(cursor, "null", ASSAY_EVENT_NULL) || cursor.fail(Problem::value);
  }

  [[gnu::always_inline]] bool literal(Cursor& cursor, std::string_view word, uint32_t kind) {
    if (!has_word(cursor.at, cursor.end, word)) {
      return false;
    }
    listener_.word(kind, cursor.at, cursor.at + word.size());
    cursor.at += word.size();
    return true;
  }

  [[gnu::always_inline]] bool open(Cursor& cursor, bool is_object) {
    if (cursor.depth >= depth_limit_) {
      return cursor.fail(Problem::too_deep);
    }
    if (cursor.depth >= outer_.size()) [[unlikely]] {
      outer_.resize(2 * cursor.depth);
    }
    outer_[cursor.depth++].is_object = cursor.in_object;
    cursor.in_object = is_object;
    listener_.open(cursor.at++, is_object);
    return true;
  }

  // After a value: takes closing brackets and a comma. False if there is no more to parse.
  [[gnu::always_inline]] bool pass_comma(Cursor& cursor) {
    for (char token = next(cursor); cursor.depth > 0; token = next(cursor)) {
      if (token == ',') {
        if (cursor.at >= pilot_.watch) [[unlikely]] {
          const char* onward = pilot_.visit({cursor.at, cursor.depth, cursor.in_object});
          if (onward == nullptr) {
            return false;
          }
          cursor.at = onward;
        }
        ++cursor.at;
        if constexpr (is_lenient) {
          if (const char* comma = cursor.at - 1; next(cursor) == cursor.closer()) {
            listener_.trailing_comma(comma);
            continue;
          }
        }
        return true;
      }
      if (token != cursor.closer()) {
        return cursor.fail(cursor.in_object ? Problem::object_separator : Problem::array_separator);
      }
      if (cursor.depth > cursor.unheard) {
        listener_.close(cursor.at, cursor.in_object);
      }
      ++cursor.at;
      cursor.in_object = outer_[--cursor.depth].is_object;
    }
    cursor.problem = cursor.at == cursor.end ? Problem::none : Problem::end;
    return false;
  }

  const sdk::Call& call_;
  size_t depth_limit_;
  Hearer& listener_;
  Pilot& pilot_;
  std::vector<Outer> outer_ = std::vector<Outer>(32);
};

// Parses the whole input as one value.
template <typename Hearer> Stop parse_document(const sdk::Call& call, Hearer& listener) {
  Pace pace(call, text_begin(call), text_end(call));
  return Parser(call, max_depth(call), listener, pace).document(text_begin(call), text_end(call));
}

} // namespace assay::json
