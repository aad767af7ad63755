#include "mcp/id_finder.hpp"

#include "base/text.hpp"
#include "mcp/request.hpp"

namespace assay::mcp {
namespace {

constexpr size_t longest_member = 256;

} // namespace

void IdFinder::add(std::string_view bytes) {
  for (const char byte : bytes) {
    if (depth_ > 0 && member_.size() < longest_member) {
      member_ += byte;
    }
    if (in_string_) {
      in_string_ = is_escaped_ || byte != '"';
      is_escaped_ = !is_escaped_ && byte == '\\';
    } else if (byte != ' ' && byte != '\t' && byte != '\r') {
      add_outside_string(byte);
    }
  }
}

void IdFinder::add_outside_string(char byte) {
  outer_bytes_ += depth_ == 0 ? 1 : 0;
  if (depth_ == 1 && (byte == ',' || byte == '}')) {
    end_member();
  }
  in_string_ = byte == '"';
  depth_ += byte == '{' || byte == '[' ? 1 : 0;
  depth_ -= byte == '}' || byte == ']' ? 1 : 0;
}

void IdFinder::end_member() {
  if (id_.is_null() && member_.size() < longest_member && trim(member_).starts_with(R"("id")")) {
    member_.back() = '}';
    try {
      id_ = readable_id(parse_message('{' + member_));
    } catch (const RpcError&) {
      // The fault is in the id itself.
    }
  }
  member_.clear();
}

} // namespace assay::mcp
