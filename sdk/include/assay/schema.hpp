#pragma once

#include <assay/plugin.hpp>
#include <assay/schema.h>

#include <vector>

namespace assay::sdk {

using Subschema = const assay_subschema*;

class SchemaService {
public:
  struct Fault {
    std::string pointer;
    std::string keyword;
    std::string name;
  };
  struct Answer {
    std::string text;
    Subschema schema;
  };

  // Nothing if the job has no schema.
  static std::optional<SchemaService> of(const Call& call) {
    const auto* table =
        static_cast<const assay_schema_service*>(call.abi()->service(call.abi(), ASSAY_SCHEMA_ID));
    return table != nullptr ? std::optional(SchemaService(call, table)) : std::nullopt;
  }

  Subschema root() const { return table_->root; }
  bool wants_optional_defaults() const { return table_->wants_optional_defaults != 0; }

  uint64_t count_faults(Subschema schema, std::string_view key, std::string_view json) const {
    uint64_t count = 0;
    proceed_if_ok(table_->check(table_->state, schema, text(key), text(json), nullptr, &count));
    return count;
  }

  std::vector<Fault> faults(Subschema schema, std::string_view key, std::string_view json) const {
    List<Fault> list{call_};
    const assay_schema_fault_sink sink{
        sizeof sink, &list, [](void* state, const assay_schema_fault* fault) {
          return List<Fault>::add(state, view(fault->pointer), view(fault->keyword),
                                  view(fault->name));
        }};
    uint64_t count = 0;
    proceed_if_ok(table_->check(table_->state, schema, text(key), text(json), &sink, &count));
    return std::move(list.entries);
  }

  std::vector<Answer> look_up(Subschema schema, uint32_t topic, std::string_view key = {},
                              uint64_t index = 0) const {
    List<Answer> list{call_};
    const assay_schema_answer_sink sink{sizeof sink, &list,
                                        [](void* state, assay_text answer, Subschema found) {
                                          return List<Answer>::add(state, view(answer), found);
                                        }};
    proceed_if_ok(table_->look_up(table_->state, schema, topic, text(key), index, &sink));
    return std::move(list.entries);
  }

  void describe_change(std::string_view pointer, std::string_view action, std::string_view from,
                       std::string_view to, std::string_view reason) const {
    const assay_schema_change change{sizeof change, text(pointer), text(action),
                                     text(from),    text(to),      text(reason)};
    proceed_if_ok(table_->describe_change(table_->state, &change));
  }

private:
  template <typename Entry> struct List {
    const assay_call* call;
    std::vector<Entry> entries{};

    template <typename... Parts> static assay_status add(void* state, Parts... parts) {
      auto& self = *static_cast<List*>(state);
      return guarded(self.call, [&] { self.entries.push_back({owned(parts)...}); });
    }
  };

  static std::string owned(std::string_view part) { return std::string(part); }
  static Subschema owned(Subschema part) { return part; }

  SchemaService(const Call& call, const assay_schema_service* table)
      : call_(call.abi()), table_(table) {}

  const assay_call* call_;
  const assay_schema_service* table_;
};

} // namespace assay::sdk
