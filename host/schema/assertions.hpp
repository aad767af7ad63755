// The parts of keywords that look at a value without applying a schema to it.
#pragma once

#include "schema/node.hpp"

namespace assay::schema {

// Throws MaskedValueTested if the keywords of `node` would look into what is masked in `value`.
void guard_masked(const Node& node, const Value& value);

uint64_t character_count(std::string_view text);
// Of an array, with its folded items.
uint64_t item_count(const Value& array);
uint64_t distinct_key_count(const Value& object);
bool has_member(const Value& object, std::string_view key);
// The indexes of two equal items, or none.
std::vector<uint64_t> equal_items(const Value& array);

} // namespace assay::schema
