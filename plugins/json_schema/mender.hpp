#pragma once

#include "json_schema/item.hpp"

#include <assay/schema.hpp>

namespace assay::json_schema {

// Changes what a schema rejects, and nothing that it accepts.
class Mender {
public:
  Mender(const sdk::Call& call, const sdk::SchemaService& service);

  // Returns whether the document is valid afterwards.
  bool mend_document(Item& document);

private:
  using Schemas = std::vector<sdk::Subschema>;

  std::string_view spend(const Item& item, std::string& scratch);
  uint64_t count_faults(const Schemas& schemas, const Item& item);
  bool passes(const Schemas& schemas, const Item& item) { return count_faults(schemas, item) == 0; }
  bool admits_type(const Schemas& schemas, const Item& item);

  std::vector<std::string> texts(const Schemas& schemas, uint32_t topic,
                                 std::string_view key = {}) const;
  Schemas linked(const Schemas& schemas, uint32_t topic, std::string_view key = {},
                 uint64_t index = 0) const;
  Schemas for_child(const Schemas& schemas, const Item& parent, size_t index) const;
  bool extend(Schemas& schemas, Schemas more) const;
  Schemas brought_in(sdk::Subschema schema, Item& item);

  void mend(Item& item, const Schemas& given);
  void mend_directly(Item& item, const Schemas& schemas);
  void mend_by_branches(Item& item, Schemas schemas);
  Schemas mend_by_alternatives(Item& item, const Schemas& schemas, const Schemas& alternatives);
  void coerce(Item& item, const Schemas& schemas);
  void remove_unevaluated(Item& item, const Schemas& given);
  bool add_default(Item& object, const Schemas& schemas, const std::string& name);
  void add_container(Item& object, const Schemas& schemas, const std::string& name);
  void add_optional_defaults(Item& item, const Schemas& given);

  const sdk::Call& call_;
  const sdk::SchemaService& service_;
  uint64_t effort_left_;
  size_t depth_ = 0;
  size_t added_depth_ = 0;
  bool may_remove_ = true;
};

} // namespace assay::json_schema
