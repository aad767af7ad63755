#include "masks/table_shape.hpp"

#include "base/text.hpp"
#include "masks/labels.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <set>

namespace assay {
namespace {

constexpr size_t rows_to_read = 200;
constexpr size_t most_witnesses = 2;

struct EnoughRows {};

using Cells = std::span<const std::string_view>;

struct Looks {
  void add(Look look) { ++counts[static_cast<size_t>(look)]; }
  size_t operator[](Look look) const { return counts[static_cast<size_t>(look)]; }
  size_t figures() const { return (*this)[Look::figure] + (*this)[Look::digits]; }
  size_t texts() const { return (*this)[Look::word] + (*this)[Look::contact]; }

  std::array<uint16_t, 5> counts{};
};

bool has_figure(std::string_view cell) {
  return std::ranges::any_of(cell, [](char byte) { return byte >= '0' && byte <= '9'; });
}

// As in "Email:,x", but not "Email:,Phone:".
bool introduces(std::string_view label, std::string_view next) {
  return trim(label).ends_with(':') && !trim(next).empty() && !trim(next).ends_with(':');
}

// An address, or a number with a prefix for dialling. Other contacts could be part numbers.
bool is_plainly_contact(std::string_view contact) {
  return contact.find_first_of("@+(") != std::string_view::npos;
}

// What the first rows of a grid show.
class Head {
public:
  explicit Head(TableShape& shape) : shape_(shape), columns_(shape.names.size()) {}

  void add(Cells cells) {
    std::vector<bool> labels(cells.size());
    for (size_t index = 0; index < cells.size(); ++index) {
      labels[index] = is_label(shape_.mask, cells[index]);
      has_label_ = has_label_ || labels[index];
    }
    if (labels[0] && first_label_.empty()) {
      first_label_ = cells[0];
    }
    if (const Look look = look_of(cells[0]); look != Look::empty && starts_with_names_) {
      starts_with_names_ =
          (look == Look::word || labels[0] || !has_figure(cells[0].substr(0, 1))) &&
          look != Look::contact && first_cells_.emplace(cells[0]).second;
    }
    // A label beside the header's own names starts a second header, not a record's field.
    for (size_t index = 1; labels[0] && index < cells.size(); ++index) {
      starts_with_names_ &=
          cells[index] != shape_.names[index] || look_of(cells[index]) != Look::word;
    }
    lists_lines_ = lists_lines_ || (!labels[0] && names_a_line(cells[0]));
    has_other_topic_ = has_other_topic_ || (labels[0] && topic_of(cells[0]) == Topic::other);
    const bool stands_alone = std::ranges::count(cells, "") + 1 == std::ssize(cells);
    const bool has_figures = std::ranges::any_of(
        cells, [](std::string_view cell) { return has_figure(cell.substr(0, 1)); });
    for (size_t index = 0; index < cells.size(); ++index) {
      Column& column = columns_[index];
      const Look look = look_of(cells[index]);
      column.all.add(look);
      column.with_figures += has_figure(cells[index]) ? 1 : 0;
      column.had_only_figures =
          has_label_ ? column.had_only_figures : column.with_figures == rows_ + 1;
      shape_.columns[index].lists_labels |= labels[index] && has_figures;
      if (const size_t size = label_size(shape_.mask, cells[index]); size > 0 && stands_alone) {
        shape_.columns[index].label = cells[index].substr(0, size - 2);
      }
      if (labels[0]) {
        column.add_labelled(topic_of(cells[0]), cells[index], look);
      }
      const bool follows_label = index > 0 && labels[index - 1];
      const bool precedes_label = index + 1 < cells.size() && labels[index + 1] &&
                                  look == Look::contact &&
                                  fits(topic_of(cells[index + 1]), cells[index]);
      if (follows_label || precedes_label) {
        column.label_beside = cells[follows_label ? index - 1 : index + 1];
        column.is_introduced |= follows_label && introduces(cells[index - 1], cells[index]);
      }
      if (look == Look::contact) {
        Tally& tally = fits(Topic::address, cells[index]) ? column.addresses : column.numbers;
        ++(follows_label || precedes_label ? tally.beside_label : tally.elsewhere);
      }
    }
    ++rows_;
  }

  size_t rows() const { return rows_; }

