package dev.walguard.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.WalGuard;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;

/**
 * A process that meets emergencies. It answers "EMERGENCY, file" between tabs once it is ready to
 * start, and the next line with how many nanoseconds the job took.
 */
public final class Responder {
  private Responder() {}

  public static void main(String[] arguments) throws Exception {
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    WalGuard walGuard = WalGuard.create();
    for (String line = orders.readLine(); line != null; line = orders.readLine()) {
      String[] order = line.split("\t");
      Emergency.Job job = Emergency.valueOf(order[0]).prepare(walGuard, Path.of(order[1]));
      System.out.println("ok");
      orders.readLine();
      long start = System.nanoTime();
      job.run();
      System.out.println("ok " + (System.nanoTime() - start));
    }
  }
}
