#include "yaml/document.hpp"
#include "yaml/offers.hpp"

#include <assay/filter.h>

#include <algorithm>

namespace assay::yaml {
namespace {

constexpr uint64_t values_per_heartbeat = 65536;
constexpr size_t no_key = SIZE_MAX;

// Only in its plain spelling: 007 and 0x1F keep their text.
bool is_integer(const Node& node) {
  return node.kind == ASSAY_EVENT_NUMBER && node.text == node.spelling &&
         node.text.find_first_not_of("-0123456789") == std::string_view::npos;
}

// Writes a document as events, with its aliases and merges expanded.
class Emitter {
public:
  Emitter(const sdk::Call& call, const Document& document, sdk::EventWriter& events)
      : call_(call), document_(document), nodes_(document.nodes()), events_(events) {}

  void emit_document() {
    if (!nodes_.empty()) {
      emit({no_key, 0, false});
      events_.flush();
    }
  }

private:
  struct Member {
    size_t key;
    size_t value;
    bool is_copy;
  };

  void emit(Member member) {
    if (++emitted_ % values_per_heartbeat == 0) {
      call_.heartbeat();
    }
    const size_t index = document_.target(member.value);
    const Node& node = nodes_[index];
    const bool is_copy = member.is_copy || index != member.value;
    const uint32_t flags = is_copy ? ASSAY_EVENT_IS_COPY : 0;
    assay_event event{node.kind, flags, {}, {}, node.begin, node.end, node.begin};
    if (member.key != no_key) {
      event.key = sdk::text(name(member));
      const Node& key = nodes_[document_.target(member.key)];
      event.key_begin = key.begin;
      event.flags |= is_integer(key) ? ASSAY_EVENT_KEY_IS_INTEGER : 0;
    }
    if (node.type == Type::scalar) {
      event.text = sdk::text(node.text);
      events_.add(event);
      return;
    }
    const bool is_mapping = node.type == Type::mapping;
    event.kind = is_mapping ? ASSAY_EVENT_OBJECT_BEGIN : ASSAY_EVENT_ARRAY_BEGIN;
    events_.add(event);
    if (is_mapping) {
      emit_members(index, is_copy);
    } else {
      for (size_t item = index + 1; is_child(item); item = document_.after(item)) {
        emit({no_key, item, is_copy});
      }
    }
    if (!node.is_open) {
      const Node& end = nodes_[node.link];
      const uint32_t kind = is_mapping ? ASSAY_EVENT_OBJECT_END : ASSAY_EVENT_ARRAY_END;
      events_.add({kind, flags, {}, {}, end.begin, end.end, end.begin});
    }
  }

  void emit_members(size_t mapping, bool is_copy) {
    std::vector<Member> members;
    const size_t merged = collect(mapping, is_copy, members);
    std::unordered_map<std::string_view, size_t> winners;
    for (size_t index = 0; merged > 0 && index < members.size(); ++index) {
      winners[name(members[index])] = index;
    }
    for (size_t index = 0; index < members.size(); ++index) {
      const Member& member = members[index];
      // A member that loses and is written nowhere else still comes, so that masking sees it.
      const bool stays = member.is_copy == is_copy && (!is_copy || index >= merged);
      if (stays || winners[name(member)] == index) {
        emit(member);
      }
    }
  }

  // Appends the mapping's members, weakest first. Returns where its own begin.
  size_t collect(size_t mapping, bool is_copy, std::vector<Member>& members) const {
    for (size_t key = mapping + 1; is_member(key); key = document_.after(key + 1)) {
      if (is_merge(key)) {
        std::vector<size_t> merged = sources(key + 1);
        std::reverse(merged.begin(), merged.end());
        const bool list_is_copy = is_copy || nodes_[key + 1].type == Type::alias;
        for (const size_t source : merged) {
          const size_t original = document_.target(source);
          collect(original, list_is_copy || original != source, members);
        }
      }
    }
    const size_t own = members.size();
    for (size_t key = mapping + 1; is_member(key); key = document_.after(key + 1)) {
      if (!is_merge(key)) {
        members.push_back({key, key + 1, is_copy});
      }
    }
    return own;
  }

  // With any value but a mapping or a list of them, << is an ordinary key.
  bool is_merge(size_t key) const {
    if (!nodes_[key].is_merge_key) {
      return false;
    }
    for (const size_t source : sources(key + 1)) {
      if (nodes_[document_.target(source)].type != Type::mapping) {
        return false;
      }
    }
    return true;
  }

  std::vector<size_t> sources(size_t value) const {
    const size_t list = document_.target(value);
    if (nodes_[list].type != Type::sequence) {
      return {value};
    }
    std::vector<size_t> items;
    for (size_t item = list + 1; is_child(item); item = document_.after(item)) {
      items.push_back(item);
    }
    return items;
  }

  // Damage can cut a document anywhere, even between a key and its value.
  bool is_child(size_t index) const {
    return index < nodes_.size() && nodes_[index].type != Type::end;
  }
  bool is_member(size_t key) const { return is_child(key) && is_child(key + 1); }

  std::string_view name(const Member& member) const {
    return nodes_[document_.target(member.key)].spelling;
  }

  const sdk::Call& call_;
  const Document& document_;
  const std::deque<Node>& nodes_;
  sdk::EventWriter& events_;
  uint64_t emitted_ = 0;
};

} // namespace

void read(const sdk::Call& call, sdk::EventWriter& events) {
  if (!require_text(call)) {
    return;
  }
  Document document(call);
  Emitter emitter(call, document, events);
  try {
    Parser parser(call, FlowIndent::free);
    while (const Event* event = parser.next()) {
      if (event->type == Type::document_end) {
        emitter.emit_document();
        document.clear();
      } else {
        document.add(*event);
      }
    }
  } catch (const YamlError& fault) {
    emitter.emit_document();
    call.report(fault.severity, fault.finding);
  }
  document.report_warnings();
}

} // namespace assay::yaml
