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
 * Lists the pages of one table or index, or of the file's own structures, that failed a test such
 * as a checksum.
 *
 * @param owner the name of the table or index; empty for the schema, the freelist and the pointer
 *     map
 * @param holdData whether these are table or schema pages, in which a changed byte could be a
 *     changed value that no other check would find
 */
public record PagesOfOwner(String owner, boolean holdData, List<Integer> pages) {
  /**
   * Tests the pages that are in use, and groups the failures by owner. Free leaves and pages
   * without an owner are skipped, and so is page 1 if its header is known to be damaged.
   */
  static List<PagesOfOwner> failing(
      PageScan pageScan, boolean headerDamaged, Predicate<byte[]> test, Progress progress)
      throws IOException {
    Geometry geometry = pageScan.pages.geometry();
    Map<Integer, List<Integer>> byOwner = new TreeMap<>();
    for (int page = headerDamaged ? 2 : 1; page <= pageScan.pages.count(); page++) {
      progress.step("checking page checksums", page, pageScan.pages.count());
      int owner = pageScan.ownership.owner(page);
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
