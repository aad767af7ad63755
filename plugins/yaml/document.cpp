#include "yaml/document.hpp"

#include "yaml/core_schema.hpp"

#include <algorithm>

namespace assay::yaml {
namespace {

// Emitting a document recurses once for each level.
constexpr uint64_t deepest_readable = 5000;

void tally(sdk::Finding& finding, uint64_t offset) {
  finding.offset = std::min(finding.offset, offset);
  ++finding.count;
}

} // namespace

Document::Document(const sdk::Call& call)
    : call_(call), max_depth_(std::min(call.count_setting("max_depth"), deepest_readable)),
      aliases_(call),
      lost_zeros_{.code = "yaml.leading-zero",
                  .message = "a number with leading zeros is read as decimal, without them",
                  .help = "quote it if it is a code; write 0o755 if it is octal",
                  .count = 0},
      lost_tags_{.code = "yaml.tag",
                 .message = "a tag is left out, and a scalar that has it is read as text",
                 .help = "only the program that the file is meant for knows what the tag means",
                 .count = 0} {}

void Document::add(const Event& event) {
  aliases_.add(event);
  if (event.type == Type::end) {
    close(event);
    return;
  }
  const bool is_key = !open_.empty() && nodes_[open_.back().node].type == Type::mapping &&
                      open_.back().children++ % 2 == 0;
  const Type type = event.type == Type::alias ? nodes_[anchors_[event.anchor]].type : event.type;
  if (is_key && type != Type::scalar) {
    throw YamlError{ASSAY_SEVERITY_UNCHECKED,
                    {"yaml.complex-key",
                     "a key is a list or mapping, and only text keys can be read",
                     "if this is a {{ placeholder }}, put it in quotes", event.begin}};
  }
  if (event.type == Type::alias) {
    add_alias(event);
    return;
  }
  if (event.type == Type::scalar) {
    add_scalar(event, is_key);
  } else {
    if (open_.size() >= max_depth_) {
      throw depth_fault(event.begin);
    }
    if (!is_plain_collection_tag(event.tag)) {
      tally(lost_tags_, event.begin);
    }
    open_.push_back({nodes_.size()});
    nodes_.push_back(
        {.type = type, .is_open = true, .height = 1, .begin = event.begin, .end = event.end});
  }
  if (event.anchor != no_anchor) {
    anchors_.push_back(nodes_.size() - 1);
  }
}

void Document::add_scalar(const Event& event, bool is_key) {
  const Value value = resolve(event, scratch_);
  if (value.lost_zeros && !is_key) {
    tally(lost_zeros_, event.begin);
  }
  if (value.lost_tag) {
    tally(lost_tags_, event.begin);
  }
  const std::string_view spelling = keep(event.text, event);
  nodes_.push_back({.type = Type::scalar,
                    .kind = static_cast<uint8_t>(value.kind),
                    .is_merge_key = event.is_merge_key(),
                    .text = value.text == spelling ? spelling : store_.keep(value.text),
                    .spelling = spelling,
                    .begin = event.begin,
                    .end = event.end});
}

void Document::add_alias(const Event& event) {
  const size_t anchor = anchors_[event.anchor];
  const Node& original = nodes_[anchor];
  if (original.is_open) {
    throw YamlError{ASSAY_SEVERITY_UNCHECKED,
                    {"yaml.recursive-alias", "the alias is inside the value that it names",
                     "such a value has no end; write it without the loop", event.begin}};
  }
  if (open_.size() + original.height > max_depth_) {
    throw depth_fault(event.begin);
  }
  raise_parent(original.height);
  nodes_.push_back({.type = Type::alias, .begin = event.begin, .end = event.end, .link = anchor});
}

void Document::close(const Event& event) {
  const Open closed = open_.back();
  open_.pop_back();
  Node& node = nodes_[closed.node];
  node.is_open = false;
  node.link = nodes_.size();
  raise_parent(node.height);
  nodes_.push_back({.type = Type::end, .begin = event.begin, .end = event.end});
}

void Document::raise_parent(uint32_t height) {
  if (!open_.empty()) {
    uint32_t& parent = nodes_[open_.back().node].height;
    parent = std::max(parent, height + 1);
  }
}

// Most text stands in the input just as it is meant, and needs no copy.
std::string_view Document::keep(std::string_view text, const Event& event) {
  const std::string_view written =
      call_.bytes().substr(event.begin + (event.plain ? 0 : 1), text.size());
  return written == text ? written : store_.keep(text);
}

size_t Document::after(size_t index) const {
  const Node& node = nodes_[index];
  if (node.type == Type::scalar || node.type == Type::alias) {
    return index + 1;
  }
  return node.is_open ? nodes_.size() : node.link + 1;
}

void Document::clear() {
  nodes_.clear();
  anchors_.clear();
  aliases_.end_document();
  store_.clear();
}

void Document::report_warnings() const {
  for (const sdk::Finding& finding : {lost_zeros_, lost_tags_}) {
    if (finding.count > 0) {
      call_.warning(finding);
    }
  }
}

} // namespace assay::yaml
