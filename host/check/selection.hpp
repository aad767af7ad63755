// Walks that open more, or less, than the files without a dot name.
#pragma once

#include "check/walk.hpp"

#include <functional>

namespace assay {

enum class Choice : uint8_t { open, dot_name, pass_over };
// Rules on an entry below `top`, one of the walk's folders. Any thread may call it.
using Chooser =
    std::function<Choice(const std::string& top, const std::string& path, os::FileKind kind)>;

// As `walk_folders`. What the policy hides stays hidden, whatever is chosen.
Walk walk_chosen(const Host& host, const Control& control, const std::vector<std::string>& folders,
                 const Json& arguments, const Chooser& choose);

// Also opens the dot paths that a rule names, or all but `.git` if `arguments` has `hidden`.
Walk walk_for_scan(const Host& host, const Control& control,
                   const std::vector<std::string>& folders, const Json& arguments);

} // namespace assay
