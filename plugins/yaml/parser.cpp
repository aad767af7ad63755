#include "yaml/parser.hpp"

#include "common/utf8.hpp"

#include <libfyaml.h>

#include <algorithm>
#include <cerrno>

namespace assay::yaml {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr uint64_t progress_step = uint64_t{1} << 20U;

std::string_view text_of(fy_token* token) {
  size_t size = 0;
  const char* text = token != nullptr ? fy_token_get_text(token, &size) : "";
  if (text == nullptr) {
    throw std::bad_alloc();
  }
  return {text, size};
}

bool is_control(unsigned char byte) {
  return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
}

// DEL, the C1 controls but NEL, U+FFFE and U+FFFF may stand only inside quotes.
bool starts_restricted(std::string_view rest) {
  return rest[0] == '\x7F' ||
         (rest[0] == '\xC2' && rest < "\xC2\xA0" && !rest.starts_with("\xC2\x85")) ||
         rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF");
}

// The first control or restricted character at or after `from`, or npos.
size_t find_unprintable(const sdk::Call& call, size_t from) {
  const std::string_view bytes = call.bytes();
  for (size_t at = from; at < bytes.size(); ++at) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    if (byte >= 0x7F ? starts_restricted(bytes.substr(at)) : is_control(byte)) {
      return at;
    }
    if ((at + 1) % progress_step == 0) {
      call.progress(at + 1 - progress_step, at + 1);
    }
  }
  return npos;
}

// Only indicators, directives and comments lie between the last token and a block scalar's header.
uint64_t find_block_header(std::string_view bytes, uint64_t from) {
  size_t at = bytes.find_first_of("|>#%", from);
  while (at != npos && (bytes[at] == '#' || bytes[at] == '%')) {
    at = bytes.find_first_of("|>#%", bytes.find_first_of("\r\n", at));
  }
  return at;
}

} // namespace

bool require_text(const sdk::Call& call) {
  if (call.bytes().empty()) {
    call.warning({.code = "yaml.empty",
                  .message = "the file is empty",
                  .help = "if it should hold something, restore it"});
  }
  return common::require_utf8(call);
}

Parser::Parser(const sdk::Call& call, FlowIndent indent)
    : call_(call), bytes_(call.bytes()), max_depth_(call.count_setting("max_depth")),
      input_(call, indent, max_depth_), events_(input_.text(), indent),
      next_unprintable_(find_unprintable(call, 0)) {}

const Event* Parser::next() {
  do {
    errno = 0;
    raw_ = events_.next();
    if (raw_ == nullptr) {
      throw_syntax_fault();
    }
    if (raw_->type == FYET_STREAM_END) {
      pass_characters(bytes_.size(), false);
      return nullptr;
    }
  } while (input_.is_own_event(events_.count()) || !translate());
  if (cursor_ - released_ >= progress_step) {
    call_.progress(released_, cursor_);
    released_ = cursor_;
  }
  return &event_;
}

bool Parser::translate() {
  event_ = {};
  switch (raw_->type) {
  case FYET_SCALAR:
    read_properties();
    read_scalar();
    return true;
  case FYET_ALIAS:
    read_alias();
    return true;
  case FYET_SEQUENCE_START:
  case FYET_MAPPING_START:
    event_.type = raw_->type == FYET_MAPPING_START ? Type::mapping : Type::sequence;
    read_properties();
    read_bracket();
    if (++depth_ > max_depth_) {
      throw depth_fault(event_.begin);
    }
    return true;
  case FYET_SEQUENCE_END:
  case FYET_MAPPING_END:
    event_.type = Type::end;
    read_bracket();
    --depth_;
    return true;
  case FYET_DOCUMENT_END:
    event_.type = Type::document_end;
    anchors_ = decltype(anchors_)();
    anchor_count_ = 0;
    return true;
  default:
    return false;
  }
}

