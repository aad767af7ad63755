#include "json/scout.hpp"

namespace assay::json {
namespace {

constexpr size_t piece_size = size_t{256} << 10U;
constexpr size_t pieces_at_once = 32;
constexpr size_t shortest_run = 2048;

// Notes how far a guess has held, every so often, at a comma of its own container.
struct Milestones {
  const char* visit(Comma comma) {
    if (comma.depth == 1) {
      last_comma = comma.at;
      key_count = keys.loose_keys.size();
      repeat_count = keys.repeats.keys.count();
      crowded_count = keys.repeats.crowded_objects.count();
      watch = comma.at + shortest_run;
    }
    return comma.at;
  }

  const RepeatedKeys& keys;
  const char* watch = nullptr;
  const char* last_comma = nullptr;
  size_t key_count = 0;
  uint64_t repeat_count = 0;
  uint64_t crowded_count = 0;
};

bool key_follows(const sdk::Call& call, const char* at, const char* end) {
  if (next_token(at, end) != '"') {
    return false;
  }
  at = scan_string(call, at, end).at;
  return next_token(at, end) == ':';
}

std::vector<CheckedRun> check_piece(const sdk::Call& call, size_t depth_limit, const char* at,
                                    const char* end) {
  std::vector<CheckedRun> runs;
  RepeatedKeys keys(call);
  Milestones reached{keys};
  Parser parser(call, depth_limit, keys, reached);
  while (const auto* comma = static_cast<const char*>(std::memchr(at, ',', end - at))) {
    const bool in_object = key_follows(call, comma + 1, end);
    reached.watch = comma + shortest_run;
    at = parser.inside(comma, end, in_object).at;
    keys.abandon();
    if (reached.last_comma > comma) {
      keys.loose_keys.resize(reached.key_count);
      keys.repeats.keys.rewind(reached.repeat_count);
      keys.repeats.crowded_objects.rewind(reached.crowded_count);
      runs.push_back({comma, reached.last_comma, in_object, keys.loose_keys, keys.repeats});
    }
    keys.loose_keys.clear();
    keys.repeats = {};
  }
  return runs;
}

} // namespace

Scout::Scout(const sdk::Call& call, RepeatedKeys& keys)
    : watch(text_begin(call)), call_(call), keys_(keys), half_depth_(max_depth(call) / 2),
      done_(watch), horizon_(watch) {}

void Scout::look_ahead(const char* from) {
  const auto left = static_cast<size_t>(text_end(call_) - from);
  const size_t size = std::min(left, pieces_at_once * piece_size);
  horizon_ = from + size;
  runs_.clear();
  if (left < stride || call_.lanes() == 1) {
    return;
  }
  std::vector<std::vector<CheckedRun>> pieces((size + piece_size - 1) / piece_size);
  call_.parallel(pieces.size(), [&](uint64_t index, uint32_t /*lane*/) {
    const char* begin = from + index * piece_size;
    pieces[index] = check_piece(call_, half_depth_, begin, std::min(begin + piece_size, horizon_));
  });
  for (std::vector<CheckedRun>& piece : pieces) {
    std::ranges::move(piece, std::back_inserter(runs_));
  }
  std::ranges::reverse(runs_);
}

const char* Scout::visit(Comma comma) {
  if (comma.at >= horizon_) {
    finish_with(call_, done_, comma.at);
    done_ = comma.at;
    look_ahead(comma.at);
  }
  for (; !runs_.empty() && runs_.back().first_comma <= comma.at; runs_.pop_back()) {
    const CheckedRun& run = runs_.back();
    if (run.first_comma == comma.at && run.in_object == comma.in_object &&
        comma.depth <= half_depth_) {
      keys_.keys_at(run.keys);
      keys_.repeats.merge(run.repeats);
      comma.at = run.last_comma;
    }
  }
  watch = runs_.empty() ? horizon_ : runs_.back().first_comma;
  return comma.at;
}

} // namespace assay::json
