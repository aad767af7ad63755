// Email and IP addresses in text.
#include "detect/checks.hpp"
#include "detect/numbers.hpp"
#include "detect/scan.hpp"

namespace assay::detect {
namespace {

// As it is written, in an address on the web, or to fool a robot.
bool is_at_sign(const Scan& scan, size_t index) {
  const std::string_view gap = scan.gap(index);
  return gap == "@" || gap == "%40" ||
         (gap.size() == 2 && gap[1] == '@' && is_one_of(gap[0], "_-.+\\")) ||
         (values::equal_ignoring_case(scan.spelling(index - 1), "at") && !gap.empty() &&
          is_one_of(gap[0], "])"));
}

bool joins_local_part(std::string_view gap) {
  return gap == "%2B" || (!gap.empty() && gap.size() <= 3 &&
                          gap.find_first_not_of("._+-'") == std::string_view::npos);
}

// The last word of the domain that starts at this word.
std::optional<size_t> end_of_domain(const Scan& scan, size_t first) {
  constexpr size_t most_words = 16;
  std::optional<size_t> last;
  for (size_t index = first + 1; index < first + most_words; ++index) {
    const bool is_spelled_dot = values::equal_ignoring_case(scan.spelling(index), "dot");
    index += is_spelled_dot ? 1 : 0;
    const std::string_view gap = scan.gap(index);
    if (gap == "." || is_spelled_dot) {
      last = scan[index].is(shape::letters) && scan[index].size() >= 2 ? index : last;
    } else if (gap != "-" && gap != "--") {
      break;
    }
  }
  return last && !scan[*last].on(list::file_ending) ? last : std::nullopt;
}

std::optional<std::array<unsigned, 4>> read_ipv4(std::string_view text) {
  std::array<unsigned, 4> parts{};
  for (size_t index = 0; index < parts.size(); ++index) {
    const std::string_view part = index < 3 ? text.substr(0, text.find('.')) : text;
    parts[index] = number_in(part);
    if (!is_all_digits(part) || part.size() > 3 || parts[index] > 255 ||
        (part.size() > 1 && part[0] == '0')) {
      return std::nullopt;
    }
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return parts;
}

bool is_ipv6(std::string_view text) {
  const size_t gap = text.find("::");
  size_t groups = 0;
  size_t longest = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view group = rest.substr(0, rest.find(':'));
    if (group.size() == rest.size() && read_ipv4(group)) {
      groups += 2;
    } else if (group.size() > 4 || !std::ranges::all_of(group, is_hex_digit)) {
      return false;
    } else {
      groups += group.empty() ? 0 : 1;
    }
    longest = std::max(longest, group.size());
    rest.remove_prefix(std::min(rest.size(), group.size() + 1));
  }
  // Times, fingerprints and hardware addresses have only short groups.
  return longest >= 3 &&
         (gap == std::string_view::npos ? groups == 8
                                        : groups >= 2 && groups < 8 && gap == text.rfind("::"));
}

bool is_someones_ipv4(const Scan& scan, size_t first) {
  const auto parts = read_ipv4(scan.spelling(first, first + 3));
  const std::string_view before = scan.gap(first);
  if (!parts || (first > 0 && before == ".") ||
      (scan.gap(first + 4) == "." && scan[first + 4].is(shape::with_digits) &&
       scan[first + 4].size() < 4)) {
    return false;
  }
  const auto [a, b, c, d] = *parts;
  // This machine, a netmask or a whole network.
  if (a == 0 || a == 127 || a == 255 || (c == 0 && d == 0) ||
      (a > 10 && a < 30 && b == 0 && c == 0)) {
    return false;
  }
  const Lists cue = scan.cue_before(first, list::ip | list::version, 3);
  if (cue != 0) {
    return (cue & list::ip) != 0 || (a > 30 && !scan[first - 1].on(list::version));
  }
  const bool follows_product =
      (before == "/" && scan[first - 1].is(shape::capitalised | shape::camel)) ||
      (before == "-" && scan[first - 1].is(shape::letters)) || before.ends_with("==");
  return !follows_product && (a >= 10 || b >= 20 || (c >= 30 && d >= 30));
}

void find_ipv6_at(Scan& scan, size_t first) {
  constexpr size_t longest = 45;
  const size_t begin = scan[first].begin;
  std::string_view address = scan.text().substr(begin, longest + 1);
  const auto* end = std::ranges::find_if(
      address, [](char byte) { return !is_hex_digit(byte) && !is_one_of(byte, ":."); });
  address = address.substr(0, static_cast<size_t>(end - address.begin()));
  if (is_alphanumeric(scan.byte(begin + address.size()))) {
    return;
  }
  while (address.ends_with('.') || (address.ends_with(':') && !address.ends_with("::"))) {
    address.remove_suffix(1);
  }
  if (is_ipv6(address) && std::ranges::any_of(address, is_digit)) {
    scan.add(Kind::ip, begin, begin + address.size());
  }
}

} // namespace

void find_emails(Scan& scan) {
  constexpr size_t most_words = 16;
  if (!scan.may_have_mark("@%])")) {
    return;
  }
  for (size_t domain = 1; domain < scan.size(); ++domain) {
    if (!is_one_of(scan.byte(scan[domain - 1].end), "@%])_-.+\\") || !is_at_sign(scan, domain)) {
      continue;
    }
    const std::string_view sign = scan.gap(domain);
    size_t first = domain - (is_one_of(sign[0], "])") ? 2 : 1);
    const auto last = end_of_domain(scan, domain);
    if (!last || scan[first].shape == 0 || scan[first].is_taken || scan.spelling(first) == "git") {
      continue;
    }
    while (first > 0 && domain - first < most_words && joins_local_part(scan.gap(first))) {
      --first;
    }
    scan.add_words(Kind::email, first, *last);
  }
}

bool is_ip_address(std::string_view value) { return read_ipv4(value) || is_ipv6(value); }

void find_ips(Scan& scan) {
  if (!scan.may_have_mark(".:")) {
    return;
  }
  for (size_t first = 0; first + 1 < scan.size(); ++first) {
    const Word& word = scan[first];
    if (word.is_taken || word.size() > 4) {
      continue;
    }
    const char next = scan.byte(word.end);
    if (next == '.' && word.is(shape::number) && scan[first + 3].is(shape::number) &&
        is_someones_ipv4(scan, first)) {
      scan.add_words(Kind::ip, first, first + 3);
    } else if (next == ':' && word.size() >= 3 && scan[first + 1].size() <= 4 &&
               (scan.gap(first) != ":" || scan[first - 1].is(shape::letters))) {
      find_ipv6_at(scan, first);
    }
  }
}

} // namespace assay::detect
