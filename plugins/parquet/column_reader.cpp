#include "parquet/column_reader.hpp"

namespace assay::parquet {
namespace {

constexpr size_t slots_at_once = 1024;
constexpr size_t spending_step = size_t{1} << 20U;

} // namespace

bool ColumnReader::Cursor::has_next() {
  if (next == slots.count) {
    slots.clear();
    chunk.read(slots_at_once, slots);
    next = 0;
    next_value = 0;
  }
  return next < slots.count;
}

uint8_t ColumnReader::Cursor::definition() {
  require_fit(has_next());
  return slots.definitions().empty() ? 0 : slots.definitions()[next];
}

void ColumnReader::Cursor::require_fit(bool holds) const {
  if (!holds) [[unlikely]] {
    chunk.placed([] {
      throw Corruption{"parquet.nesting",
                       "the column's values do not add up to the row group's rows"};
    });
  }
}

ColumnReader::ColumnReader(const File& file, size_t group, const Node& column)
    : file_(file), column_(column) {
  for (uint32_t leaf = column.first_leaf; leaf < column.end_leaf; ++leaf) {
    cursors_.emplace_back(file, group, leaf);
  }
}

void ColumnReader::read(size_t rows, sdk::ColumnData& out) {
  Cursor& first = cursors_.front();
  if (column_.kind == Node::Kind::leaf) {
    std::swap(first.slots.column, out);
    first.slots.clear();
    first.chunk.read(rows, first.slots);
    first.require_fit(first.slots.count == rows);
    first.next = rows;
    std::swap(first.slots.column, out);
    return;
  }
  out.type = file_.schema().type_of(column_);
  out.values.clear();
  out.present.clear();
  bytes_spent_ = 0;
  first.chunk.placed([&] {
    while (out.present.size() < rows) {
      if (out.present.emplace_back(take_if_null(column_, 0) ? 0 : 1) != 0) {
        write(column_, 0, out.values.bytes);
        out.values.end_value();
      }
    }
  });
}

void ColumnReader::finish() {
  for (Cursor& each : cursors_) {
    each.require_fit(each.next == each.slots.count);
    each.chunk.finish();
  }
}

bool ColumnReader::has_rounded() const {
  return std::ranges::any_of(cursors_, [](const Cursor& each) { return each.chunk.has_rounded(); });
}

// Where the nesting stops at this level, each leaf below has one slot that says so.
bool ColumnReader::take_if_absent(const Node& node, uint8_t definition, uint8_t repetition) {
  if (cursor(node.first_leaf).definition() > definition) {
    return false;
  }
  for (uint32_t leaf = node.first_leaf; leaf < node.end_leaf; ++leaf) {
    Cursor& each = cursor(leaf);
    each.require_fit(each.definition() == definition && each.repetition() == repetition);
    ++each.next;
  }
  return true;
}

bool ColumnReader::take_if_null(const Node& node, uint8_t repetition) {
  return node.is_optional && take_if_absent(node, node.definition - 1, repetition);
}

// `repetition` is the level that the first slot of each leaf below must have.
void ColumnReader::write(const Node& node, uint8_t repetition, std::string& json) {
  if (json.size() - std::min(json.size(), bytes_spent_) >= spending_step) {
    file_.spend(json.size() - bytes_spent_);
    bytes_spent_ = json.size();
    file_.call().heartbeat();
  }
  if (take_if_null(node, repetition)) {
    json += "null";
  } else if (node.kind == Node::Kind::leaf) {
    write_value(node, repetition, json);
  } else if (node.kind == Node::Kind::record) {
    char opening = '{';
    for (const Node& field : node.children) {
      sdk::spell_json_string(field.name, json += std::exchange(opening, ','));
      write(field, repetition, json += ':');
    }
    json += '}';
  } else {
    json += node.kind == Node::Kind::map ? '{' : '[';
    if (!take_if_absent(node, node.definition, repetition)) {
      write_items(node, repetition, json);
    }
    json += node.kind == Node::Kind::map ? '}' : ']';
  }
}

void ColumnReader::write_value(const Node& leaf, uint8_t repetition, std::string& json) {
  Cursor& its = cursor(leaf.first_leaf);
  its.require_fit(its.definition() == leaf.definition && its.repetition() == repetition);
  ++its.next;
  sdk::spell_json(its.slots.column.type, its.slots.value(its.next_value++), json);
}

void ColumnReader::write_items(const Node& node, uint8_t repetition, std::string& json) {
  Cursor& first = cursor(node.first_leaf);
  while (true) {
    const size_t start = json.size();
    write(node.children.front(), repetition, json);
    if (node.kind == Node::Kind::map) {
      if (json[start] != '"') {
        const std::string key = json.substr(start);
        sdk::spell_json_string(key, json.erase(start));
      }
      write(node.children.back(), repetition, json += ':');
    }
    repetition = node.item_repetition;
    if (!first.has_next() || first.repetition() != repetition) {
      return;
    }
    json += ',';
  }
}

} // namespace assay::parquet
