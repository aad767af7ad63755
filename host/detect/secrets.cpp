// Secrets that have a shape, or a place in a command or an address. labels.cpp finds the rest.
#include "detect/scan.hpp"

namespace assay::detect {
namespace {

// How its issuer starts a token, and the fewest bytes that it has in all.
struct TokenFormat {
  std::string_view prefix;
  size_t shortest;
};

constexpr auto token_formats = std::to_array<TokenFormat>({
    {"AKIA", 20},
    {"ASIA", 20}, // AWS
    {"ghp_", 30},
    {"gho_", 30},
    {"ghu_", 30},
    {"ghs_", 30},
    {"ghr_", 30},
    {"github_pat_", 40}, // GitHub
    {"glpat-", 24},
    {"glrt-", 24},
    {"gldt-", 24},
    {"glptt-", 24}, // GitLab
    {"sk_live_", 18},
    {"sk_test_", 18},
    {"rk_live_", 18},
    {"rk_test_", 18},
    {"whsec_", 24}, // Stripe
    {"xoxb-", 20},
    {"xoxp-", 20},
    {"xoxa-", 20},
    {"xoxr-", 20},
    {"xoxs-", 20},
    {"xoxe", 20},
    {"xapp-", 20}, // Slack
    {"AIza", 35},
    {"ya29.", 30},
    {"GOCSPX-", 28}, // Google
    {"sk-", 30},
    {"gsk_", 40},
    {"hf_", 33},
    {"r8_", 36}, // language models
    {"npm_", 36},
    {"pypi-", 50},
    {"rubygems_", 40},
    {"dckr_pat_", 30}, // packages
    {"SG.", 40},
    {"xkeysib-", 40},
    {"key-", 36}, // mail
    {"shpat_", 36},
    {"shpss_", 36},
    {"shpca_", 36},
    {"shppa_", 36}, // Shopify
    {"sq0atp-", 28},
    {"sq0csp-", 40}, // Square
    {"dop_v1_", 60},
    {"dapi", 36},
    {"hvs.", 28},
    {"glsa_", 40},
    {"lin_api_", 40},
    {"ntn_", 40},
    {"secret_", 45},
    {"ATATT", 60},
    {"PMAK-", 50},
    {"sbp_", 40},
    {"tskey-", 30},
    {"AGE-SECRET-KEY-", 60},
    {"eyJ", 36}, // JWT
    {"hooks.slack.com/services/", 50},
});

constexpr std::array<bool, 256> starts_token = [] {
  std::array<bool, 256> starts{};
  for (const TokenFormat& format : token_formats) {
    starts.at(static_cast<uint8_t>(format.prefix[0])) = true;
  }
  return starts;
}();

constexpr size_t longest_token = 16384;
constexpr size_t shortest_random_word = 8;

bool is_base64(char byte) { return is_alphanumeric(byte) || is_one_of(byte, "+/="); }

bool is_random(const Word& word) {
  return word.size() >= shortest_random_word && word.is(shape::mixed | shape::camel | shape::upper);
}

// Long, with capitals, small letters and digits that take turns more often than in a name from
// code.
bool is_generated(std::string_view word) {
  constexpr size_t shortest = 24;
  if (word.size() < shortest || std::ranges::none_of(word, is_upper) ||
      std::ranges::none_of(word, is_lower) || std::ranges::none_of(word, is_digit)) {
    return false;
  }
  size_t turns = 0;
  for (size_t at = 1; at < word.size(); ++at) {
    turns +=
        is_upper(word[at]) != is_upper(word[at - 1]) || is_digit(word[at]) != is_digit(word[at - 1])
            ? 1
            : 0;
  }
  return turns * 5 >= word.size() * 2;
}

// The bytes from `begin` that pass the test, up to a limit that keeps the search linear.
template <typename Test> std::string_view run_at(const Scan& scan, size_t begin, Test test) {
  const std::string_view rest =
      scan.text().substr(std::min(begin, scan.text().size()), longest_token);
  return rest.substr(0, static_cast<size_t>(std::ranges::find_if_not(rest, test) - rest.begin()));
}

void find_token_at(Scan& scan, size_t first) {
  constexpr size_t reach = 8;
  size_t random = first;
  while (!is_random(scan[random]) && random < first + reach &&
         is_one_of(scan.byte(scan[random].end), "_-./")) {
    ++random;
  }
  if (!is_random(scan[random])) {
    return;
  }
  const size_t begin = scan[first].begin;
  const auto* format = std::ranges::find_if(token_formats, [&](const TokenFormat& each) {
    return each.prefix[0] == scan.byte(begin) && scan.text().substr(begin).starts_with(each.prefix);
  });
  if (format == token_formats.end()) {
    return;
  }
  const bool is_path = format->prefix.ends_with('/');
  std::string_view token = run_at(scan, begin, [&](char byte) {
    return is_alphanumeric(byte) || is_one_of(byte, "_-.") || (is_path && byte == '/');
  });
  token = token.substr(0, token.find_last_not_of('.') + 1);
  if (token.size() >= format->shortest && scan[random].end <= begin + token.size()) {
    scan.add(Kind::secret, begin, begin + token.size());
  }
}

// From the line that opens a private key to the one that closes it, or to where it is cut off.
void find_private_key_at(Scan& scan, size_t index) {
  constexpr std::string_view dashes = "-----";
  const std::string_view rest = scan.text().substr(scan[index].end, longest_token);
  const size_t label_end = rest.substr(0, 40).find(dashes);
  if (!scan.gap(index).ends_with(dashes) || label_end == std::string_view::npos ||
      rest.substr(0, label_end).find("PRIVATE KEY") == std::string_view::npos) {
    return;
  }
  size_t end = rest.find(dashes, label_end + dashes.size());
  end = end == std::string_view::npos ? end : rest.find(dashes, end + dashes.size());
  const size_t body = scan[index].end + label_end + dashes.size();
  scan.add(Kind::secret, scan[index].begin - dashes.size(),
           end != std::string_view::npos ? scan[index].end + end + dashes.size()
                                         : body + run_at(scan, body, [](char byte) {
                                                    return is_base64(byte) ||
                                                           is_one_of(byte, "\r\n\\");
                                                  }).size());
}

// A file may be read line by line, and then a key's body comes without the line that opens it.
bool is_line_of_key(std::string_view text) {
  return (text.size() == 64 || text.size() == 70) && std::ranges::all_of(text, is_base64) &&
         std::ranges::count_if(text, is_upper) > 12 && std::ranges::count_if(text, is_lower) > 12 &&
         std::ranges::any_of(text, is_digit);
}

// The password of `scheme://user:password@host`, or the key of `scheme://key@host`.
void find_password_in_address(Scan& scan, size_t index) {
  constexpr size_t longest = 512;
  constexpr size_t shortest_key = 20;
  const size_t begin = scan[index].end + std::string_view("://").size();
  std::string_view authority = scan.text().substr(begin, longest);
  authority = authority.substr(0, authority.find_first_of(" \t\r\n\"<>"));
  if (const Word& user = scan[index + 1]; user.begin == begin && scan.byte(user.end) == '@' &&
                                          is_random(user) && user.size() >= shortest_key) {
    scan.add(Kind::secret, begin, user.end);
  }
  const size_t colon = authority.find(':');
  const size_t first_sign = authority.find('@', colon);
  if (first_sign == std::string_view::npos || authority.find('/') < colon) {
    return;
  }
  const size_t sign = authority.substr(0, authority.find('/', first_sign)).rfind('@');
  const std::string_view password = authority.substr(colon + 1, sign - colon - 1);
  const size_t digits_end = password.find_first_not_of("0123456789");
  const bool is_port = digits_end != 0 && digits_end != std::string_view::npos &&
                       is_one_of(password[digits_end], "/?");
  if (!is_port && !password.starts_with("${")) {
    scan.add(Kind::secret, begin + colon + 1, begin + sign);
  }
}

// As `crypt` and its heirs write them: `$2b$12$...`.
void find_password_hash_at(Scan& scan, size_t index) {
  constexpr size_t shortest = 40;
  constexpr std::array<std::string_view, 8> schemes{"2a", "2b", "2y",      "5",
                                                    "6",  "y",  "argon2i", "argon2id"};
  if (std::ranges::find(schemes, scan.spelling(index)) == schemes.end()) {
    return;
  }
  const size_t begin = scan[index].begin - 1;
  const size_t size = run_at(scan, begin, [](char byte) {
                        return is_base64(byte) || is_one_of(byte, "$.,");
                      }).size();
  if (size >= shortest) {
    scan.add(Kind::secret, begin, begin + size);
  }
}

// `mysql -pPASSWORD` and `curl -u user:PASSWORD`.
void find_password_in_option(Scan& scan, size_t index) {
  constexpr size_t reach = 24;
  const auto follows = [&](std::string_view program) {
    for (size_t back = 1; back <= reach && scan.gap(index - back + 1).find_first_of(";|&\n") ==
                                               std::string_view::npos;
         ++back) {
      if (scan.spelling(index - back).starts_with(program)) {
        return true;
      }
    }
    return false;
  };
  const auto is_in_argument = [](char byte) { return !is_one_of(byte, " \t\r\n\"'"); };
  const std::string_view option = scan.spelling(index);
  size_t begin = scan[index].begin + 1;
  if ((option == "u" || option == "user") && follows("curl")) {
    const std::string_view login = run_at(scan, scan[index + 1].begin, is_in_argument);
    if (login.find(':') == std::string_view::npos || scan[index + 1].shape == 0) {
      return;
    }
    begin = scan[index + 1].begin + login.find(':') + 1;
  } else if (!option.starts_with('p') || scan.gap(index) != " -" ||
             !(follows("mysql") || follows("mariadb"))) {
    return;
  }
  begin += is_one_of(scan.byte(begin), "\"'") ? 1 : 0;
  scan.add(Kind::secret, begin, begin + run_at(scan, begin, is_in_argument).size());
}

// What follows the scheme in an HTTP `Authorization` header.
void find_credentials_after(Scan& scan, size_t index) {
  constexpr size_t shortest = 12;
  if (!scan.follows_space(index + 1) || scan[index + 1].is_taken) {
    return;
  }
  const size_t begin = scan[index + 1].begin;
  const std::string_view token =
      run_at(scan, begin, [](char byte) { return is_base64(byte) || is_one_of(byte, "_-.~"); });
  if (token.size() >= shortest &&
      (is_random(scan[index + 1]) || std::ranges::any_of(token, is_digit))) {
    scan.add(Kind::secret, begin, begin + token.size());
  }
}

} // namespace

void find_secrets(Scan& scan) {
  if (scan.has_shape(shape::mixed) && is_line_of_key(values::trim(scan.text()))) {
    scan.add(Kind::secret, 0, scan.text().size());
  }
  const bool has_random_word = scan.has_shape(shape::mixed | shape::camel | shape::upper);
  if (!has_random_word && !scan.may_have_mark("@-")) {
    return;
  }
  for (size_t index = 0; index < scan.size(); ++index) {
    const Word& word = scan[index];
    if (word.is_taken) {
      continue;
    }
    if (scan.byte(word.end) == ':' && scan.text().substr(word.end).starts_with("://")) {
      find_password_in_address(scan, index);
    }
    if (scan.byte(word.begin - 1) == '-' && scan.gap(index).starts_with(" -")) {
      find_password_in_option(scan, index);
    }
    if (!has_random_word) {
      continue;
    }
    const std::string_view spelling = scan.spelling(index);
    if (spelling == "BEGIN") {
      find_private_key_at(scan, index);
    } else if (spelling == "Bearer" || (spelling == "Basic" && scan[index - 1].on(list::secret))) {
      find_credentials_after(scan, index);
    } else if (scan.byte(word.end) == '$' && scan.byte(word.begin - 1) == '$') {
      find_password_hash_at(scan, index);
    } else if (starts_token[static_cast<uint8_t>(spelling[0])]) {
      find_token_at(scan, index);
    }
    // A key that was pasted into a sentence.
    if (!word.is_taken && is_generated(spelling) && scan.gap(index).ends_with(' ') &&
        scan[index - 1].is(shape::lower) &&
        (scan[index - 1].on(list::key) || !scan[index - 1].on(list::identifier | list::code))) {
      scan.add(Kind::secret, word.begin, word.begin + run_at(scan, word.begin, is_base64).size());
    }
  }
}

} // namespace assay::detect
