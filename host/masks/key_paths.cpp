#include "masks/key_paths.hpp"

#include "base/text.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay {
namespace {

constexpr size_t most_kept_paths = 8192;
// A path keeps only its end, so that deep nesting costs linear time.
constexpr size_t longest_path = 256;
// In a row with no header, later items share one path.
constexpr uint64_t most_positions = 64;

bool has_spans(const Mask& mask, std::string_view text) {
  return mask.detector() != nullptr && !mask.detector()->find_spans(text).empty();
}

std::string joined(std::string_view parent, std::string_view name) {
  std::string path(parent);
  path.append(parent.empty() ? "" : ".").append(name);
  size_t start = path.size() - std::min(path.size(), longest_path);
  while (start < path.size() && is_continuation(path[start])) {
    ++start;
  }
  return path.substr(start);
}

} // namespace

bool KeyPath::hides(const assay_event& event) const {
  const bool has_text = event.kind == ASSAY_EVENT_STRING || event.kind == ASSAY_EVENT_NUMBER;
  return rule == Mask::Rule::hide ||
         (has_default_name &&
          (opens(event) || (has_text && !overrules_default_name(sdk::view(event.text)))));
}

KeyPaths::KeyPaths(const Mask& mask, std::span<const KeyMask> plan) : mask_(mask), plan_(plan) {
  top_.is_kept = true;
  restart("");
}

void KeyPaths::restart(std::string_view name) {
  open_.clear();
  open_.push_back({&child(top_, name)});
}

KeyPath& KeyPaths::path_of(const assay_event& event) {
  const Open& open = open_.back();
  if (open.is_object) {
    return child(*open.path, sdk::view(event.key));
  }
  if (open_.size() == 1 || open_[open_.size() - 2].is_object) {
    return *open.path;
  }
  const Open& rows = open_[open_.size() - 2];
  if (rows.header && open.items < rows.header->size()) {
    return child(*open.path, (*rows.header)[open.items]);
  }
  // The one array of a document is a list, not a row.
  const bool is_list = open_.size() == 2 && rows.items == 1;
  return is_list || opens(event) || open.items >= most_positions
             ? *open.path
             : child(*open.path, "column_" + std::to_string(open.items + 1));
}

void KeyPaths::pass(const assay_event& event) {
  constexpr size_t widest_header = 16384;
  Open& open = open_.back();
  ++open.items;
  if (open.may_be_header) {
    open.may_be_header = event.kind == ASSAY_EVENT_STRING && event.text.size <= longest_label &&
                         open.items <= widest_header;
    open.names.emplace_back(open.may_be_header ? sdk::view(event.text) : "");
  }
}

void KeyPaths::enter(const assay_event& event, KeyPath& path) {
  pass(event);
  Open inner{&path, event.kind == ASSAY_EVENT_OBJECT_BEGIN};
  if (const Open& outer = open_.back(); !inner.is_object) {
    inner.may_be_header = outer.is_object ? path.lists_columns : !outer.has_wide_row;
    inner.header = outer.is_object ? outer.header : nullptr;
    inner.has_wide_row = inner.header != nullptr;
  }
  open_.push_back(std::move(inner));
}

void KeyPaths::leave() {
  if (open_.size() == 1) {
    return;
  }
  Open& inner = open_.back();
  Open& outer = open_[open_.size() - 2];
  if (inner.may_be_header && (outer.is_object || is_header(inner.names))) {
    outer.header = std::make_shared<Header>(std::move(inner.names));
  }
  outer.has_wide_row = outer.has_wide_row || (!inner.is_object && inner.items > 1);
  open_.pop_back();
}

// Any other first row may be one of data, whose cells must not become names.
bool KeyPaths::is_header(const Header& names) const {
  return std::ranges::any_of(names, [&](const std::string& name) { return mask_.hides(name); }) &&
         std::ranges::none_of(names,
                              [&](const std::string& name) { return has_spans(mask_, name); });
}

KeyPath& KeyPaths::child(KeyPath& parent, std::string_view name) {
  KeyPath* const last = parent.last_child;
  if (last != nullptr && last->next != nullptr && last->next->name == name) {
    return *(parent.last_child = last->next);
  }
  KeyPath* found = nullptr;
  if (const auto known = parent.children.find(name); known != parent.children.end()) {
    found = known->second;
  } else if (parent.is_kept && kept_.size() < most_kept_paths) {
    found = &kept_.emplace_back();
    describe(*found, parent, name);
    found->is_kept = true;
    parent.children.emplace(found->name, found);
  } else {
    passing_.resize(std::max(passing_.size(), open_.size() + 1));
    describe(passing_[open_.size()] = {}, parent, name);
    return passing_[open_.size()];
  }
  if (last != nullptr) {
    last->next = found;
  }
  return *(parent.last_child = found);
}

void KeyPaths::describe(KeyPath& path, const KeyPath& parent, std::string_view name) const {
  static const std::vector<std::string> lists{"columns", "cols", "fields", "header", "headers"};
  path.name = name;
  path.parent = &parent;
  path.role = pair_role_of(name);
  // An XML element's text and attributes.
  if (name == "#text") {
    path.path = parent.path;
    path.rule = parent.rule;
    path.has_default_name = parent.has_default_name;
  } else {
    name.remove_prefix(name.starts_with('@') ? 1 : 0);
    path.has_spans = has_spans(mask_, name);
    path.path = joined(parent.path, path.has_spans ? Mask::placeholder : name);
    path.rule =
        name.empty() && &parent == &top_ ? Mask::Rule::detect : mask_.rule_for(name, parent.path);
    path.has_default_name = path.rule == Mask::Rule::detect && mask_.default_kind(name);
    path.lists_columns = name.size() <= longest_label && contains(lists, ascii_lower(name));
  }
  const auto planned = std::ranges::lower_bound(plan_, path.path, {}, &KeyMask::path);
  path.planned = planned != plan_.end() && planned->path == path.path ? &*planned : nullptr;
  if (path.rule == Mask::Rule::hide) {
    path.suggested = kind_of_hidden(name);
  } else if (mask_.detector() != nullptr) {
    path.suggested = path.has_default_name && name != "#text" ? mask_.default_kind(name)
                     : path.has_default_name                  ? parent.suggested
                                             : mask_.detector()->suggested_by(path.path);
    path.lookalikes = path.planned != nullptr ? path.planned->lookalikes
                                              : mask_.detector()->lookalikes_under(path.path);
  }
}

} // namespace assay