void Parser::read_properties() {
  if (fy_token* anchor = fy_event_get_anchor_token(raw_)) {
    event_.anchor = anchors_[std::string(text_of(anchor))] = anchor_count_++;
    take_span(anchor);
  }
  if (fy_token* tag = fy_event_get_tag_token(raw_)) {
    event_.tag = text_of(tag);
    take_span(tag);
  }
  event_.begin = event_.end = cursor_;
}

void Parser::read_scalar() {
  fy_token* token = raw_->scalar.value;
  if (token == nullptr) {
    return;
  }
  const uint64_t before = cursor_;
  const fy_scalar_style style = fy_token_scalar_style(token);
  const bool quoted = style == FYSS_SINGLE_QUOTED || style == FYSS_DOUBLE_QUOTED;
  take_span(token);
  event_.text = text_of(token);
  event_.plain = style == FYSS_PLAIN;
  if (quoted) {
    --event_.begin;
    cursor_ = ++event_.end;
  } else if (!event_.plain) {
    event_.begin = std::min(find_block_header(bytes_, before), event_.begin);
    event_.end = bytes_.substr(0, event_.end).find_last_not_of(" \t\r\n") + 1;
  }
  pass_characters(event_.begin, false);
  pass_characters(event_.end, quoted);
}

void Parser::read_alias() {
  event_.type = Type::alias;
  take_span(raw_->alias.anchor);
  --event_.begin;
  const auto known = anchors_.find(std::string(text_of(raw_->alias.anchor)));
  if (known == anchors_.end()) {
    throw YamlError{ASSAY_SEVERITY_ERROR,
                    {"yaml.undefined-alias", "the alias names no earlier anchor of its document",
                     "correct the name, or quote the value if it is text that starts with *",
                     event_.begin}};
  }
  event_.anchor = known->second;
}

void Parser::read_bracket() {
  fy_token* token = fy_event_get_token(raw_);
  const fy_token_type type = token != nullptr ? fy_token_get_type(token) : FYTT_NONE;
  const bool is_start = type == FYTT_FLOW_SEQUENCE_START || type == FYTT_FLOW_MAPPING_START;
  const bool is_end = type == FYTT_FLOW_SEQUENCE_END || type == FYTT_FLOW_MAPPING_END;
  if (event_.type == Type::end ? is_end : is_start) {
    take_span(token);
  } else {
    event_.begin = event_.end = cursor_;
  }
}

void Parser::take_span(fy_token* token) {
  event_.begin = offset(fy_token_start_mark(token)->input_pos);
  event_.end = offset(fy_token_end_mark(token)->input_pos);
  cursor_ = std::max(cursor_, event_.end);
}

void Parser::pass_characters(uint64_t end, bool quoted) {
  while (next_unprintable_ < end) {
    if (!quoted || is_control(bytes_[next_unprintable_])) {
      throw character_fault(next_unprintable_);
    }
    next_unprintable_ = find_unprintable(call_, next_unprintable_ + 1);
  }
}

uint64_t Parser::offset(size_t position) const {
  return std::min<uint64_t>(input_.original_offset(position), bytes_.size());
}

void Parser::throw_syntax_fault() const {
  // libfyaml takes a NUL for the end of the input, and blames what that leaves unfinished.
  if (next_unprintable_ != npos && is_control(bytes_[next_unprintable_])) {
    throw character_fault(next_unprintable_);
  }
  void* position = nullptr;
  const fy_diag_error* error = fy_diag_errors_iterate(events_.diagnostics(), &position);
  if (error == nullptr && errno == ENOMEM) {
    throw std::bad_alloc();
  }
  const fy_mark* mark = error != nullptr ? fy_token_start_mark(error->fyt) : nullptr;
  throw syntax_fault(error != nullptr ? error->msg : "", bytes_,
                     mark != nullptr ? offset(mark->input_pos) : cursor_);
}

} // namespace assay::yaml
