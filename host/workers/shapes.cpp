#include "workers/shapes.hpp"

namespace assay {

bool is_grid(const Offering& format) {
  return format.offers("source") &&
         (!format.offers("reader") || format.details["untyped"].is_true());
}

TableShape shape_of(SourceCall& source, uint32_t table, Pairs pairs) {
  const Mask& mask = source.context().mask();
  TableShape shape(mask, source.columns(table));
  if (mask.empty()) {
    return shape;
  }
  shape.read_labels_above(source.call().facts(), table);
  const auto scan = [&](bool in_order) {
    return [&, in_order](const std::vector<uint32_t>& columns, const SourceCall::Listener& accept) {
      source.peek(table, columns, accept, in_order);
    };
  };
  if (is_grid(source.format())) {
    shape.read_as_grid(scan(true));
  }
  if (pairs == Pairs::read) {
    shape.read_pairs(scan(false));
  }
  return shape;
}

std::optional<TableShape> shape_if_readable(const JobContext& context, const Offering& format,
                                            const Input& input, Json reading, uint32_t table,
                                            Pairs pairs) {
  try {
    SourceCall source(context, format, input, std::move(reading));
    return shape_of(source, table, pairs);
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::failed) {
      throw;
    }
    return std::nullopt;
  }
}

} // namespace assay
