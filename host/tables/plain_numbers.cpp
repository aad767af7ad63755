#include "tables/plain_numbers.hpp"

#include "tables/native.hpp"
#include "tables/short_digits.hpp"
#include "tables/stored.hpp"
#include "tables/table.hpp"

#include <bit>

namespace assay::tables {
namespace {

using Kind = sdk::DataType::Kind;
using Chunk = std::array<int64_t, PlainNumbers::chunk_size>;
constexpr int64_t null = PlainNumbers::null;

int64_t power_of_ten(uint32_t exponent) { return static_cast<int64_t>(powers_of_ten[exponent]); }

uint32_t highest_bit(uint32_t mask) { return std::bit_width(mask | 1U) - 1; }

bool can_multiply(int64_t number, int64_t factor) {
  int64_t product = 0;
  return !__builtin_mul_overflow(number, factor, &product);
}

// `number_at(index)` reads one of the column's values. A number that passes for NULL is refused.
template <typename NumberAt>
bool read_values(const sdk::ColumnView& column, size_t first, std::span<int64_t> numbers,
                 NumberAt number_at) {
  const sdk::ArrayView values = column.values;
  const sdk::ArrayView rows = column.indexes.value_or(values);
  const bool is_indexed = column.indexes.has_value();
  bool fits = true;
  for (size_t row = first; int64_t & number : numbers) {
    const size_t at = is_indexed ? rows.number<uint32_t>(row) : row;
    const bool is_null = rows.is_null(row++) || values.is_null(at);
    number = is_null ? null : number_at(at);
    fits &= is_null || number != null;
  }
  return fits;
}

bool read_values(const sdk::ColumnView& column, size_t first, std::span<int64_t> numbers) {
  const sdk::ArrayView values = column.values;
  const sdk::DataType type = column.type;
  if (type.kind == Kind::real) {
    return read_values(column, first, numbers, [&](size_t at) {
      return sdk::load<int64_t>(stored_cell(type, values[at]).data);
    });
  }
  if (type.kind != Kind::unsigned_integer && type.width == sizeof(int64_t)) {
    return read_values(column, first, numbers,
                       [&](size_t at) { return values.number<int64_t>(at); });
  }
  return read_values(column, first, numbers, [&](size_t at) {
    const sdk::Int128 number = sdk::whole_number(type, values[at]);
    return number == static_cast<int64_t>(number) ? static_cast<int64_t>(number) : null;
  });
}

} // namespace

void narrow_numbers(std::span<const int64_t> numbers, size_t width, char* out) {
  with_integer_type(width, [&]<typename Number>(Number) {
    std::ranges::transform(numbers, reinterpret_cast<Number*>(out), [](int64_t number) {
      return static_cast<Number>(std::max<int64_t>(number, null_number<Number>));
    });
  });
}

bool PlainNumbers::takes(const sdk::DataType& type) {
  return type.kind == Kind::real ? type.width == sizeof(double)
                                 : type.kind >= Kind::integer && type.kind <= Kind::timestamp &&
                                       type.kind != Kind::time && type.scale < powers_of_ten.size();
}

PlainNumbers::PlainNumbers(Workspace& workspace, const std::optional<sdk::DataType>& stored_type)
    : workspace_(&workspace), type_(stored_type), bytes_(workspace) {}

uint32_t PlainNumbers::scale() const { return type_ ? type_->scale : highest_bit(decimals_); }

bool PlainNumbers::add(size_t first, std::span<const assay_cell> cells) {
  for (size_t done = 0; done < cells.size(); done += chunk_size) {
    if (!add_chunk(first + done, cells.subspan(done, std::min(chunk_size, cells.size() - done)))) {
      return false;
    }
  }
  return true;
}

bool PlainNumbers::add_chunk(size_t first, std::span<const assay_cell> cells) {
  for (size_t row = 0; kind_ == ASSAY_CELL_NULL && row < cells.size(); ++row) {
    kind_ = cells[row].kind;
  }
  const uint32_t kind = kind_;
  if (kind != ASSAY_CELL_UNTYPED && kind != ASSAY_CELL_NUMBER && kind != ASSAY_CELL_NULL) {
    return false;
  }
  const uint32_t old_scale = scale();
  Chunk numbers;
  std::array<uint8_t, chunk_size> decimals;
  uint32_t seen = decimals_;
  uint32_t padded = padded_decimals_;
  for (size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].kind == ASSAY_CELL_NULL) {
      numbers[row] = null;
      continue;
    }
    const std::string_view text = text_of(cells[row]);
    values::PlainNumber number{static_cast<int64_t>(short_digits(text, old_scale, '.')), old_scale};
    if (number.digits < 0 || cells[row].kind != kind) {
      const auto plain = plain_number(text);
      if (!plain || (plain->digits == 0 && text[0] == '-') || cells[row].kind != kind) {
        return false;
      }
      number = *plain;
    }
    numbers[row] = number.digits;
    decimals[row] = number.decimals;
    seen |= 1U << number.decimals;
    padded |= static_cast<uint32_t>(text.back() == '0') << number.decimals;
  }
  // Zeros may fill a fraction to the fewest decimals that any has, as in 1.50 or 2.0, and no
  // further. Each value then has one spelling.
  if ((padded & seen & (seen - 1)) != 0) {
    return false;
  }
  const uint32_t new_scale = highest_bit(seen);
  for (size_t row = 0; !std::has_single_bit(seen) && row < cells.size(); ++row) {
    if (numbers[row] != null &&
        __builtin_mul_overflow(numbers[row], power_of_ten(new_scale - decimals[row]),
                               &numbers[row])) {
      return false;
    }
  }
  if (const int64_t factor = power_of_ten(new_scale - old_scale);
      factor > 1 && least_ <= greatest_) {
    if (!can_multiply(least_, factor) || !can_multiply(greatest_, factor)) {
      return false;
    }
    least_ *= factor;
    greatest_ *= factor;
    rewrite(integer_width(least_, greatest_), factor);
  }
  decimals_ = seen;
  padded_decimals_ = padded;
  store(first, std::span(numbers).first(cells.size()));
  return true;
}

