// A column's kind. Its header and values are heard first; what they leave open is decided with the
// table's other columns.
#include "detect/columns.hpp"

#include "detect/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace assay::detect {
namespace {

constexpr std::array<std::string_view, kind_names.size()> plurals{
    "email addresses", "phone numbers",  "card numbers",     "bank accounts", "national ids",
    "IP addresses",    "people's names", "street addresses", "birth dates",   "secrets"};

// Chance can make a few values pass a check, or be names.
constexpr size_t enough_values = 4;
constexpr size_t many_values = 20;

using Verdict = std::optional<Judgement>;

std::string_view plural_of(Kind kind) { return plurals.at(static_cast<size_t>(kind)); }

// `reason` has a place for the kind.
Judgement judged(Kind kind, double share, fmt::format_string<std::string_view> reason) {
  return {kind, std::min(share, 1.0), fmt::format(reason, plural_of(kind)), {}};
}

// What the columns that are already judged say of the others.
struct TableEvidence {
  bool has_people = false;
  bool has_birth_dates = false;
  std::unordered_set<uint64_t> mailbox_words;
};

// Of amounts written as `612 345 678`, some start as phone numbers do.
bool has_amounts(const Evidence& column) {
  return column.thousands >= 0.9 && column.found_as(Kind::phone) < 0.7 &&
         column.values >= enough_values;
}

// Shapes that little else has need no header, and overrule one.
Verdict by_shape(const Evidence& column) {
  const Header& header = column.header;
  const Kinds lookalikes = header.lookalikes();
  Evidence::ByKind found = column.found;
  found.at(static_cast<size_t>(Kind::card)) =
      std::max(column.found_as(Kind::card), column.checked_cards);
  const auto* most = std::ranges::max_element(found);
  const auto kind = static_cast<Kind>(most - found.begin());
  if (kind == Kind::card) {
    const bool is_chance =
        *most < 0.6 * column.long_numbers ||
        (column.values < enough_values && (lookalikes.has(kind) || column.found_as(kind) == 0));
    if (is_chance) {
      return std::nullopt;
    }
  } else if (lookalikes.has(kind) && !(kind == Kind::phone && column.with_plus > 0.5)) {
    return std::nullopt;
  }
  if ((kind == Kind::ip && (*most < 0.7 * column.dotted_quads || column.small_quads > 0.7)) ||
      (kind == Kind::phone && has_amounts(column))) {
    return std::nullopt;
  }
  if (kind == Kind::phone && *most >= 0.2 && *most < 0.5 && column.phone_shapes >= 0.9) {
    return judged(kind, *most, "the values look like {}");
  }
  if (kind == Kind::address && *most >= 0.2 && *most + column.address_shapes >= 0.9 &&
      !header.is_for_things()) {
    return judged(kind, std::max(*most, column.address_shapes), "the values look like {}");
  }
  if (std::accumulate(found.begin(), found.end(), 0.0) < 0.5 || *most < 0.3) {
    return std::nullopt;
  }
  return header.kinds.has(kind) ? judged(kind, *most, "the name and the values both say {}")
                                : judged(kind, *most, "the values look like {}");
}

Verdict by_header(const Evidence& column) {
  const Header& header = column.header;
  const auto* most = std::ranges::max_element(column.fitting);
  const auto kind = static_cast<Kind>(most - column.fitting.begin());
  if (*most < (header.is_plain ? 0.3 : 0.6) ||
      (kind == Kind::person_name && column.organisations > 0.8) ||
      (kind != Kind::person_name && kind != Kind::secret && column.is_categorical)) {
    return std::nullopt;
  }
  return judged(kind, *most, "the name says {}, and the values fit");
}

// With no value to judge, what comes later is hidden.
Verdict by_header_alone(const Evidence& column) {
  const Header& header = column.header;
  for (size_t index = 0; index < kind_names.size() && column.values == 0; ++index) {
    if (const auto kind = static_cast<Kind>(index); header.is_plain && header.kinds.has(kind)) {
      return judged(kind, 0, "the name says {}");
    }
  }
  return std::nullopt;
}

Verdict by_check_digits(const Evidence& column) {
  if (column.values < enough_values || column.checked_ids < 0.9 ||
      column.header.lookalikes().has(Kind::national_id)) {
    return std::nullopt;
  }
  return judged(Kind::national_id, column.checked_ids, "the values pass the check of {}");
}

double share_in_mailboxes(const Evidence& column, const TableEvidence& table) {
  const auto is_in_mailbox = [&](const std::vector<uint64_t>& words) {
    return std::ranges::any_of(words,
                               [&](uint64_t word) { return table.mailbox_words.contains(word); });
  };
  return static_cast<double>(std::ranges::count_if(column.name_candidates, is_in_mailbox)) /
         static_cast<double>(std::max<size_t>(column.values, 1));
}

// With no help from the header but that it does not speak against it.
bool looks_like_names(const Evidence& column, const TableEvidence& table) {
  const Header& header = column.header;
  const double known = column.known_names();
  const double possible = column.possible_names();
  const bool is_likely =
      table.has_people || header.has(list::name | list::name_part | list::person);
  const double needed = is_likely ? 0.4 : 0.55;
  // The names of cars, wines and dishes hold a person's name here and there.
  const bool is_doubtful = !header.is_opaque && !header.is_bare_name && !header.has(list::person);
  if (column.organisations >= 0.25 ||
      ((is_doubtful || column.repeats) && column.several_words > 0.5 && column.full_names < 0.75 &&
       column.listed_names < 0.3)) {
    return false;
  }
  if (column.full_names >= needed && possible >= 0.7) {
    return column.values > 1 || header.has(list::name);
  }
  if (column.values < enough_values || (column.labels < 0.8 && !header.has(list::name))) {
    return false;
  }
  if (known >= needed && possible >= 0.75 && column.places < 0.25) {
    return is_likely || header.is_unknown || known >= 0.8;
  }
  // The lists know only some names of each country, and fewer surnames than first names.
  const bool are_full = column.several_words >= 0.9 && possible >= 0.85;
  const bool are_surnames = table.has_people && header.is_unknown && column.places < 0.35 &&
                            possible + column.named_places >= 0.7;
  return known >= 0.15 && column.values >= 2 * enough_values && (are_full || are_surnames);
}

Verdict as_names(const Evidence& column, const TableEvidence& table) {
  const Header& header = column.header;
  const double known = column.known_names();
  const double possible = column.possible_names();
  if (header.has(list::place_field) || column.values == 0) {
    return std::nullopt;
  }
  if (const double share = share_in_mailboxes(column, table);
      share >= 0.5 && possible >= 0.5 && column.values >= enough_values) {
    return judged(Kind::person_name, std::max(share, known),
                  "the values are {} that the table's email addresses hold too");
  }
  if (column.places - column.named_places > known) {
    return std::nullopt;
  }
  // The `Name` in a file about a team or an event may well be a person's, and so may a `Vendor`.
  if (header.is_for_things()) {
    const bool are_people = header.is_bare_name
                                ? column.listed_names >= 0.4 || (table.has_people && known >= 0.5)
                                : column.listed_names >= 0.75 && column.values >= enough_values;
    return are_people ? judged(Kind::person_name, known, "the values look like {}") : Verdict();
  }
  const bool is_named = header.is_bare_name || (header.has(list::name) && header.is_for_people());
  if (header.is_for_people() || (is_named && table.has_people)) {
    const bool fits = known >= 0.25 || (possible + column.named_places >= 0.7 &&
                                        (column.several_words >= 0.7 || is_named));
    return fits ? judged(Kind::person_name, possible, "the name and the values both suggest {}")
                : Verdict();
  }
  return looks_like_names(column, table)
             ? judged(Kind::person_name, known, "the values look like {}")
             : Verdict();
}

// Over a working life or more, and mostly long ago.
bool spreads_like_births(const std::vector<unsigned>& years) {
  return years.size() >= enough_values && years.front() >= 1900 &&
         years.back() - years.front() >= 15 && years.front() <= 1992 &&
         years[years.size() / 2] <= 2002;
}

// Under a header that says nothing, in a table of people.
Verdict by_neighbours(const Evidence& column, const TableEvidence& table) {
  const Header& header = column.header;
  if (!table.has_people) {
    return std::nullopt;
  }
  // Beside the birth dates, other old dates are of joining or of marriage.
  if (!table.has_birth_dates && column.dates >= 0.9 && spreads_like_births(column.years) &&
      (header.is_opaque || (header.is_unknown && column.years.back() <= 2012))) {
    return judged(Kind::birth_date, column.dates,
                  "the table is about people, and the dates are spread like {}");
  }
  const bool may_be_contact =
      header.is_opaque ||
      (header.has(list::person) && !header.has(list::identifier | list::code | list::about));
  const double phones = column.bare_phones + column.found_as(Kind::phone);
  if (may_be_contact && phones >= 0.9 && column.values >= enough_values) {
    return judged(Kind::phone, phones, "the table is about people, and the values look like {}");
  }
  if (header.is_unknown && column.address_shapes >= 0.7 && column.values >= enough_values &&
      (column.found_as(Kind::address) >= 0.1 || column.rare_streets >= 0.5)) {
    return judged(Kind::address, column.address_shapes,
                  "the table is about people, and the values look like {}");
  }
  return std::nullopt;
}

// Among many titles or places, or a few that come again and again, some are named after someone.
bool has_titles(const Evidence& column, const TableEvidence& table) {
  if (column.labels < 0.8 || column.header.has(list::person | list::free_text)) {
    return false;
  }
  if (column.repeats && column.values < many_values) {
    return column.full_names > 0 && column.listed_names < 0.2;
  }
  const bool may_be_mixed = table.has_people && column.organisations + column.places < 0.3;
  return column.values >= many_values && column.listed_names < (may_be_mixed ? 0.03 : 0.15) &&
         column.full_names < 0.4;
}

// Beside a column of single names stands the name's other part, which the lists may not know.
Verdict as_other_part(const Evidence& column, const Evidence& neighbour,
                      const Verdict& its_verdict) {
  const bool is_beside_part =
      its_verdict && its_verdict->kind == Kind::person_name && neighbour.several_words < 0.3;
  const double share = column.possible_names() + column.named_places;
  if (!is_beside_part || !column.header.is_opaque || column.repeats || share < 0.6 ||
      column.places > 0.4 || column.labels < 0.8 || column.values < enough_values) {
    return std::nullopt;
  }
  return judged(Kind::person_name, share,
                "the next column holds a part of {}, and this one looks like another part");
}

Judgement left_open(const Evidence& column, const TableEvidence& table) {
  const Header& header = column.header;
  Judgement open;
  open.lookalikes = header.lookalikes();
  if (column.long_numbers >= 0.8 && column.values >= enough_values && column.checked_cards < 0.4) {
    open.lookalikes.add(Kind::card);
    open.lookalikes.add(Kind::national_id);
  }
  if (has_amounts(column)) {
    open.lookalikes.add(Kind::phone);
  }
  if (column.dotted_quads >= 0.8 && column.values >= enough_values) {
    open.lookalikes.add(Kind::ip);
  }
  if (has_titles(column, table)) {
    open.lookalikes.add(Kind::person_name);
  }
  for (size_t index = 0; index < kind_names.size() && open.reason.empty(); ++index) {
    if (const auto kind = static_cast<Kind>(index); header.kinds.has(kind)) {
      open.reason = fmt::format("the name suggests {}, but the values do not", plural_of(kind));
    }
  }
  return open;
}

} // namespace

