#include "servers/guard.hpp"

#include "base/text.hpp"
#include "masks/plan.hpp"
#include "servers/session.hpp"
#include "servers/table_plan.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace assay::servers {
namespace {

using tables::ColumnName;

struct TableUse {
  bool is_whole = false;
  std::set<std::string> columns;
};
using TableUses = std::map<std::string, TableUse>;

struct UsedColumn {
  std::string table;
  ColumnName column;

  const std::string& own_name() const { return column.declared->name; }
};

// `subject` names the statement in a refusal. A kind of item that this host does not know is
// refused too.
TableUses uses_in(const JobContext& context, const std::string& sql, const std::string& subject) {
  const ServerConnection& connection = context.connection();
  const std::vector<sdk::PlanItem> plan = Session::of(context).explain({sql});
  if (std::ranges::count(plan, ASSAY_PLAN_WRITES, &sdk::PlanItem::kind) > 0) {
    refuse("Refused: {} is read-only; send one SELECT statement that changes and locks nothing",
           connection.name);
  }
  TableUses uses;
  for (const sdk::PlanItem& item : plan) {
    if (item.kind != ASSAY_PLAN_READS && item.kind != ASSAY_PLAN_READS_ALL) {
      refuse("Refused: {} uses {}, and so may read more than the granted tables; query those "
             "without it",
             subject, item.reason);
    }
    TableUse& use = uses[item.table];
    use.is_whole = use.is_whole || item.kind == ASSAY_PLAN_READS_ALL;
    if (!item.column.empty()) {
      use.columns.insert(item.column);
    }
  }
  for (const auto& [table, use] : uses) {
    if (!connection.grants(table)) {
      refuse("Refused: {} reads `{}`, which the connection {} does not grant; the owner can add it "
             "to `tables`",
             subject, table, connection.name);
    }
  }
  return uses;
}

// None if nothing is masked.
std::vector<UsedColumn> columns_of(const JobContext& context, const TableUses& uses) {
  std::vector<UsedColumn> used;
  for (const auto& [table, use] : uses) {
    if (mask_of(context).empty() || (!use.is_whole && use.columns.empty())) {
      continue;
    }
    std::set<std::string> unmet = use.columns;
    for (ColumnName& column : plan_columns(context, table)) {
      if (unmet.erase(column.declared->name) > 0 || use.is_whole) {
        used.push_back({table, std::move(column)});
      }
    }
    if (!unmet.empty()) {
      refuse("Refused: `{}` is not among the columns of {} that the account may read; leave it out",
             *unmet.begin(), table);
    }
  }
  return used;
}

// Empty if none is. The server would compute on the spans in a text, so one that has any counts as
// masked.
std::string why_masked(const JobContext& context, const std::vector<UsedColumn>& used) {
  const Mask mask = mask_of(context);
  for (const auto& [table, column] : used) {
    if (column.masked || column.mask.name != column.declared->name) {
      return mask.explain(column.name);
    }
  }
  for (const auto& [table, column] : used) {
    const Spans spans =
        may_hold_spans(column) ? search_for_spans(context, table, column) : Spans::none;
    if (spans == Spans::found) {
      return "part of the text in " + mask.explain(column.name);
    }
    if (spans == Spans::too_many_values) {
      return fmt::format("`{}` has more values than limits.server_rows lets Assay search for "
                         "personal data; the owner can list it in mask.allow",
                         column.name);
    }
  }
  return "";
}

Examined examine(JobContext& context, const std::string& sql) {
  const TableUses uses = uses_in(context, sql, "the statement");
  const std::vector<UsedColumn> used = columns_of(context, uses);
  Examined found{.masked = why_masked(context, used),
                 .trusts_a_search = std::ranges::any_of(used, may_hold_spans, &UsedColumn::column)};
  for (const auto& [table, use] : uses) {
    found.tables.push_back(table);
  }
  return found;
}

bool is_unchanged(const ColumnName& column) { return column.declared->is_unchanged; }

// Behind a view are the tables that it reads, and behind a table those that inherit from it. A plan
// does not tell which column is made from which, so masks follow names, and only if no column on
// the way is renamed or computed.
void look_behind(const JobContext& context, tables::TableOutline& table) {
  const std::string kind = table.kind == tables::TableKind::view ? "view" : "table";
  const std::string subject = fmt::format("the {} `{}`", kind, table.name);
  std::vector<std::string> names;
  for (const ColumnName& column : table.columns) {
    names.push_back(quoted_name(column.declared->name));
  }
  TableUses uses = uses_in(
      context,
      fmt::format("SELECT {} FROM {}", join(names, ", "), dialect_of(context).table(table.name)),
      subject);
  uses.erase(table.name);
  std::vector<UsedColumn> behind = columns_of(context, uses);
  std::set<std::string> passed_on;
  for (ColumnName& column : table.columns) {
    for (const UsedColumn& used : behind) {
      if (used.own_name() == column.declared->name) {
        passed_on.insert(used.own_name());
        if (column.mask.extent != ColumnMask::Extent::none) {
          combine(column.mask, used.column.mask);
          column.masked = column.mask.is_whole();
        }
      }
    }
  }
  if (std::ranges::all_of(table.columns, is_unchanged) &&
      std::ranges::all_of(behind, is_unchanged, &UsedColumn::column)) {
    std::erase_if(behind,
                  [&](const UsedColumn& used) { return passed_on.contains(used.own_name()); });
  }
  if (const std::string masked = why_masked(context, behind); !masked.empty()) {
    refuse("Refused: {} may compute on what is masked, so query the tables behind it: {}", subject,
           masked);
  }
}

tables::TableOutline outline(JobContext& context, const tables::TableOutline& listed) {
  tables::TableOutline table = listed;
  table.columns = plan_columns(context, table.name);
  if (!table.columns.empty()) {
    look_behind(context, table);
  }
  return table;
}

} // namespace

const Job<std::string, Examined> examine_job{"server plan", examine};
const Job<tables::TableOutline, tables::TableOutline> outline_job{"server outline", outline};

} // namespace assay::servers
