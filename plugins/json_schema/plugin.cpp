#include "common/utf8.hpp"
#include "json_schema/mender.hpp"

#include <assay/repair.hpp>

#include <algorithm>
#include <functional>

ASSAY_MANIFEST(R"(
name = "json_schema"
description = "Mends JSON by a JSON Schema"
codes = ["schema.missing", "schema.not-json", "schema.unmended"]

[repairs.json_schema]
description = "Drops barred properties, coerces values without loss and fills in defaults."
formats = ["json"]
needs_schema = true
text = true
)");

namespace assay::json_schema {
namespace {

using Fate = Item::Fate;

constexpr std::string_view barred = "the schema does not allow this property";

std::string_view reason_for(const Item& item) {
  switch (item.fate) {
  case Fate::coerced:
    return "the schema asks for another type, which holds the same value";
  case Fate::wrapped:
    return "the schema asks for an array";
  case Fate::defaulted:
    return "the property is missing, and the schema gives a default";
  default:
    return "the schema requires this object or array";
  }
}

// Spells the changes out as edits of the input, whose layout stays.
class Editor {
public:
  Editor(const sdk::Call& call, sdk::EditWriter& edits) : call_(call), edits_(edits) {}

  void write(const Item& item) {
    if (item.fate == Fate::kept && item.is_object()) {
      write_members(item);
    } else if (item.fate == Fate::kept) {
      for (const Item& child : item.children) {
        write(child);
      }
    } else if (item.fate == Fate::wrapped && item.children.front().is_object()) {
      replace(ASSAY_EDIT_GUESS, item.source.begin(), item.source.begin(), "[", reason_for(item));
      write(item.children.front());
      replace(ASSAY_EDIT_GUESS, item.source.end(), item.source.end(), "]", reason_for(item));
    } else {
      std::string scratch;
      replace(item.guessed ? ASSAY_EDIT_GUESS : ASSAY_EDIT_SYNTAX, item.source.begin(),
              item.source.end(), item.text(scratch), reason_for(item));
    }
  }

private:
  void replace(uint32_t kind, const char* begin, const char* end, std::string_view text,
               std::string_view reason) {
    edits_.replace(kind, begin - call_.bytes().data(), end - call_.bytes().data(), text, reason);
  }

  void write_members(const Item& object) {
    const std::vector<Item>& members = object.children;
    const auto is_new = [](const Item& member) { return member.source.empty(); };
    const auto first_new = std::ranges::find_if(members, is_new);
    const auto first_kept =
        std::find_if_not(members.begin(), first_new, std::mem_fn(&Item::removed));
    const char* end = object.source.begin() + 1;
    for (auto member = members.begin(); member != first_new; ++member) {
      if (!member->removed) {
        write(*member);
      } else if (member < first_kept && member + 1 != first_new) {
        // With no member before it, it takes the comma that follows.
        replace(ASSAY_EDIT_LOSS, member->quoted_key.begin(), member[1].quoted_key.begin(), "",
                barred);
      } else {
        replace(ASSAY_EDIT_LOSS, member < first_kept ? member->quoted_key.begin() : end,
                member->source.end(), "", barred);
      }
      end = member->source.end();
    }

    std::string separator = ", ";
    if (first_new != members.begin() && members[0].quoted_key.begin() > object.source.begin() + 1) {
      separator.replace(1, 1, {object.source.begin() + 1, members[0].quoted_key.begin()});
    }
    bool follows = first_kept != first_new;
    for (auto member = first_new; member != members.end(); ++member) {
      if (!member->removed) {
        replace(ASSAY_EDIT_GUESS, end, end, (follows ? separator : "") + member->member_text(),
                reason_for(*member));
        follows = true;
      }
    }
  }

  const sdk::Call& call_;
  sdk::EditWriter& edits_;
};

std::string pointer_to(std::string pointer, const Item& parent, size_t index) {
  pointer += '/';
  for (const char letter :
       parent.is_object() ? parent.children[index].key : std::to_string(index)) {
    pointer += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
  }
  return pointer;
}

void describe(const sdk::SchemaService& service, const Item& item, const std::string& pointer) {
  if (item.removed) {
    if (!item.source.empty()) {
      service.describe_change(pointer, "removed", item.source, {}, barred);
    }
    return;
  }
  if (item.fate == Fate::wrapped) {
    service.describe_change(pointer, "coerced", item.source, '[' + std::string(item.source) + ']',
                            reason_for(item));
  } else if (item.fate != Fate::kept) {
    const char* action = item.fate == Fate::coerced     ? "coerced"
                         : item.fate == Fate::defaulted ? "defaulted"
                                                        : "added";
    service.describe_change(pointer, action, item.source, item.replacement, reason_for(item));
  }
  for (size_t index = 0; index < item.children.size(); ++index) {
    if (item.children[index].change_count() > 0) {
      describe(service, item.children[index], pointer_to(pointer, item, index));
    }
  }
}

// Whether mending the result once more would leave it alone.
bool is_settled(Mender& mender, const Item& document) {
  std::string text;
  text = document.text(text);
  text.reserve(text.size() + ASSAY_INPUT_PADDING);
  Item again{.source = text};
  mender.mend_document(again);
  return again.change_count() == 0;
}

void propose(const sdk::Call& call, sdk::EditWriter& edits) {
  const auto service = sdk::SchemaService::of(call);
  if (!service) {
    call.error({.code = "schema.missing",
                .message = "the json_schema repair needs a schema",
                .help = "name one with --schema"});
    return;
  }
  const char* fault = nullptr;
  auto document = parse_item(call, call.bytes().substr(common::bom_size(call.bytes())), fault);
  if (!document) {
    call.error({.code = "schema.not-json",
                .message = "the text is not JSON from here on",
                .help = "apply the json_syntax repair first",
                .offset = static_cast<uint64_t>(fault - call.bytes().data())});
    return;
  }
  Mender mender(call, *service);
  if (!mender.mend_document(*document)) {
    call.warning({.code = "schema.unmended",
                  .message = "some faults against the schema have no safe repair",
                  .help = "check the result against the schema, and correct the rest by hand"});
    // Parts of a schema may pull a value back and forth.
    if (document->change_count() > 0 && !is_settled(mender, *document)) {
      return;
    }
  }
  Editor(call, edits).write(*document);
  describe(*service, *document, "");
}

} // namespace
} // namespace assay::json_schema

ASSAY_OFFERS(assay::sdk::repair<assay::json_schema::propose>("json_schema"))
