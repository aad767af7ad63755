#include "schema/service.hpp"

#include "base/error.hpp"
#include "schema/stream.hpp"
#include "workers/documents.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay::schema {
namespace {

constexpr size_t faults_delivered = 1000;

const Node& node_of(const assay_subschema* schema) {
  return *reinterpret_cast<const Node*>(schema);
}
const assay_subschema* handle_of(const Node* node) {
  return reinterpret_cast<const assay_subschema*>(node);
}

struct Answer {
  std::string text;
  const Node* schema = nullptr;
};

Nodes schemas_on(const Node& node, uint32_t topic, std::string_view key, uint64_t index) {
  switch (topic) {
  case ASSAY_SCHEMA_MEMBER:
    return node.for_member(key);
  case ASSAY_SCHEMA_ITEM:
    return {node.for_item(index)};
  case ASSAY_SCHEMA_ALL_OF:
    return node.all_of;
  case ASSAY_SCHEMA_ANY_OF:
    return node.any_of;
  case ASSAY_SCHEMA_ONE_OF:
    return node.one_of;
  case ASSAY_SCHEMA_IF:
    return {node.condition};
  case ASSAY_SCHEMA_THEN:
    return {node.then};
  case ASSAY_SCHEMA_ELSE:
    return {node.otherwise};
  default:
    return {};
  }
}

std::vector<std::string> texts_on(const Node& node, uint32_t topic, std::string_view key) {
  std::vector<std::string> texts;
  if (topic == ASSAY_SCHEMA_TYPES && node.types != all_kinds && !node.never) {
    texts = type_names(*node.source);
  } else if (topic == ASSAY_SCHEMA_DEFAULT && node.fallback != nullptr) {
    texts.push_back(node.fallback->dump());
  } else if (topic == ASSAY_SCHEMA_REQUIRED) {
    texts.assign(node.required.begin(), node.required.end());
  } else if (topic == ASSAY_SCHEMA_PROPERTIES && node.properties.size() > 0) {
    for (const Json::Member& property : (*node.source)["properties"].members()) {
      texts.push_back(property.key);
    }
  } else if (topic == ASSAY_SCHEMA_BARS &&
             std::ranges::any_of(node.for_member(key),
                                 [](const Node* schema) { return schema->direct->never; })) {
    texts.emplace_back(key);
  }
  return texts;
}

std::vector<Answer> answers_on(const Node& node, uint32_t topic, std::string_view key,
                               uint64_t index) {
  std::vector<Answer> answers;
  for (std::string& text : texts_on(node, topic, key)) {
    answers.push_back({std::move(text)});
  }
  for (const Node* schema : schemas_on(node, topic, key, index)) {
    if (schema != nullptr) {
      answers.push_back({"", schema});
    }
  }
  for (const Dependency& dependency : node.dependencies) {
    if (topic == ASSAY_SCHEMA_DEPENDENT && dependency.schema != nullptr) {
      answers.push_back({std::string(dependency.property), dependency.schema});
    }
  }
  return answers;
}

} // namespace

struct Service::Functions {
  static Service& of(void* state) { return *static_cast<Service*>(state); }

  static Account account(const Service& self, const Node& node, std::string_view key,
                         std::string_view json, size_t limit) {
    const Input input = Input::from_bytes(json, self.call_.input().name());
    const Json no_options;
    Reading reading(self.context_, json_format(self.context_.catalog()), input, no_options);
    const bool is_masked = self.hides_ && self.hides_(key);
    std::optional<DocumentMask> mask;
    if (self.hides_ && !is_masked) {
      mask.emplace(self.context_, json_format(self.context_.catalog()));
    }
    Account account;
    try {
      account =
          judge(reading, {self.schema_, {limit, true}}, node, {mask ? &*mask : nullptr, is_masked})
              .account;
    } catch (const MaskedValueTested& tested) {
      (is_masked ? MaskedValueTested(key, node.place) : tested).explain(self.context_.mask());
    }
    reading.require_intact();
    // Whether it can be coerced would tell something of a masked value.
    if (is_masked && account.total > 0) {
      MaskedValueTested(key, node.place).explain(self.context_.mask());
    }
    return account;
  }

  static assay_status check(void* state, const assay_subschema* schema, assay_text key,
                            assay_text json, const assay_schema_fault_sink* sink, uint64_t* count) {
    Account found;
    assay_status status = of(state).call_.shield([&] {
      found = account(of(state), node_of(schema), sdk::view(key), sdk::view(json),
                      sink != nullptr ? faults_delivered : 0);
    });
    *count = found.total;
    for (auto at = found.kept.begin(); at != found.kept.end() && status == ASSAY_OK; ++at) {
      const assay_schema_fault fault{sizeof fault, sdk::text(at->path), sdk::text(at->keyword),
                                     sdk::text(at->name)};
      status = sink->accept(sink->state, &fault);
    }
    return status;
  }

  static assay_status look_up(void* state, const assay_subschema* schema, uint32_t topic,
                              assay_text key, uint64_t index,
                              const assay_schema_answer_sink* sink) {
    std::vector<Answer> answers;
    assay_status status = of(state).call_.shield(
        [&] { answers = answers_on(node_of(schema), topic, sdk::view(key), index); });
    for (auto at = answers.begin(); at != answers.end() && status == ASSAY_OK; ++at) {
      status = sink->accept(sink->state, sdk::text(at->text), handle_of(at->schema));
    }
    return status;
  }

  static assay_status describe_change(void* state, const assay_schema_change* change) {
    return of(state).call_.shield([&] {
      if (of(state).changes_ == nullptr) {
        return;
      }
      Json& entry = of(state).changes_->emplace_back(Json::object(
          {{"path", sdk::view(change->pointer)}, {"action", sdk::view(change->action)}}));
      for (const auto& [name, value] : {std::pair{"from", change->from}, {"to", change->to}}) {
        if (value.size > 0) {
          entry.set(name, Json::parse_bytes(sdk::view(value)));
        }
      }
      entry.set("reason", sdk::view(change->reason));
    });
  }
};

Service::Service(const JobContext& context, PluginCall& call, Schema schema, KeyTest hides)
    : context_(context), call_(call), schema_(std::move(schema)),
      hides_(std::move(hides)), table_{sizeof table_,
                                       this,
                                       handle_of(&schema_.root()),
                                       0,
                                       Functions::check,
                                       Functions::look_up,
                                       Functions::describe_change} {
  call.lend(ASSAY_SCHEMA_ID, &table_);
}

} // namespace assay::schema
