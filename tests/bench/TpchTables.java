import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Writes the tables of TPC-H as CSV files. Takes a folder and a scale factor. */
final class TpchTables {
  private TpchTables() {}

  private static boolean needsQuotes(String cell) {
    return cell.contains(",") || cell.startsWith(" ") || cell.endsWith(" ");
  }

  private static String csvLine(TpchEntity row) {
    return Arrays.stream(row.toLine().split("\\|"))
        .map(cell -> needsQuotes(cell) ? '"' + cell + '"' : cell)
        .collect(Collectors.joining(",", "", "\n"));
  }

  public static void main(String[] arguments) throws IOException {
    for (TpchTable<?> table : TpchTable.getTables()) {
      try (Writer file = Files.newBufferedWriter(Path.of(arguments[0], table.getTableName() + ".csv"))) {
        file.write(
            table.getColumns().stream()
                .map(TpchColumn::getColumnName)
                .collect(Collectors.joining(",", "", "\n")));
        for (TpchEntity row : table.createGenerator(Double.parseDouble(arguments[1]), 1, 1)) {
          file.write(csvLine(row));
        }
      }
    }
  }
}
