#include "schema/addresses.hpp"

#include "base/text.hpp"
#include "schema/characters.hpp"
#include "schema/uri.hpp"

#include <idn2.h>

namespace assay::schema {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_extra(char letter, Script script) {
  return script == Script::international && !is_ascii(letter);
}

bool is_plain_label(std::string_view label) {
  return !label.empty() && label.size() <= 63 && label.front() != '-' && label.back() != '-' &&
         consists_of(label, [](char letter) { return is_alphanumeric(letter) || letter == '-'; });
}

// The ASCII form of a label given in either form, or nothing if IDNA2008 forbids it.
std::optional<std::string> registered_label(const char* unicode, const char* ascii) {
  uint8_t* result = nullptr;
  const int status = idn2_register_u8(reinterpret_cast<const uint8_t*>(unicode),
                                      reinterpret_cast<const uint8_t*>(ascii), &result, 0);
  std::optional<std::string> label;
  if (status == IDN2_OK && result != nullptr) {
    label = reinterpret_cast<const char*>(result);
  }
  idn2_free(result);
  return label;
}

bool is_label(std::string_view label) {
  if (!is_plain_label(label)) {
    return false;
  }
  const bool encoded = label.size() >= 4 && label[2] == '-' && label[3] == '-' &&
                       ascii_lower(label.substr(0, 2)) == "xn";
  return !encoded || registered_label(nullptr, ascii_lower(label).c_str());
}

bool is_mailbox_name(std::string_view name, Script script) {
  if (name.size() < 2 || name.front() != '"' || name.back() != '"') {
    return each_part(name, '.', [&](std::string_view atom) {
      return !atom.empty() && consists_of(atom, [&](char letter) {
        return is_alphanumeric(letter) || is_one_of(letter, "!#$%&'*+-/=?^_`{|}~") ||
               is_extra(letter, script);
      });
    });
  }
  bool escaped = false;
  const auto is_quoted = [&](char letter) {
    const bool fits =
        (letter >= ' ' && letter <= '~' && (escaped || letter != '"')) || is_extra(letter, script);
    escaped = !escaped && letter == '\\';
    return fits;
  };
  return consists_of(name.substr(1, name.size() - 2), is_quoted) && !escaped;
}

// Whether `text` has only unreserved characters, sub-delimiters, escapes and `others`.
bool is_uri_text(std::string_view text, std::string_view others, Script script) {
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool fits =
        letter == '%' ? at + 2 < text.size() && consists_of(text.substr(at + 1, 2), is_hex_digit)
                      : is_alphanumeric(letter) || is_one_of(letter, others) ||
                            is_one_of(letter, "-._~!$&'()*+,;=") || is_extra(letter, script);
    if (!fits) {
      return false;
    }
  }
  return true;
}

bool is_future_address(std::string_view text) {
  const size_t dot = text.find('.');
  return dot != npos && dot > 1 && dot + 1 < text.size() && is_one_of(text[0], "vV") &&
         consists_of(text.substr(1, dot - 1), is_hex_digit) && text.find('%') == npos &&
         is_uri_text(text, ":", Script::ascii);
}

bool is_authority(std::string_view text, Script script) {
  if (const size_t at = text.find('@'); at != npos) {
    if (!is_uri_text(text.substr(0, at), ":", script)) {
      return false;
    }
    text.remove_prefix(at + 1);
  }
  if (const size_t colon = text.rfind(':');
      colon != npos && consists_of(text.substr(colon + 1), is_digit)) {
    text = text.substr(0, colon);
  }
  if (text.ends_with(']') && take(text, "[")) {
    text.remove_suffix(1);
    return is_ipv6(text) || is_future_address(text);
  }
  return is_uri_text(text, "", script);
}

bool is_scheme(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && consists_of(text, [](char letter) {
    return is_alphanumeric(letter) || is_one_of(letter, "+-.");
  });
}

} // namespace

bool is_ipv4(std::string_view text) {
  size_t parts = 0;
  const auto is_octet = [&](std::string_view part) {
    ++parts;
    return !part.empty() && consists_of(part, is_digit) && (part.size() == 1 || part[0] != '0') &&
           (part.size() < 3 || (part.size() == 3 && part <= "255"));
  };
  return each_part(text, '.', is_octet) && parts == 4;
}

bool is_ipv6(std::string_view text) {
  size_t groups = 0;
  const auto is_group = [&](std::string_view part) {
    const bool dotted = part.end() == text.end() && is_ipv4(part);
    groups += dotted ? 2 : 1;
    return dotted || (!part.empty() && part.size() <= 4 && consists_of(part, is_hex_digit));
  };
  const auto are_groups = [&](std::string_view run) {
    return run.empty() || each_part(run, ':', is_group);
  };
  const size_t gap = text.find("::");
  return gap == npos
             ? are_groups(text) && groups == 8
             : are_groups(text.substr(0, gap)) && are_groups(text.substr(gap + 2)) && groups < 8;
}

bool is_hostname(std::string_view text) {
  return text.size() <= 253 && each_part(text, '.', is_label);
}

bool is_idn_hostname(std::string_view text) {
  std::string dotted;
  while (!text.empty()) {
    if (take(text, "\u3002") || take(text, "\uFF0E") || take(text, "\uFF61")) {
      dotted += '.';
    } else {
      dotted += text.front();
      text.remove_prefix(1);
    }
  }
  std::vector<std::string> labels;
  const auto encode = [&](std::string_view part) {
    const std::string label(part);
    const auto ascii =
        consists_of(label, is_ascii) ? label : registered_label(label.c_str(), nullptr);
    labels.push_back(ascii.value_or(""));
    return ascii.has_value();
  };
  return dotted.find('\0') == npos && each_part(dotted, '.', encode) &&
         is_hostname(join(labels, "."));
}

bool is_email(std::string_view text, Script script) {
  const size_t at = text.rfind('@');
  if (at == npos || !is_mailbox_name(text.substr(0, at), script)) {
    return false;
  }
  std::string_view domain = text.substr(at + 1);
  if (domain.ends_with(']') && take(domain, "[")) {
    domain.remove_suffix(1);
    return take(domain, "IPv6:") ? is_ipv6(domain) : is_ipv4(domain);
  }
  return script == Script::ascii ? is_hostname(domain) : is_idn_hostname(composed(domain));
}

bool is_uri_reference(std::string_view text, Script script) {
  const UriParts parts(text);
  return (!parts.scheme || is_scheme(*parts.scheme)) &&
         is_authority(parts.authority.value_or(""), script) &&
         is_uri_text(parts.path, "/:@", script) &&
         is_uri_text(parts.query.value_or(""), "/:@?", script) &&
         is_uri_text(parts.fragment.value_or(""), "/:@?", script);
}

bool is_uri(std::string_view text, Script script) {
  return UriParts(text).scheme && is_uri_reference(text, script);
}

bool is_url(std::string_view text) {
  const UriParts parts(text);
  const std::string scheme = ascii_lower(parts.scheme.value_or(""));
  std::string_view host = parts.authority.value_or("");
  host.remove_prefix(host.find('@') + 1);
  return (scheme == "http" || scheme == "https" || scheme == "ftp") && !host.empty() &&
         host[0] != ':' && is_uri_reference(text, Script::international);
}

} // namespace assay::schema
