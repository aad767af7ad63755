// The json_format repair. It edits only the white space between tokens.
#include "json/faults.hpp"
#include "json/offers.hpp"
#include "json/parser.hpp"

namespace assay::json {
namespace {

// Indentation grows with depth times items, so a small file can ask for a vast one.
constexpr uint64_t most_growth = 100;
constexpr uint64_t free_growth = uint64_t{16} << 20U;

struct TooMuchIndentation {
  const char* at;
};

class Layout : public Listener {
public:
  Layout(const sdk::Call& call, sdk::EditWriter& edits)
      : call_(call), edits_(edits), done_(text_begin(call)),
        room_(free_growth + most_growth * call.bytes().size()) {}

  void open(const char* bracket, bool /*is_object*/) {
    token(bracket, bracket + 1);
    line_start_ += "  ";
    last_ = Last::opener;
  }
  void close(const char* bracket, bool /*is_object*/) {
    line_start_.resize(line_start_.size() - 2);
    space_up_to(bracket, last_ == Last::opener ? std::string_view() : line_start_);
    done_ = bracket + 1;
    last_ = Last::value;
  }
  void key(Quoted key) {
    token(key.begin, key.end);
    last_ = Last::key;
  }
  void string(Quoted value) { token(value.begin, value.end); }
  void word(uint32_t /*kind*/, const char* begin, const char* end) { token(begin, end); }

  void finish() { space_up_to(text_end(call_), "\n"); }

private:
  enum class Last : uint8_t { nothing, opener, key, value };

  void token(const char* begin, const char* end) {
    if (last_ == Last::key || last_ == Last::value) {
      space_up_to(skip_space(done_, begin), "");
      ++done_; // the colon or comma
    }
    const std::string_view space = last_ == Last::key ? " " : "";
    space_up_to(begin, last_ == Last::key || last_ == Last::nothing ? space : line_start_);
    done_ = end;
    last_ = Last::value;
  }

  void space_up_to(const char* at, std::string_view space) {
    if (std::string_view(done_, at) != space) {
      if (space.size() > room_) {
        throw TooMuchIndentation{at};
      }
      room_ -= space.size();
      edits_.replace(ASSAY_EDIT_SYNTAX, offset_of(call_, done_), offset_of(call_, at), space,
                     "laid out the white space");
    }
    done_ = at;
  }

  const sdk::Call& call_;
  sdk::EditWriter& edits_;
  const char* done_;
  uint64_t room_;
  Last last_ = Last::nothing;
  std::string line_start_ = "\n";
};

} // namespace

void repair_format(const sdk::Call& call, sdk::EditWriter& edits) try {
  if (const size_t size = common::bom_size(call.bytes())) {
    edits.replace(ASSAY_EDIT_SYNTAX, 0, size, "", "removed the byte order mark");
  }
  Layout layout(call, edits);
  if (const Stop stop = parse_document(call, layout); stop.failed()) {
    report_in_document(call, stop);
  } else {
    layout.finish();
  }
} catch (const TooMuchIndentation& excess) {
  call.error({.code = "json.too-much-indentation",
              .message = "values nest so deep that indenting would make the file 100 times larger",
              .help = "leave this file as it is",
              .offset = offset_of(call, excess.at)});
}

} // namespace assay::json
