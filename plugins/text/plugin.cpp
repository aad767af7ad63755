#include "common/utf8.hpp"
#include "text/other_content.hpp"

#include <assay/repair.hpp>
#include <assay/validator.hpp>

#include <mutex>

namespace assay::text {
namespace {

using namespace std::string_view_literals;

constexpr size_t npos = std::string_view::npos;
constexpr size_t piece_size = size_t{1} << 20U;

struct Survey {
  void add(const Survey& other) {
    characters += other.characters;
    nuls += other.nuls;
    first_bad = std::min(first_bad, other.first_bad);
    first_nul = std::min(first_nul, other.first_nul);
    has_nul_run = has_nul_run || other.has_nul_run;
  }

  uint64_t characters = 0;
  uint64_t nuls = 0;
  size_t first_bad = npos;
  size_t first_nul = npos;
  bool has_nul_run = false;
};

template <typename Test> uint64_t count_bytes(std::string_view bytes, Test test) {
  // A fixed length and a one-byte sum let the compiler use vectors.
  constexpr size_t block_size = 240;
  uint64_t count = 0;
  for (; bytes.size() >= block_size; bytes.remove_prefix(block_size)) {
    uint8_t in_block = 0;
    for (size_t index = 0; index < block_size; ++index) {
      in_block += test(bytes[index]) ? 1 : 0;
    }
    count += in_block;
  }
  for (const char byte : bytes) {
    count += test(byte) ? 1 : 0;
  }
  return count;
}

Survey survey_piece(const sdk::Call& call, uint64_t index) {
  const std::string_view bytes = call.bytes();
  const size_t begin = index == 0 ? 0 : common::character_boundary(bytes, index * piece_size);
  const size_t end = common::character_boundary(bytes, (index + 1) * piece_size);
  const std::string_view piece = bytes.substr(begin, end - begin);
  Survey survey;
  survey.characters =
      piece.size() - count_bytes(piece, [](char byte) { return common::is_continuation(byte); });
  if (const size_t bad = common::find_bad_utf8(piece); bad != npos) {
    survey.first_bad = begin + bad;
  }
  if (const size_t nul = piece.find('\0'); nul != npos) {
    survey.first_nul = begin + nul;
    survey.nuls = count_bytes(piece, [](char byte) { return byte == '\0'; });
    survey.has_nul_run = bytes.substr(begin, piece.size() + 1).find("\0\0"sv) != npos;
  }
  call.progress(begin, end);
  return survey;
}

Survey survey_input(const sdk::Call& call) {
  if (call.bytes().size() <= piece_size) {
    return survey_piece(call, 0);
  }
  Survey whole;
  std::mutex mutex;
  call.parallel((call.bytes().size() + piece_size - 1) / piece_size, [&](uint64_t index, uint32_t) {
    const Survey piece = survey_piece(call, index);
    const std::lock_guard lock(mutex);
    whole.add(piece);
  });
  return whole;
}

// Source code may hold the odd NUL in a literal. Lost blocks leave runs, and UTF-16 leaves many.
void report_nuls(const sdk::Call& call, const Survey& survey) {
  const bool stray = !survey.has_nul_run && survey.nuls * 100 < call.bytes().size();
  call.report(stray ? ASSAY_SEVERITY_WARNING : ASSAY_SEVERITY_ERROR,
              {.code = "text.nul",
               .message = "a NUL byte, which text does not normally hold",
               .help =
                   "if the file is UTF-16, name that encoding; a run of NULs is often data lost "
                   "in a crash, to be restored from a backup",
               .offset = survey.first_nul,
               .count = survey.nuls});
}

void validate(const sdk::Call& call) {
  const Survey survey = survey_input(call);
  if (const size_t fault = std::min(survey.first_bad, survey.first_nul); fault != npos) {
    if (const auto explanation = explain_other_content(call.bytes(), fault)) {
      call.unchecked(*explanation);
      return;
    }
  }
  if (survey.first_bad != npos) {
    common::report_bad_utf8(call, survey.first_bad);
    return;
  }
  if (survey.nuls > 0) {
    report_nuls(call, survey);
  }
  call.fact("characters", survey.characters - (common::bom_size(call.bytes()) > 0 ? 1 : 0));
  call.fact("encoding", call.setting("read.encoding").value_or("utf-8"));
}

// The host converts the input of a repair for text, and that is all there is to do.
void keep_as_converted(const sdk::Call&, sdk::EditWriter&) {}

} // namespace
} // namespace assay::text

ASSAY_MANIFEST(R"(
name = "text"
description = "Checks that plain text and source code are UTF-8"
codes = ["text.declared-encoding", "text.encoding", "text.nul", "text.payload", "text.terminfo",
         "text.video"]

[formats.text]
extensions = [".txt", ".md", ".log", ".ini", ".html", ".css", ".js", ".ts", ".py", ".rs", ".c",
              ".h", ".cpp", ".java", ".sh"]
text = true
free_text = true
offers = ["validator"]
proves = "Every byte decodes as text; its syntax and whether it is complete are not judged."
advice = "Name the file's encoding or save it as UTF-8; if it was damaged, restore it from a backup."

[repairs.to_utf8]
description = "Converts a text file of any format from the named encoding to UTF-8."
formats = ["text"]
text = true
converts = true
)");

ASSAY_OFFERS(assay::sdk::validator<assay::text::validate>("text"),
             assay::sdk::repair<assay::text::keep_as_converted>("to_utf8"))
