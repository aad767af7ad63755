// The host's side of assay/schema.h.
#pragma once

#include "schema/schema.hpp"
#include "workers/job.hpp"

#include <assay/schema.h>

namespace assay::schema {

class Service {
public:
  // Lends `schema` to `call`, and must outlive the plugin's work. A schema that tests a member
  // whose key `hides` picks makes `call.finish` throw a refusal.
  Service(const JobContext& context, PluginCall& call, Schema schema, KeyTest hides = {});
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  // From now on, adds each change that the plugin describes to `changes`, values included, as
  // {path, action, from?, to?, reason}.
  void list_changes_in(Json::Array& changes) { changes_ = &changes; }

  void ask_for_optional_defaults() { table_.wants_optional_defaults = 1; }

private:
  struct Functions;

  const JobContext& context_;
  PluginCall& call_;
  Schema schema_;
  KeyTest hides_;
  Json::Array* changes_ = nullptr;
  assay_schema_service table_;
};

} // namespace assay::schema
