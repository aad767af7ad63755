// Comparing documents by their values. What lies under a masked key plays no part. Both functions
// throw Error for a file that its format's reader cannot read whole.
#pragma once

#include "policy/reading.hpp"

namespace assay {

class Control;
class Host;
class Runner;

// {values key_order masked? doubts?}: digests of the values with keys in any order and of that
// order, and the codes of the reader's warnings.
Json digest_document(const Runner& runner, const std::string& path, const ReadingOptions& reading);

// {before after are_lists added removed changed reordered}. The first two are as above. Each of the
// last four is {count first}, with the first few as JSON Pointers.
Json compare_documents(Host& host, Control& control, const std::string& before,
                       const std::string& after, const ReadingOptions& reading);

} // namespace assay
