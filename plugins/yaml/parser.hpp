// libfyaml's events with whole spans, and the checks that it leaves out.
#pragma once

#include "yaml/faults.hpp"
#include "yaml/prepared_input.hpp"

#include <unordered_map>

struct fy_token;

namespace assay::yaml {

enum class Type : uint8_t { scalar, alias, sequence, mapping, end, document_end };

constexpr size_t no_anchor = SIZE_MAX;

// Its text lasts until the next event.
struct Event {
  Type type = Type::scalar;
  bool plain = true;
  std::string_view text{};
  std::string_view tag{};
  // The anchor that the node sets or the alias names. Each document numbers its own from 0.
  size_t anchor = no_anchor;
  uint64_t begin = 0;
  uint64_t end = 0;

  bool is_merge_key() const {
    return type == Type::scalar && text == "<<" && (tag.empty() ? plain : tag.ends_with(":merge"));
  }
};

// Checks the bytes, as libfyaml does not. Reports a finding before it returns false.
bool require_text(const sdk::Call& call);

class Parser {
public:
  // The input must have passed `require_text`.
  Parser(const sdk::Call& call, FlowIndent indent);

  // Null at the end of the input. Throws YamlError.
  const Event* next();

private:
  bool translate();
  void read_properties();
  void read_scalar();
  void read_alias();
  void read_bracket();
  void take_span(fy_token* token);
  void pass_characters(uint64_t end, bool quoted);
  uint64_t offset(size_t position) const;
  [[noreturn]] void throw_syntax_fault() const;

  const sdk::Call& call_;
  std::string_view bytes_;
  uint64_t max_depth_;
  PreparedInput input_;
  RawEvents events_;
  fy_event* raw_ = nullptr;
  Event event_;
  std::unordered_map<std::string, size_t> anchors_;
  size_t anchor_count_ = 0;
  uint64_t depth_ = 0;
  uint64_t cursor_ = 0; // the end of the last token
  uint64_t released_ = 0;
  size_t next_unprintable_;
};

} // namespace assay::yaml
