#include "parquet/statistics.hpp"

#include <limits>

namespace assay::parquet {
namespace {

using Kind = sdk::DataType::Kind;

// Calls `use` with a value of the C++ type that sorts as `type` does.
template <typename Use> auto with_order(const sdk::DataType& type, Use&& use) {
  const bool is_narrow = type.width == 4;
  if (type.width <= 1) {
    return use(std::string_view());
  }
  if (type.kind == Kind::real) {
    return is_narrow ? use(float{}) : use(double{});
  }
  if (type.kind == Kind::unsigned_integer) {
    return is_narrow ? use(uint32_t{}) : use(uint64_t{});
  }
  return is_narrow ? use(int32_t{}) : type.width == 8 ? use(int64_t{}) : use(sdk::Int128{});
}

bool is_nan(const sdk::DataType& type, std::string_view value) {
  return type.kind == Kind::real && std::isnan(sdk::real_number(value));
}

template <typename Key> Bounds bounds_from(const sdk::ValueList& values, size_t first) {
  auto least = sdk::load<Key>(values[first].data());
  Key most = least;
  const char* const bytes = values.bytes.data();
  for (size_t at = first, count = values.size(); at < count; ++at) {
    const auto value = sdk::load<Key>(bytes + at * sizeof(Key));
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  return {std::string(sdk::bytes_of(least)), std::string(sdk::bytes_of(most))};
}

template <> Bounds bounds_from<std::string_view>(const sdk::ValueList& values, size_t first) {
  std::string_view least = values[first];
  std::string_view most = least;
  for (size_t at = first, count = values.size(); at < count; ++at) {
    const std::string_view value = values[at];
    // Most values are settled by their first byte.
    const auto first_of = [](std::string_view text) {
      return text.empty() ? -1 : static_cast<uint8_t>(text[0]);
    };
    least = first_of(value) <= first_of(least) && value < least ? value : least;
    most = first_of(value) >= first_of(most) && value > most ? value : most;
  }
  return {std::string(least), std::string(most)};
}

std::optional<std::string> bound_of(const Leaf& leaf, const std::optional<std::string>& stored) {
  // A bound on bytes may be cut short.
  if (!stored || (leaf.conversion == Leaf::Conversion::none && leaf.type.width == 0)) {
    return stored;
  }
  if (leaf.stored_width > 0 && stored->size() != leaf.stored_width) {
    return std::nullopt;
  }
  sdk::ValueList given;
  given.push_back(*stored);
  sdk::ValueList typed;
  try {
    leaf.convert(given, typed);
  } catch (const Corruption&) {
    return std::nullopt;
  }
  return is_nan(leaf.type, typed.bytes) ? std::nullopt : std::optional(typed.bytes);
}

} // namespace

bool is_less(const sdk::DataType& type, std::string_view left, std::string_view right) {
  return with_order(type, [&]<typename Key>(Key) {
    if constexpr (std::is_same_v<Key, std::string_view>) {
      return left < right;
    } else {
      return sdk::load<Key>(left.data()) < sdk::load<Key>(right.data());
    }
  });
}

void Bounds::widen(const sdk::DataType& type, const sdk::ValueList& values) {
  size_t first = 0;
  while (first < values.size() && is_nan(type, values[first])) {
    ++first;
  }
  if (first < values.size()) {
    widen(type,
          with_order(type, [&]<typename Key>(Key) { return bounds_from<Key>(values, first); }));
  }
}

void Bounds::widen(const sdk::DataType& type, const Bounds& other) {
  if (other.min && (!min || is_less(type, *other.min, *min))) {
    min = other.min;
  }
  if (other.max && (!max || is_less(type, *max, *other.max))) {
    max = other.max;
  }
}

Bounds stated_bounds(const File& file, size_t leaf_index, const Statistics& statistics) {
  const Leaf& leaf = file.schema().leaves[leaf_index];
  const auto& orders = file.footer().column_orders;
  const bool has_order = orders && leaf_index < orders->size() &&
                         ((*orders)[leaf_index].by_type || (*orders)[leaf_index].ieee_total);
  const bool is_signed =
      leaf.physical < Physical::bytes && leaf.type.kind != Kind::unsigned_integer;
  if (leaf.is_ordered && has_order && (statistics.min || statistics.max)) {
    return {bound_of(leaf, statistics.min), bound_of(leaf, statistics.max)};
  }
  if (leaf.is_ordered && is_signed) {
    return {bound_of(leaf, statistics.signed_min), bound_of(leaf, statistics.signed_max)};
  }
  return {};
}

} // namespace assay::parquet
