#include "tables/plain_encoder.hpp"

#include "tables/extent.hpp"
#include "workers/job.hpp"

namespace assay::tables {
namespace {

constexpr int64_t null = PlainNumbers::null;
constexpr uint32_t microsecond_digits = 6;

// Any double may be the one that makes a column floating point.
void measure_doubles(const PlainNumbers& numbers, ColumnInfo& column) {
  Extent extent;
  numbers.for_each_chunk([&](size_t, std::span<int64_t> chunk) {
    for (const int64_t bits : chunk) {
      if (bits != null) {
        extent.add(Value::of(std::bit_cast<double>(bits)));
      }
    }
    return !extent.is_floating();
  });
  column.precision = column.scale = 0;
  extent.describe(column);
}

bool is_read_plainly(const PlainNumbers& numbers, const TypingOptions& options,
                     const ColumnInfo& column) {
  if (!column.warnings.empty() || !column.read_as.empty() ||
      (numbers.has_three_decimals() && options.delimiter != ',')) {
    return false;
  }
  if (column.type == ColumnType::real) {
    return column.precision == 0 ? numbers.holds_doubles() : column.precision <= exact_digits;
  }
  return column.type == ColumnType::integer || column.type == ColumnType::date ||
         column.type == ColumnType::datetime;
}

// From the gathered numbers to those of `native`.
class Conversion {
public:
  Conversion(const PlainNumbers& numbers, const ColumnInfo& column)
      : from_doubles_(numbers.holds_doubles() && column.precision > 0),
        shift_(static_cast<int>(column.type == ColumnType::datetime ? microsecond_digits
                                                                    : column.scale) -
               static_cast<int>(numbers.scale())),
        power_(powers_of_ten.at(std::abs(shift_))) {}

  void apply(std::span<int64_t> numbers) const {
    if (shift_ == 0 && !from_doubles_) {
      return;
    }
    const auto factor = static_cast<int64_t>(power_);
    for (int64_t& number : numbers) {
      number = number == null  ? null
               : from_doubles_ ? nearest_integer(std::bit_cast<double>(number) * power_)
               : shift_ > 0    ? number * factor
                               : number / factor;
    }
  }

private:
  bool from_doubles_;
  int shift_; // of the decimal point
  double power_;
};

size_t width_of(const ColumnInfo& column) {
  if (column.precision == 0) {
    return column.type == ColumnType::date ? sizeof(int32_t) : sizeof(int64_t);
  }
  return integer_width(0, static_cast<int64_t>(sdk::power_of_ten(std::min(column.precision, 18U))) -
                              1);
}

} // namespace

void gather_extremes(const PlainNumbers& numbers, Gatherer& extremes) {
  for (const int64_t number : numbers.extremes()) {
    std::string spelling;
    const assay_cell cell = numbers.cell(number, spelling);
    const assay_cell* const column = &cell;
    const uint64_t place = 0;
    extremes.add({sizeof(assay_batch), ASSAY_PLACES_ARE_ROWS, 0, 1, &column, &place});
  }
  extremes.finish(UINT64_MAX);
}

bool write_plain(const JobContext& context, const Gatherer& table, const PlainNumbers& numbers,
                 const TypingOptions& options, BlockWriter& block, ColumnInfo& column) {
  if (numbers.holds_doubles()) {
    measure_doubles(numbers, column);
  }
  if (numbers.null_count() == table.rows() || !is_read_plainly(numbers, options, column)) {
    return false;
  }
  const Conversion conversion(numbers, column);
  const size_t width = width_of(column);
  column.null_count = numbers.null_count();
  column.layout.is_plain = true;
  column.layout.number_width = width;
  std::vector<int64_t> chunk;
  column.layout.codes_at = write_rows(context, table, block, width, [&](const Run& run, char* out) {
    chunk.resize(run.size);
    numbers.read(run.first, chunk);
    conversion.apply(chunk);
    narrow_numbers(chunk, width, out);
  });
  return true;
}

} // namespace assay::tables
