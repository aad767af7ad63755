#include "schema/value.hpp"

#include "schema/decimal.hpp"

#include <xxhash.h>

#include <array>
#include <random>

namespace assay::schema {
namespace {

void append(std::vector<Value>& values, const Json& json, std::string_view key) {
  const size_t at = values.size();
  Value& value = values.emplace_back();
  value.key_data = key.data();
  value.key_size = static_cast<uint32_t>(key.size());
  value.kind = json.type();
  if (value.is_container()) {
    value.fold = nullptr;
    value.size = static_cast<uint32_t>(json.items().size() + json.members().size());
  } else {
    value.text_data = json.text().data();
    value.size = json.is_true() ? 1 : static_cast<uint32_t>(json.text().size());
  }
  for (const Json& item : json.items()) {
    append(values, item, {});
  }
  for (const Json::Member& member : json.members()) {
    append(values, member.value, member.key);
  }
  values[at].extent = static_cast<uint32_t>(values.size() - at);
}

bool has_members_of(const Value& constant, const Value& value, bool compare) {
  for (const Value& member : value) {
    auto match = constant.begin();
    while (match != constant.end() && (*match).key() != member.key()) {
      ++match;
    }
    if (match == constant.end() || (compare && !equals(*match, member))) {
      return false;
    }
  }
  return true;
}

Fingerprint digest(const void* bytes, size_t size, Kind kind) {
  static const uint64_t seed = uint64_t{std::random_device()()} << 32U | std::random_device()();
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, seed + static_cast<uint64_t>(kind));
  return {hash.low64, hash.high64};
}

Fingerprint digest(std::string_view text, Kind kind) {
  return digest(text.data(), text.size(), kind);
}

Fingerprint joined(Fingerprint first, Fingerprint second, Kind kind) {
  const Fingerprint pair[] = {first, second};
  return digest(pair, sizeof pair, kind);
}

Fingerprint scalar_fingerprint(const Value& value) {
  if (value.kind == Kind::string) {
    return digest(value.text(), value.kind);
  }
  if (value.kind == Kind::number) {
    return digest(Decimal(value.text()).canonical(), value.kind);
  }
  return digest(value.size == 0 ? "0" : "1", value.kind);
}

} // namespace

std::string_view kind_name(Kind kind) {
  constexpr std::array names{"null", "boolean", "number", "string", "array", "object"};
  return names.at(static_cast<size_t>(kind));
}

std::vector<Value> flatten(const Json& json) {
  std::vector<Value> values;
  append(values, json, {});
  return values;
}

bool equals(const Value& constant, const Value& value) {
  if (constant.kind != value.kind) {
    return false;
  }
  switch (value.kind) {
  case Kind::number:
    return constant.text() == value.text() || Decimal(constant.text()) == Decimal(value.text());
  case Kind::string:
    return constant.text() == value.text();
  case Kind::object:
    return has_members_of(constant, value, true) && has_members_of(value, constant, false);
  case Kind::array:
    for (auto left = constant.begin(), right = value.begin();
         left != constant.end() && right != value.end(); ++left, ++right) {
      if (!equals(*left, *right)) {
        return false;
      }
    }
    break;
  default:
    break;
  }
  return constant.size == value.size;
}

Fingerprint fingerprint(const Value& value) {
  if (!value.is_container()) {
    return scalar_fingerprint(value);
  }
  // Walking backwards meets the children first, so no recursion is needed.
  thread_local std::vector<Fingerprint> done;
  done.clear();
  for (const Value* at = &value + value.extent; at-- != &value;) {
    Fingerprint sum;
    for (const Value& child : *at) {
      if (at->kind == Kind::array) {
        sum = joined(sum, done.back(), Kind::array);
      } else {
        const Fingerprint member =
            joined(digest(child.key(), Kind::string), done.back(), Kind::object);
        sum = {sum.low + member.low, sum.high + member.high};
      }
      done.pop_back();
    }
    done.push_back(at->is_container() ? digest(&sum, sizeof sum, at->kind)
                                      : scalar_fingerprint(*at));
  }
  return done.back();
}

} // namespace assay::schema