bool PlainNumbers::add(size_t first, const sdk::ColumnView& column, size_t rows) {
  Chunk chunk;
  for (size_t done = 0; done < rows; done += chunk_size) {
    const auto numbers = std::span(chunk).first(std::min(chunk_size, rows - done));
    if (!read_values(column, done, numbers)) {
      return false;
    }
    store(first + done, numbers);
  }
  return true;
}

void PlainNumbers::store(size_t first, std::span<const int64_t> numbers) {
  int64_t least = least_;
  int64_t greatest = greatest_;
  uint64_t nulls = 0;
  for (const int64_t number : numbers) {
    nulls += number == null ? 1 : 0;
    least = std::min(least, number == null ? INT64_MAX : number);
    greatest = std::max(greatest, number);
  }
  least_ = least;
  greatest_ = greatest;
  null_count_ += nulls;
  if (const size_t width = integer_width(least, greatest); width > width_) {
    rewrite(width, 1);
  }
  bytes_.grow_to((first + numbers.size()) * width_);
  narrow_numbers(numbers, width_, &bytes_[first * width_]);
}

void PlainNumbers::rewrite(size_t width, int64_t factor) {
  Buffer<char> bytes(*workspace_, size() * width);
  for_each_chunk([&](size_t first, std::span<int64_t> numbers) {
    for (int64_t& number : numbers) {
      number = number == null ? null : number * factor;
    }
    narrow_numbers(numbers, width, &bytes[first * width]);
    return true;
  });
  bytes_ = std::move(bytes);
  width_ = width;
}

void PlainNumbers::read(size_t first, std::span<int64_t> numbers) const {
  with_integer_type(width_, [&]<typename Number>(Number) {
    const auto* held = reinterpret_cast<const Number*>(bytes_.begin()) + first;
    std::transform(held, held + numbers.size(), numbers.begin(),
                   [](Number number) { return number == null_number<Number> ? null : number; });
  });
}

void PlainNumbers::for_each_chunk(
    const std::function<bool(size_t, std::span<int64_t>)>& use) const {
  Chunk chunk;
  for (size_t first = 0; first < size(); first += chunk_size) {
    const auto numbers = std::span(chunk).first(std::min(chunk_size, size() - first));
    read(first, numbers);
    if (!use(first, numbers)) {
      return;
    }
  }
}

assay_cell PlainNumbers::cell(int64_t number, std::string& spelling) const {
  if (number == null) {
    return {};
  }
  const sdk::Int128 wide = number;
  if (type_) {
    return stored_cell(*type_, spelling = sdk::bytes_of(wide).substr(0, type_->width));
  }
  spelling.clear();
  sdk::spell({Kind::decimal, sizeof wide, static_cast<uint8_t>(scale())}, sdk::bytes_of(wide),
             spelling);
  for (uint32_t decimals = scale(); decimals_ % (1U << decimals) != 0 && spelling.ends_with('0');
       --decimals) {
    spelling.pop_back();
  }
  if (spelling.ends_with('.')) {
    spelling.pop_back();
  }
  return {spelling.data(), static_cast<uint32_t>(spelling.size()), kind_};
}

std::vector<int64_t> PlainNumbers::extremes() const {
  if (least_ > greatest_) {
    return {};
  }
  int64_t finest = least_;
  int64_t step = power_of_ten(scale());
  for_each_chunk([&](size_t, std::span<int64_t> numbers) {
    for (const int64_t number : numbers) {
      for (; number != null && number % step != 0; step /= 10) {
        finest = number;
      }
    }
    return step > 1;
  });
  return {least_, greatest_, finest};
}

} // namespace assay::tables
