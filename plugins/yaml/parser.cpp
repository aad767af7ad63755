#include "yaml/parser.hpp"

#include "common/utf8.hpp"

#include <libfyaml.h>

#include <algorithm>
#include <cerrno>

namespace assay::yaml {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr uint64_t progress_step = uint64_t{1} << 20U;
constexpr std::string_view document_marker = "--- ";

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

// libfyaml holds every token of a line that starts with a bracket, in case it proves to be a key:
// a hundred times the size of minified JSON. After a document marker it cannot be one.
bool needs_document_marker(std::string_view text) {
  constexpr size_t longest_key = 4096;
  const std::string_view head = text.substr(0, longest_key);
  return text.size() > 16 * longest_key && (text[0] == '[' || text[0] == '{') &&
         head.find('\n') == npos && head.find("]:") == npos && head.find("}:") == npos;
}

fy_diag* silent_diagnostics() {
  fy_diag_cfg settings{};
  settings.output_fn = [](fy_diag*, void*, const char*, size_t) {};
  settings.level = FYET_ERROR;
  settings.module_mask = ~0U;
  fy_diag* diagnostics = fy_diag_create(&settings);
  if (diagnostics == nullptr) {
    throw std::bad_alloc();
  }
  fy_diag_set_collect_errors(diagnostics, true);
  return diagnostics;
}

bool nests_deeper(std::string_view text, fy_parse_cfg settings, uint64_t max_depth) {
  const std::unique_ptr<fy_diag, void (*)(fy_diag*)> diagnostics(silent_diagnostics(),
                                                                 fy_diag_unref);
  settings.diag = diagnostics.get();
  const std::unique_ptr<fy_parser, void (*)(fy_parser*)> parser(fy_parser_create(&settings),
                                                                fy_parser_destroy);
  if (!parser || fy_parser_set_string(parser.get(), text.data(), text.size()) != 0) {
    throw std::bad_alloc();
  }
  uint64_t depth = 0;
  while (fy_event* event = depth <= max_depth ? fy_parser_parse(parser.get()) : nullptr) {
    depth += event->type == FYET_SEQUENCE_START || event->type == FYET_MAPPING_START ? 1 : 0;
    depth -= event->type == FYET_SEQUENCE_END || event->type == FYET_MAPPING_END ? 1 : 0;
    fy_parser_event_free(parser.get(), event);
  }
  return depth > max_depth;
}

// libfyaml scans a whole line of brackets before it gives the first. So it gets only the start of a
// text that is too deep already there. Brackets may be mere text, which only a parse can tell.
std::string_view cut_if_too_deep(std::string_view text, const fy_parse_cfg& settings,
                                 uint64_t max_depth) {
  uint64_t open = 0;
  uint64_t most_open = max_depth;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ']' || text[at] == '}') {
      open -= open > 0 ? 1 : 0;
    } else if ((text[at] == '[' || text[at] == '{') && ++open / 2 > most_open) {
      if (nests_deeper(text.substr(0, at), settings, max_depth)) {
        return text.substr(0, at);
      }
      most_open = open * 4;
    }
  }
  return text;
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
      diagnostics_(silent_diagnostics(), fy_diag_unref), parser_(nullptr, fy_parser_destroy),
      next_unprintable_(find_unprintable(call, 0)) {
  const size_t bom = common::bom_size(bytes_);
  std::string_view input = bytes_.empty() ? "" : bytes_;
  if (needs_document_marker(bytes_.substr(bom))) {
    input = marked_copy_.append(document_marker).append(bytes_.substr(bom));
    shift_ = document_marker.size() - bom;
  }
  fy_parse_cfg settings{};
  settings.flags = static_cast<fy_parse_cfg_flags>(
      FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_DEFAULT_VERSION_1_2 |
      (indent == FlowIndent::free ? FYPCF_SLOPPY_FLOW_INDENTATION : 0));
  input = cut_if_too_deep(input, settings, max_depth_);
  settings.diag = diagnostics_.get();
  parser_.reset(fy_parser_create(&settings));
  if (!parser_ || fy_parser_set_string(parser_.get(), input.data(), input.size()) != 0) {
    throw std::bad_alloc();
  }
}

Parser::~Parser() { fy_parser_event_free(parser_.get(), raw_); }

const Event* Parser::next() {
  do {
    fy_parser_event_free(parser_.get(), raw_);
    errno = 0;
    raw_ = fy_parser_parse(parser_.get());
    if (raw_ == nullptr) {
      throw_syntax_fault();
    }
    if (raw_->type == FYET_STREAM_END) {
      pass_characters(bytes_.size(), false);
      return nullptr;
    }
  } while (!translate());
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
    throw Fault{ASSAY_SEVERITY_ERROR,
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
  return std::min<uint64_t>(std::max(position, shift_) - shift_, bytes_.size());
}

void Parser::throw_syntax_fault() const {
  // libfyaml takes a NUL for the end of the input, and blames what that leaves unfinished.
  if (next_unprintable_ != npos && is_control(bytes_[next_unprintable_])) {
    throw character_fault(next_unprintable_);
  }
  void* position = nullptr;
  const fy_diag_error* error = fy_diag_errors_iterate(diagnostics_.get(), &position);
  if (error == nullptr && errno == ENOMEM) {
    throw std::bad_alloc();
  }
  const fy_mark* mark = error != nullptr ? fy_token_start_mark(error->fyt) : nullptr;
  throw syntax_fault(error != nullptr ? error->msg : "", bytes_,
                     mark != nullptr ? offset(mark->input_pos) : cursor_);
}

} // namespace assay::yaml
