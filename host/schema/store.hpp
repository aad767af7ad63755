// Where a job gets its schema: compiled under the policy, and kept until a file of it changes.
#pragma once

#include "schema/schema.hpp"

namespace assay {
class Input;
class JobContext;
struct Offering;
} // namespace assay

namespace assay::schema {

// Whose schema it is. A caller's may not test a masked value. The owner's may, whether it is
// bound in the policy or named on the command line.
enum class Author : uint8_t { caller, owner };
constexpr Author last_of(Author) { return Author::owner; }

// Empty if no key is masked for this author.
KeyTest masked_keys(const JobContext& context, Author author);

// Whether a schema may refer to this absolute path: one in the roots or, for the owner's, a
// pack.
bool may_refer_to(const JobContext& context, Author author, const std::string& path);

// The format in which a schema's file is read.
const Offering& document_format(const JobContext& context, const Input& input);
// What a schema's file holds, whatever kind of schema that is. Throws Error.
Json schema_document(const JobContext& context, const std::string& path);

// Both throw BadSchema. `path` is one that the host has resolved; the file may be in any format
// with a reader. The relative references of an inline schema start at the first root.
Schema file_schema(const JobContext& context, const std::string& path, bool formats,
                   Author author = Author::caller);
Schema inline_schema(const JobContext& context, const std::string& json, bool formats);

} // namespace assay::schema
