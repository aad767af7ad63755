// The scanner's rarer paths: the prolog, comments, instructions, CDATA and namespaces.
#include "xml_core/scanner.hpp"

#include "common/utf8.hpp"

#include <strings.h>

namespace assay::xml {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view xmlns_uri = "http://www.w3.org/2000/xmlns/";
const std::string xml_uri = "http://www.w3.org/XML/1998/namespace";

bool same_letters(std::string_view text, std::string_view lower) {
  return text.size() == lower.size() && strncasecmp(text.data(), lower.data(), text.size()) == 0;
}

const char* after(std::string_view bytes, size_t from, std::string_view closer) {
  const size_t found = bytes.find(closer, from);
  return found == none ? nullptr : bytes.data() + found + closer.size();
}

const char* skip_doctype(std::string_view bytes) {
  bool in_subset = false;
  for (const char* next = bytes.begin(); next != nullptr && next < bytes.end();) {
    const std::string_view rest(next, bytes.end());
    if (*next == '"' || *next == '\'') {
      next = after(rest, 1, rest.substr(0, 1));
    } else if (rest.starts_with("<!--")) {
      next = after(rest, 4, "-->");
    } else if (rest.starts_with("<?")) {
      next = after(rest, 2, "?>");
    } else if (*next == '>' && !in_subset) {
      return next + 1;
    } else {
      in_subset = *next == '[' || (in_subset && *next != ']');
      ++next;
    }
  }
  return nullptr;
}

} // namespace

std::string Tag::value(std::string_view local_name) const {
  std::string decoded;
  for (const Attribute& attribute : attributes) {
    if (attribute.name.local() == local_name && attribute.name.prefix() != "xmlns") {
      append_decoded(decoded, attribute.raw, Written::attribute);
      break;
    }
  }
  return decoded;
}

const char* Scanner::read_unusual_name(const char* next, Name& name) {
  name = {next, next, skip_name(next)};
  if (name.end != next && *name.end == ':') {
    name.local_begin = name.end + 1;
    name.end = skip_name(name.local_begin);
  }
  return name.end == name.local_begin ? refuse() : name.end;
}

const char* Scanner::skip_declaration(std::string_view bytes) {
  constexpr std::string_view opener = "<?xml";
  bytes.remove_prefix(common::bom_size(bytes));
  if (!bytes.starts_with(opener) || !is_space(bytes[opener.size()])) {
    started_ = true;
    return bytes.data();
  }
  const char* next = bytes.data() + opener.size();
  const auto take = [&](std::string_view name, std::string_view& value) {
    const char* begin = skip_spaces(next);
    const char* end = skip_ascii_name(begin);
    if (begin != next && std::string_view(begin, end) == name) {
      end = read_value(end, bytes.end(), value);
      next = end == nullptr ? begin : end;
    }
  };
  std::string_view version;
  std::string_view encoding = "utf-8";
  std::string_view standalone = "no";
  take("version", version);
  take("encoding", encoding);
  take("standalone", standalone);
  next = skip_spaces(next);
  started_ = next[0] == '?' && next[1] == '>' && (standalone == "yes" || standalone == "no") &&
             (prolog_ == Prolog::vouched || (version == "1.0" && same_letters(encoding, "utf-8")));
  return started_ ? next + 2 : refuse();
}

const char* Scanner::skip_other_markup(std::string_view bytes) {
  if (bytes.starts_with("<!--")) {
    const char* end = after(bytes, 4, "--");
    if (end == nullptr) {
      return nullptr;
    }
    return *end == '>' ? end + 1 : refuse();
  }
  if (bytes.starts_with("<![CDATA[") && depth_ > 0) {
    return after(bytes, 9, "]]>");
  }
  if (bytes.starts_with("<!DOCTYPE") && prolog_ == Prolog::vouched && root_tag_.empty()) {
    return skip_doctype(bytes);
  }
  if (bytes[1] != '?') {
    return refuse();
  }
  const std::string_view target(bytes.data() + 2, skip_name(bytes.data() + 2));
  const std::string_view rest = bytes.substr(2 + target.size());
  const bool well_named = !target.empty() && !same_letters(target, "xml") &&
                          (is_space(rest[0]) || rest.starts_with("?>"));
  return well_named ? after(rest, 0, "?>") : refuse();
}

