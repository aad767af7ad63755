#include "audit/compare.hpp"

#include "audit/inspection.hpp"
#include "audit/line_diff.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "policy/reading.hpp"
#include "workers/documents.hpp"
#include "workers/host.hpp"

#include <array>

namespace assay {
namespace {

// Why two files have no text diff.
struct NoDiff {
  std::string note;
};

// One of the two files, as text that may be shown.
class Version {
public:
  Version(const JobContext& context, const Input& input, const Json& reading)
      : name_(printable(file_name(input.name()))) {
    bool whole = true;
    if (reading.has("encoding")) {
      decoded_ = input.decoded(reading["encoding"].text(), whole);
    }
    const Input& text = decoded_ ? *decoded_ : input;
    bytes_ = text.bytes();
    if (!whole || bytes_.find('\0') != std::string_view::npos || !is_utf8(bytes_)) {
      throw NoDiff{fmt::format("{} is not UTF-8 text; if it is text, name its encoding", name_)};
    }
    if (context.mask().empty()) {
      return;
    }
    const auto [format, mismatch] = identify(context.catalog(), input);
    const auto masked = MaskedText::of(context, format, text, reading);
    if (!masked) {
      throw NoDiff{fmt::format("the text is withheld: {} is damaged or has no reader, so its "
                               "masked fields cannot be told from the rest",
                               name_)};
    }
    masked_ = masked->show(0, bytes_.size());
    bytes_ = masked_;
  }
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return bytes_; }

private:
  std::string name_;
  std::optional<Input> decoded_;
  std::string masked_;
  std::string_view bytes_;
};

std::string text_diff(const JobContext& context, const std::array<Input, 2>& inputs,
                      const ReadingRules& reading) {
  const auto exceeds = [&](size_t amount, std::string_view limit) {
    return context.policy().audience() == Audience::client &&
           amount > context.policy()[limit].count();
  };
  if (exceeds(std::max(inputs[0].bytes().size(), inputs[1].bytes().size()), "limits.diff_bytes")) {
    throw NoDiff{"a file is over limits.diff_bytes; the owner can run assay diff"};
  }
  const Version left(context, inputs[0], reading.for_file(inputs[0].name()));
  const Version right(context, inputs[1], reading.for_file(inputs[1].name()));
  const std::vector<std::string_view> left_lines = lines_of(left.text());
  const std::vector<std::string_view> right_lines = lines_of(right.text());
  if (exceeds(left_lines.size() + right_lines.size(), "limits.diff_lines")) {
    throw NoDiff{"together the files are over limits.diff_lines; the owner can run assay diff"};
  }
  const std::string hunks = unified_hunks(left_lines, right_lines, [&] { context.progress(); });
  return hunks.empty() ? "" : fmt::format("--- {}\n+++ {}\n{}", left.name(), right.name(), hunks);
}

Message compare_job(JobContext& context, Message request) {
  const std::array inputs{context.open(request.body["left"].text()),
                          context.open(request.body["right"].text())};
  std::array<std::string, 2> hashes;
  parallel_for(
      2, [&](uint64_t side, uint32_t) { hashes.at(side) = sha256_of(context, inputs.at(side)); });
  const bool identical = hashes[0] == hashes[1];
  Message reply{Json::object({{"left", inputs[0].name()},
                              {"right", inputs[1].name()},
                              {"left_sha256", hashes[0]},
                              {"right_sha256", hashes[1]},
                              {"identical", identical},
                              {"left_size_bytes", inputs[0].bytes().size()},
                              {"right_size_bytes", inputs[1].bytes().size()},
                              {"text_diff", ""},
                              {"text_diff_truncated", false}})};
  try {
    if (!identical) {
      reply.bytes =
          text_diff(context, inputs, ReadingRules(context.policy(), request.body["read"]));
    }
    if (!identical && reply.bytes.empty()) {
      reply.body.set("note", "the files differ only in masked values, or in their encoding");
    }
  } catch (const NoDiff& reason) {
    reply.body.set("text_diff", nullptr);
    reply.body.set("note", reason.note);
  }
  for (const Input& input : inputs) {
    input.require_unchanged();
  }
  return reply;
}

} // namespace

Json compare_files(Host& host, Control& control, const std::string& left, const std::string& right,
                   const Json& arguments) {
  Message reply = host.workers().run(
      compare_job,
      {Json::object({{"left", left}, {"right", right}, {"read", reading_arguments(arguments)}})},
      control);
  if (!reply.bytes.empty()) {
    reply.body.set("text_diff", std::move(reply.bytes));
  }
  return std::move(reply.body);
}

} // namespace assay
