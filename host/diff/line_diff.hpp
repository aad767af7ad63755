#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Each line with its end, so that a changed line end is a change.
std::vector<std::string_view> lines_of(std::string_view text);

// The hunks of a unified diff with three lines of context. `heartbeat` is called now and then.
std::string unified_hunks(const std::vector<std::string_view>& left,
                          const std::vector<std::string_view>& right,
                          const std::function<void()>& heartbeat);

} // namespace assay