std::vector<Judgement> judge_columns(const Rules& rules, std::span<const ColumnSample> columns,
                                     std::string_view table_name) {
  std::vector<Evidence> evidence;
  std::vector<Verdict> verdicts;
  TableEvidence table;
  for (const ColumnSample& sample : columns) {
    Evidence& column = evidence.emplace_back(gather_evidence(rules, sample, table_name));
    Verdict& verdict = verdicts.emplace_back();
    for (const auto judge : {by_shape, by_header, by_header_alone, by_check_digits}) {
      verdict = verdict ? verdict : judge(column);
    }
    table.has_birth_dates |= verdict && verdict->kind == Kind::birth_date;
    table.mailbox_words.merge(column.mailbox_words);
  }
  for (const auto judge : {as_names, as_names, by_neighbours}) {
    table.has_people = std::ranges::any_of(verdicts, [](const Verdict& verdict) {
      // Firms have addresses and phones too.
      return verdict && verdict->kind != Kind::address && verdict->kind != Kind::phone &&
             verdict->kind != Kind::secret && verdict->kind != Kind::ip;
    });
    for (size_t index = 0; index < columns.size(); ++index) {
      verdicts[index] = verdicts[index] ? verdicts[index] : judge(evidence[index], table);
    }
  }
  const std::vector<Verdict> earlier = verdicts;
  for (size_t index = 0; index < columns.size(); ++index) {
    for (const size_t beside : {index - 1, index + 1}) {
      if (!verdicts[index] && beside < columns.size()) {
        verdicts[index] = as_other_part(evidence[index], evidence[beside], earlier[beside]);
      }
    }
  }
  std::vector<Judgement> judgements;
  for (size_t index = 0; index < columns.size(); ++index) {
    const Verdict& verdict = verdicts[index];
    judgements.push_back(!verdict                          ? left_open(evidence[index], table)
                         : rules.kinds.has(*verdict->kind) ? *verdict
                                                           : Judgement{});
  }
  return judgements;
}

} // namespace assay::detect