  void conclude() {
    end_labels_at_amounts();
    const bool on_its_side = lies_on_its_side();
    const bool names_are_values = on_its_side && is_label(shape_.mask, shape_.names[0]);
    for (uint32_t index = 0; index < columns_.size(); ++index) {
      const Column& column = columns_[index];
      TableShape::Column& verdict = shape_.columns[index];
      if (index > 0 && (on_its_side || (starts_with_names_ && has_labelled_contact(column)))) {
        verdict.label = first_label_;
      } else if (column.is_introduced || column.has_contacts_only_beside_labels()) {
        verdict.label = column.label_beside;
      }
      verdict.name_is_value = index > 0 && names_are_values && !shape_.names[index].empty();
    }
    find_values_in_header();
    for (uint32_t index = 0; index < columns_.size(); ++index) {
      if (!shape_.hides(index) && shape_.witnesses.size() < most_witnesses &&
          (columns_[index].with_figures * 2 > rows_ || columns_[index].had_only_figures)) {
        shape_.witnesses.push_back(index);
      }
    }
  }

private:
  struct Tally {
    size_t beside_label = 0;
    size_t elsewhere = 0;
  };

  struct Column {
    void add_labelled(Topic topic, std::string_view cell, Look look) {
      in_labelled_rows.add(look);
      const bool is_number = look == Look::figure || look == Look::digits;
      has_plain_contact |= look == Look::contact && is_plainly_contact(cell);
      has_amount |= is_number && topic != Topic::other && !fits(topic, cell);
      if (look != Look::contact && fits(topic, cell)) {
        (is_number && !is_unlike_amount(cell) ? has_short_number : has_fitting_value) = true;
      }
    }

    // How many of the rows with no label have this look.
    size_t siblings(Look look) const { return all[look] - in_labelled_rows[look]; }

    // A fax number under no label does not free the addresses.
    bool has_contacts_only_beside_labels() const {
      return addresses.elsewhere == 0 &&
             (addresses.beside_label > 0 || (numbers.beside_label > 0 && numbers.elsewhere == 0));
    }

    Looks all;
    Looks in_labelled_rows; // those that start with a label
    bool has_plain_contact = false;
    bool has_fitting_value = false; // though it is no contact, as "Ann <a@x.example>"
    bool has_short_number = false;  // to dial, or an amount
    bool has_amount = false;
    Tally addresses;
    Tally numbers;
    std::string label_beside;
    bool is_introduced = false;
    size_t with_figures = 0;
    bool had_only_figures = false; // above the first label
  };

  // A label above the header runs on to the next one, but amounts beside contacts are not of it.
  void end_labels_at_amounts() {
    std::set<std::string> of_contacts;
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (columns_[index].all[Look::contact] > 0) {
        of_contacts.insert(shape_.columns[index].label);
      }
    }
    for (size_t index = 0; index < columns_.size(); ++index) {
      std::string& label = shape_.columns[index].label;
      const Looks& looks = columns_[index].all;
      if (of_contacts.contains(label) && looks[Look::figure] > 0 &&
          looks.texts() + looks[Look::digits] == 0) {
        label.clear();
      }
    }
  }

  // Not if most other rows have such a number too, as in a column of part numbers.
  bool has_labelled_contact(const Column& column) const {
    const size_t unlike =
        column.siblings(Look::word) + column.siblings(Look::figure) + column.siblings(Look::digits);
    return column.in_labelled_rows[Look::contact] > 0 &&
           (column.has_plain_contact || lists_lines_ ||
            column.siblings(Look::contact) <= 2 * unlike);
  }

  // Whether a label's row has what the label calls for, among things of other kinds.
  bool has_record(const Column& column) const {
    const bool is_mixed = column.all.figures() > 0 && column.all.texts() > 0;
    const bool has_number = column.has_short_number && !column.has_amount &&
                            (lists_lines_ || column.siblings(Look::digits) < column.all.texts());
    return has_labelled_contact(column) ||
           (is_mixed && (has_other_topic_ || column.has_fitting_value || has_number));
  }

  // Its first column has distinct names, as that of totals by channel has too. But an ordinary
  // column holds one kind of thing, and here each holds a whole record.
  bool lies_on_its_side() const {
    if (first_label_.empty() || !starts_with_names_) {
      return false;
    }
    const auto others = std::span(columns_).subspan(1);
    const auto has_amounts = [](const Column& column) {
      return column.in_labelled_rows.figures() > 0 &&
             (column.all.texts() == 0 ||
              (column.in_labelled_rows.texts() == 0 && column.in_labelled_rows[Look::digits] == 0 &&
               column.all.figures() > column.all.texts()));
    };
    const auto is_record = [&](const Column& column) { return has_record(column); };
    return std::ranges::none_of(others, has_amounts) &&
           (std::ranges::any_of(others, is_record) || has_header_of_records());
  }

