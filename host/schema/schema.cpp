#include "schema/schema.hpp"

#include "base/error.hpp"
#include "schema/compiler.hpp"
#include "schema/evaluator.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_map>

namespace assay::schema {
namespace {

const Schema& meta_schema(Draft draft) {
  static std::array<std::once_flag, 5> once;
  static std::array<Schema, 5> compiled;
  const auto index = static_cast<size_t>(draft);
  std::call_once(once.at(index), [&] {
    const std::string uri(meta_schema_uri(draft));
    compiled.at(index) = Schema::compile(*built_in_schema(uri), {.formats = false, .uri = uri});
  });
  return compiled.at(index);
}

Schema custom_meta_schema(const std::string& uri, const SchemaOptions& options) {
  // A meta-schema may lead back to the schema that names it.
  thread_local bool compiling = false;
  if (compiling) {
    return Schema::compile(true, {});
  }
  struct Compiling {
    Compiling() { compiling = true; }
    ~Compiling() { compiling = false; }
  } const mark;
  return Schema::compile(Json::object({{"$ref", uri}}),
                         {.formats = false, .load = options.load, .hides = options.hides});
}

void vet(const Place& place, const Dialect& dialect, const SchemaOptions& options) {
  const bool custom = !dialect.custom_meta_schema.empty();
  const Schema meta =
      custom ? custom_meta_schema(dialect.custom_meta_schema, options) : meta_schema(dialect.draft);
  const Account account = Evaluator(meta, {.limit = 1, .closest_only = true})
                              .account(meta.root(), flatten(*place.json).front());
  if (account.total == 0) {
    return;
  }
  const Violation& first = account.kept.front();
  const Json params = first.params();
  const Json* choices = custom ? nullptr : params.find("allowedValues");
  fail("the schema is not valid under {}: {}{} {}{}",
       custom ? dialect.custom_meta_schema : draft_name(dialect.draft), place.name, first.path,
       first.message(), choices != nullptr ? " " + choices->dump() : "");
}

// Throws Error if some schema applies itself to the same value again, which would never end.
void refuse_loops(const std::deque<Node>& nodes) {
  enum class State : uint8_t { unseen, open, done };
  std::unordered_map<const Node*, State> states;
  std::vector<std::pair<const Node*, Nodes>> trail{{nullptr, {}}};
  for (size_t at = nodes.size(); at-- > 0;) {
    if (nodes[at].combines) {
      trail.front().second.push_back(&nodes[at]);
    }
  }
  while (!trail.empty()) {
    auto& [node, unvisited] = trail.back();
    if (unvisited.empty()) {
      states[node] = State::done;
      trail.pop_back();
      continue;
    }
    const Node* next = unvisited.back();
    unvisited.pop_back();
    State& state = states[next];
    if (state == State::open) {
      fail("the schema has a reference loop: {} leads back to {} without moving into the instance",
           node->place, next->place);
    }
    if (state == State::unseen) {
      state = State::open;
      trail.emplace_back(next, next->in_place());
    }
  }
}

bool asserts_nothing(const Node& node) {
  return node.types == all_kinds && node.tested == 0 && node.constants.empty() &&
         node.unevaluated_items == nullptr && node.unevaluated_properties == nullptr;
}

bool only_refers(const Node& node) {
  return node.all_of.size() == 1 && asserts_nothing(node) && node.in_place().size() == 1;
}

// Such as a data file, another kind of schema, or definitions alone. `{}` and `true` are meant so.
bool is_empty_by_mistake(const Node& root) {
  const Json& source = *root.source;
  return asserts_nothing(root) && !root.combines && !source.has("format") &&
         std::ranges::any_of(source.members(),
                             [](const Json::Member& member) { return member.key != "$schema"; });
}

void shorten_references(std::deque<Node>& nodes) {
  // Backwards, as a chain's later links then lead straight to its end.
  for (size_t at = nodes.size(); at-- > 0;) {
    for (Node& node = nodes[at]; only_refers(*node.direct);) {
      node.direct = node.direct->all_of.front()->direct;
    }
  }
}

} // namespace

struct Schema::Parts {
  std::deque<Json> documents;
  std::deque<Node> nodes;
  std::vector<std::string> warnings;
  Draft draft = Draft::v7;
};

Schema Schema::compile(Json document, const SchemaOptions& options) {
  auto parts = std::make_shared<Parts>();
  Registry registry(
      options, [&](const Place& place, const Dialect& dialect) { vet(place, dialect, options); },
      parts->warnings);
  const Place root = registry.add_first(std::move(document));

  parts->nodes = compile_nodes(registry, root, options.formats, parts->warnings);
  refuse_loops(parts->nodes);
  shorten_references(parts->nodes);
  if (is_empty_by_mistake(parts->nodes.front())) {
    parts->warnings.emplace_back("the schema has no keyword that tests anything, so every value "
                                 "passes; check that it is a JSON Schema");
  }
  parts->draft = root.resource->dialect.draft;

  parts->documents = registry.release_documents();
  Schema schema;
  schema.parts_ = std::move(parts);
  return schema;
}

const Node& Schema::root() const { return parts_->nodes.front(); }
size_t Schema::node_count() const { return parts_->nodes.size(); }
std::string_view Schema::draft() const { return draft_name(parts_->draft); }

const std::vector<std::string>& Schema::warnings() const { return parts_->warnings; }

} // namespace assay::schema
