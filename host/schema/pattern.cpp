#include "schema/pattern.hpp"

#include "schema/schema.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

namespace assay::schema {
namespace {

// A match may take this many steps for free. Those of a job that need more share an allowance.
constexpr uint64_t free_steps = 50'000;
constexpr uint64_t free_steps_per_byte = 100;
constexpr uint64_t shared_steps = 400'000'000;
constexpr size_t match_memory = size_t{64} << 20U;

template <typename Object> using Owned = std::unique_ptr<Object, void (*)(Object*)>;

// What one thread needs for matching.
struct Matcher {
  Matcher() {
    if (!data || !context) {
      throw std::bad_alloc();
    }

    pcre2_set_heap_limit(context.get(), match_memory >> 10U);
  }

  // A large stack counts against the memory cap, so a thread gets one only when it needs it.
  bool enlarge_stack() {
    if (stack) {
      return false;
    }
    stack.reset(pcre2_jit_stack_create(32768, match_memory, nullptr));
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
    return stack != nullptr;
  }

  Owned<pcre2_match_data> data{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  Owned<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  Owned<pcre2_jit_stack> stack{nullptr, pcre2_jit_stack_free};
};

PCRE2_SPTR units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

Owned<pcre2_code> compile(std::string_view source, int& error) {
  const std::string translated = translate_pattern(source);
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  PCRE2_SIZE offset = 0;
  return {pcre2_compile(units(translated), translated.size(),
                        PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                            PCRE2_MATCH_UNSET_BACKREF,
                        &error, &offset, context.get()),
          pcre2_code_free};
}

std::string error_text(int error) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(error, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

} // namespace

Pattern::Pattern(std::string_view source, std::string place) : place_(std::move(place)) {
  try {
    int error = 0;
    code_ = compile(source, error);
    if (!code_) {
      fail("{}", error_text(error));
    }
  } catch (const Error& error) {
    fail("the pattern at {} cannot be used: {}", place_, error.what());
  }
  native_ = pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;
}

bool Pattern::found_in(std::string_view text, Backtracking& spent) const {
  thread_local Matcher matcher;
  uint64_t steps = free_steps + free_steps_per_byte * text.size();
  int result = 0;
  do {
    pcre2_set_match_limit(matcher.context.get(),
                          static_cast<uint32_t>(std::min(steps, shared_steps)));
    // Readers deliver UTF-8, but for lone surrogates, which are characters to ECMA-262 too.
    result = (native_ ? pcre2_jit_match : pcre2_match)(code_.get(), units(text), text.size(), 0,
                                                       PCRE2_NO_UTF_CHECK, matcher.data.get(),
                                                       matcher.context.get());
  } while ((result == PCRE2_ERROR_MATCHLIMIT && (spent += steps *= 4) < shared_steps) ||
           (result == PCRE2_ERROR_JIT_STACKLIMIT && matcher.enlarge_stack()));
  if (result >= PCRE2_ERROR_NOMATCH) {
    return result >= 0;
  }
  throw BadSchema(result == PCRE2_ERROR_MATCHLIMIT
                      ? fmt::format("the pattern at {} backtracks too much to give an answer; "
                                    "rewrite it without nested or overlapping repeats",
                                    place_)
                      : fmt::format("the pattern at {} cannot be run on a text of {} bytes ({}); "
                                    "repeat a character class in place of a group",
                                    place_, text.size(), error_text(result)));
}

bool Pattern::found_in(std::string_view text) const {
  Backtracking spent = 0;
  return found_in(text, spent);
}

bool is_regex(std::string_view source) {
  try {
    int error = 0;
    // These are limits of PCRE2, not of the language.
    return compile(source, error) || error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH ||
           error == PCRE2_ERROR_QUANTIFIER_TOO_BIG || error == PCRE2_ERROR_PATTERN_TOO_LARGE;
  } catch (const Error&) {
    return false;
  }
}

} // namespace assay::schema
