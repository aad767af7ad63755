#include "schema/uri.hpp"

#include "base/text.hpp"
#include "schema/characters.hpp"

namespace assay::schema {
namespace {

std::optional<std::string_view> cut_after(std::string_view& text, char mark) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view after = text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

std::string without_dot_segments(std::string_view path) {
  const std::string root = take(path, "/") ? "/" : "";
  std::vector<std::string> kept;
  bool dots = false;
  each_part(path, '/', [&](std::string_view segment) {
    dots = segment == "." || segment == "..";
    if (!dots) {
      kept.emplace_back(segment);
    } else if (segment == ".." && !kept.empty()) {
      kept.pop_back();
    }
    return true;
  });
  if (dots) {
    kept.emplace_back();
  }
  return root + join(kept, "/");
}

} // namespace

UriParts::UriParts(std::string_view uri) {
  fragment = cut_after(uri, '#');
  query = cut_after(uri, '?');
  if (const size_t colon = uri.find(':'); colon < uri.find('/')) {
    scheme = uri.substr(0, colon);
    uri.remove_prefix(colon + 1);
  }
  if (take(uri, "//")) {
    authority = uri.substr(0, uri.find('/'));
    uri.remove_prefix(authority->size());
  }
  path = uri;
}

std::string resolve_uri(std::string_view base, std::string_view reference) {
  const UriParts from(base);
  UriParts to(reference);
  std::string path(to.path);
  if (!to.scheme && !to.authority) {
    to.authority = from.authority;
    if (path.empty()) {
      path = from.path;
      to.query = to.query ? to.query : from.query;
    } else if (!path.starts_with('/')) {
      const bool bare_host = from.authority && from.path.empty();
      path.insert(0, bare_host ? "/" : from.path.substr(0, from.path.rfind('/') + 1));
    }
  }
  to.scheme = to.scheme ? to.scheme : from.scheme;
  std::string uri = to.scheme ? ascii_lower(*to.scheme) + ':' : "";
  if (to.authority) {
    uri.append("//").append(*to.authority);
  }
  uri += without_dot_segments(path);
  return to.query ? uri.append("?").append(*to.query) : uri;
}

std::string fragment_of(std::string_view uri) {
  return percent_decoded(cut_after(uri, '#').value_or(""));
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() &&
        consists_of(text.substr(at + 1, 2), is_hex_digit)) {
      decoded += static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16));
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

std::string file_uri(std::string_view absolute_path) {
  std::string uri = "file://";
  for (const char letter : absolute_path) {
    uri += is_one_of(letter, "%?#") ? '%' + to_hex({&letter, 1}) : std::string(1, letter);
  }
  return uri;
}

std::optional<std::string> file_path(std::string_view uri) {
  const UriParts parts(uri);
  const std::string_view host = parts.authority.value_or("");
  if (parts.scheme != "file" || (!host.empty() && host != "localhost")) {
    return std::nullopt;
  }
  return percent_decoded(parts.path);
}

std::string pointer_step(std::string_view key) {
  std::string step = "/";
  for (const char letter : key) {
    if (letter == '~' || letter == '/') {
      step += letter == '~' ? "~0" : "~1";
    } else {
      step += letter;
    }
  }
  return step;
}

std::string pointer_key(std::string_view escaped) {
  std::string key;
  while (!escaped.empty()) {
    if (take(escaped, "~0")) {
      key += '~';
    } else if (take(escaped, "~1")) {
      key += '/';
    } else {
      key += escaped.front();
      escaped.remove_prefix(1);
    }
  }
  return key;
}

} // namespace assay::schema
