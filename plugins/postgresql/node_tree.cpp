#include "node_tree.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace assay::postgresql {
namespace {

// The server cuts a run of 78 bytes that has no space anywhere, even within an escape, after which
// a quoted name could pass for part of the tree. No plain name comes near: the longest has 63.
constexpr size_t longest_sure_run = 72;

[[noreturn]] void fail_to_read() {
  throw std::runtime_error("the server's account of the statement could not be read; shorten any "
                           "name in it that is long and full of punctuation");
}

// Removes and returns the next word or bracket. It is empty at the end.
std::string_view take_token(std::string_view& text) {
  constexpr std::string_view blanks = " \n\t";
  constexpr std::string_view ends = " \n\t(){}";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  size_t size = 0;
  for (size_t run_start = 0; size < text.size() && ends.find(text[size]) == ends.npos;) {
    size += text[size] == '\\' ? 2 : 1;
    if (size > text.size() || size - run_start > longest_sure_run) {
      fail_to_read();
    }
    run_start = text[size - 1] == ' ' ? size : run_start;
  }
  const std::string_view token = text.substr(0, std::max<size_t>(size, 1));
  text.remove_prefix(token.size());
  return token;
}

struct OpenNode {
  // A name may start with a colon too, but it is always the first word of its field.
  bool takes_field(std::string_view token) const {
    return token.starts_with(':') && (field.empty() || !node.fields.at(field).empty());
  }

  Node node;
  bool is_skipped = false;
  std::string_view field{};
};

} // namespace

std::string_view Node::word(std::string_view field) const {
  const auto found = fields.find(field);
  return found == fields.end() || found->second.empty() ? "" : found->second.front();
}

std::vector<uint32_t> Node::numbers(std::string_view field) const {
  std::vector<uint32_t> numbers;
  if (const auto found = fields.find(field); found != fields.end()) {
    for (const std::string_view word : found->second) {
      if (uint32_t number = 0;
          std::from_chars(word.begin(), word.end(), number).ptr == word.end()) {
        numbers.push_back(number);
      }
    }
  }
  return numbers;
}

std::vector<Node> nodes_in(std::string_view text, std::string_view skipped) {
  std::vector<Node> nodes;
  std::vector<OpenNode> open(1);
  for (std::string_view token = take_token(text); !token.empty(); token = take_token(text)) {
    OpenNode& inner = open.back();
    if (token == "}") {
      if (open.size() == 1) {
        fail_to_read();
      }
      if (!inner.is_skipped) {
        nodes.push_back(std::move(inner.node));
      }
      open.pop_back();
    } else if (inner.takes_field(token)) {
      inner.field = token.substr(1);
      inner.node.fields[inner.field];
    } else {
      inner.node.fields[inner.field].push_back(token);
      if (token == "{") {
        open.push_back({{take_token(text)}, inner.is_skipped || inner.field == skipped});
      }
    }
  }
  if (open.size() != 1) {
    fail_to_read();
  }
  return nodes;
}

} // namespace assay::postgresql