const std::string* Scanner::uri_of(std::string_view prefix) const {
  for (size_t index = bindings_.size(); index-- > 0;) {
    if (bindings_[index].prefix == prefix) {
      return &bindings_[index].uri;
    }
  }
  return prefix == "xml" ? &xml_uri : nullptr;
}

bool Scanner::bind(std::string_view prefix, std::string_view raw_uri) {
  std::string uri;
  append_decoded(uri, raw_uri, Written::attribute);
  if (bindings_.size() == max_bindings || prefix == "xmlns" || uri == xmlns_uri ||
      (prefix == "xml") != (uri == xml_uri) || (uri.empty() && !prefix.empty())) {
    return false;
  }
  binding_depth_ = depth_ + 1;
  bindings_.push_back({std::string(prefix), std::move(uri), binding_depth_});
  return true;
}

bool Scanner::enter_namespaces(const Tag& tag) {
  for (const auto& [name, raw] : tag.attributes) {
    if ((name.whole() == "xmlns" && !bind("", raw)) ||
        (name.prefix() == "xmlns" && !bind(name.local(), raw))) {
      return false;
    }
  }
  for (size_t index = 0; index < tag.attributes.size(); ++index) {
    const Name& name = tag.attributes[index].name;
    if (!name.has_prefix() || name.prefix() == "xmlns") {
      continue;
    }
    const std::string* uri = uri_of(name.prefix());
    if (uri == nullptr) {
      return false;
    }
    for (const Attribute& earlier : tag.attributes.first(index)) {
      if (earlier.name.has_prefix() && earlier.name.local() == name.local() &&
          earlier.name.prefix() != "xmlns" && *uri_of(earlier.name.prefix()) == *uri) {
        return false;
      }
    }
  }
  if (depth_ > 0) {
    return !tag.name.has_prefix() || uri_of(tag.name.prefix()) != nullptr;
  }
  const std::string* uri = uri_of(tag.name.prefix());
  if (!root_tag_.empty() || (uri == nullptr && tag.name.has_prefix())) {
    return false;
  }
  root_tag_ = uri == nullptr || uri->empty() ? "" : "{" + *uri + "}";
  root_tag_ += tag.name.local();
  return true;
}

void Scanner::leave_namespaces() {
  while (!bindings_.empty() && bindings_.back().depth > depth_) {
    bindings_.pop_back();
  }
  binding_depth_ = bindings_.empty() ? 0 : bindings_.back().depth;
}

bool Scanner::make_room(const Name& name) {
  if (depth_ == open_.size()) {
    if (depth_ + 1 == max_depth) {
      return false;
    }
    open_.emplace_back();
  }
  if (name.whole().size() > block_size) {
    long_names_ += name.whole();
  }
  return true;
}

std::string Scanner::open_tags() const {
  std::string tags;
  size_t long_offset = 0;
  auto binding = bindings_.begin();
  for (size_t depth = 1; depth <= depth_; ++depth) {
    const Open& open = open_[depth - 1];
    const bool is_long = open.size > block_size;
    tags.append("<").append(is_long ? &long_names_[long_offset] : open.name.data(), open.size);
    long_offset += is_long ? open.size : 0;
    for (; binding != bindings_.end() && binding->depth == depth; ++binding) {
      tags.append(binding->prefix.empty() ? " xmlns" : " xmlns:").append(binding->prefix) += "='";
      for (const char byte : binding->uri) {
        if (is_space(byte) || byte == '<' || byte == '&' || byte == '\'') {
          tags.append("&#").append(std::to_string(byte)) += ';';
        } else {
          tags += byte;
        }
      }
      tags += '\'';
    }
    tags += '>';
  }
  return tags;
}

} // namespace assay::xml
