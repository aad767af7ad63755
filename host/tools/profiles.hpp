// Profiles of any file that holds tables, a database too. Their form is in tables/profile.hpp.
#pragma once

#include "sources/source.hpp"

namespace assay {

class Control;
class Host;

// Of the table with this name, or for null of every table. Among several, one that cannot be read
// is {table error}. Throws Error.
Json::Array profile_tables(Host& host, Control& control, const Source& source, const Json& table);

// As above, but null stands for the source's only table.
Json profile_table(Host& host, Control& control, const Source& source, const Json& table);

} // namespace assay