  // As in "field,Ann,Bob", ",Ann,Bob" or "id,1,2", but not "field,type,description".
  bool has_header_of_records() const {
    static const std::vector<std::string> corners{"", "field", "attribute", "property", "id"};
    const auto describes = [](const std::string& name) {
      const std::string lower = ascii_lower(name);
      return lower.ends_with("type") || lower.ends_with("description");
    };
    const std::string& corner = shape_.names[0];
    return (contains(corners, ascii_lower(trim(corner))) || is_label(shape_.mask, corner)) &&
           std::ranges::none_of(shape_.names, describes);
  }

  // A row such as "Email:,x" or "phone,5550100,5550101" that was taken for the header.
  void find_values_in_header() {
    const std::string* label = nullptr;
    for (size_t index = 0; index < columns_.size(); ++index) {
      const std::string& name = shape_.names[index];
      const Look look = look_of(name);
      if (const size_t size = label_size(shape_.mask, name);
          size > 0 && look_of(name.substr(size)) >= Look::digits) {
        shape_.columns[index] = {name.substr(0, size - 2), true};
      } else if (label != nullptr && (look == Look::contact || look == Look::digits ||
                                      (label == &name - 1 && introduces(*label, name)))) {
        shape_.columns[index] = {*label, true};
      } else if (is_label(shape_.mask, name)) {
        label = &name;
      }
    }
  }

  TableShape& shape_;
  std::vector<Column> columns_;
  size_t rows_ = 0;
  bool has_label_ = false;
  std::string first_label_;      // of the first column
  bool has_other_topic_ = false; // among the labels of the first column
  bool lists_lines_ = false;     // the first column has `Fax` or the like
  bool starts_with_names_ = true;
  std::set<std::string, std::less<>> first_cells_;
};

} // namespace

TableShape::TableShape(const Mask& rules, std::vector<std::string> written)
    : mask(rules), names(std::move(written)), columns(names.size()) {}

void TableShape::read_labels_above(const Json& facts, uint32_t table) {
  const LabelsAbove labels = labels_above(mask, facts, table, names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    if (const auto found = labels.find(names[index]); found != labels.end()) {
      columns[index].label = found->second;
    }
  }
}

void TableShape::read_as_grid(const Scan& scan) {
  if (names.empty()) {
    return;
  }
  is_grid = true;
  Head head(*this);
  std::vector<uint32_t> all(names.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::string_view> cells(names.size());
  try {
    scan(all, [&](const assay_batch& batch) {
      for (uint64_t row = 0; row < batch.rows; ++row) {
        if (head.rows() == rows_to_read) {
          throw EnoughRows{};
        }
        take_row(batch, row, cells);
        head.add(cells);
      }
    });
  } catch (const EnoughRows&) {
    // That is how a scan is stopped.
  }
  head.conclude();
}

void TableShape::read_pairs(const Scan& scan) {
  const PairColumns pairs(mask, names);
  if (pairs.columns().empty()) {
    return;
  }
  std::mutex mutex;
  const std::function hide = [&](uint32_t column, std::string_view label) {
    const std::lock_guard lock(mutex);
    // The least, so that it is the same however threads interleave.
    if (columns[column].label.empty() || label < columns[column].label) {
      columns[column].label = label;
    }
  };
  scan(pairs.columns(), [&](const assay_batch& batch) {
    std::vector<std::string_view> cells(pairs.columns().size());
    for (uint64_t row = 0; row < batch.rows; ++row) {
      take_row(batch, row, cells);
      pairs.add(cells, hide);
    }
  });
}

PairColumns::PairColumns(const Mask& mask, const std::vector<std::string>& names) : mask_(mask) {
  for (uint32_t index = 0; index < names.size(); ++index) {
    if (const Role role = role_of(names[index]); role != Role::none && !mask.hides(names[index])) {
      columns_.push_back(index);
      roles_.push_back(role);
    }
  }
  if (std::ranges::none_of(roles_, gives_name) || std::ranges::none_of(roles_, gives_value)) {
    columns_.clear();
  }
}

void PairColumns::add(std::span<const std::string_view> cells,
                      const std::function<void(uint32_t, std::string_view)>& hide) const {
  for (size_t name = 0; name < cells.size(); ++name) {
    if (!gives_name(roles_[name]) || !mask_.hides(cells[name])) {
      continue;
    }
    // A name such as "What is your email?" is no label, and hides only contacts.
    const bool labels = is_label(mask_, cells[name]);
    for (size_t value = 0; value < cells.size(); ++value) {
      const Look look = look_of(cells[value]);
      if (gives_value(roles_[value]) && (labels || look == Look::contact) &&
          pair_hides(roles_[name], cells[name], roles_[value], look, cells[value])) {
        hide(columns_[value], cells[name]);
      }
    }
  }
}

} // namespace assay
