package dev.walguard.domain.salvage;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.Geometry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Some pages of one table or index, or of the file's own structures.
 *
 * @param owner the table's or index's name; empty for the schema, the freelist and the pointer map
 * @param holdData whether a changed byte in them could be a changed value that no check would find
 */
public record PagesOfOwner(String owner, boolean holdData, List<Integer> pages) {
  /**
   * Pages that are free or destroyed are not tested, and neither is a first page whose header is
   * known to be damaged.
   */
  static List<PagesOfOwner> failing(
      PageScan pageScan, boolean headerDamaged, Predicate<byte[]> test, Progress progress)
      throws IOException {
    Geometry geometry = pageScan.pages.geometry();
    Map<Integer, List<Integer>> byOwner = new TreeMap<>();
    for (int page = headerDamaged ? 2 : 1; page <= pageScan.pages.count(); page++) {
      progress.step("checking page checksums", page, pageScan.pages.count());
      int owner = pageScan.claims.owner(page);
      boolean inUse =
          owner != 0
              || pageScan.freelist.isTrunk(page)
              || (geometry.isSpecial(page) && page != geometry.lockPage());
      byte[] bytes = inUse ? pageScan.pages.bytes(page) : new byte[0];
      if (bytes.length == geometry.pageSize() && !test.test(bytes)) {
        byOwner.computeIfAbsent(owner, unused -> new ArrayList<>()).add(page);
      }
    }
    List<PagesOfOwner> failing = new ArrayList<>();
    byOwner.forEach(
        (owner, pages) -> {
          BtreeScan tree = owner > 0 ? pageScan.trees.get(owner - 1) : null;
          failing.add(
              tree == null
                  ? new PagesOfOwner("", owner == PageScan.SCHEMA_ID, pages)
                  : new PagesOfOwner(tree.shape.name(), !tree.isIndex(), pages));
        });
    return failing;
  }
}
