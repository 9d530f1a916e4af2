package dev.walguard.s3;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryStore;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.paginators.ListObjectsV2Iterable;

/**
 * Keeps a history's objects under a prefix in a bucket. The credentials, the region and the
 * endpoint come from the AWS SDK's usual settings.
 */
final class S3HistoryStore implements HistoryStore {
  private static final int PRECONDITION_FAILED = 412;
  private static final int CHUNK_BYTES = 1 << 20;

  private interface Request<T> {
    T send(S3Client client) throws IOException;
  }

  private final String bucket;
  private final String prefix;

  /** Built on first use, because finding the region can take seconds. */
  private @Nullable S3Client client;

  S3HistoryStore(String bucket, String prefix) {
    this.bucket = bucket;
    this.prefix = prefix;
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    return send(
        s3 ->
            listing(s3, prefix + folder + "/").contents().stream()
                .map(object -> new Entry(object.key().substring(prefix.length()), object.size()))
                .filter(entry -> !entry.key().endsWith("/"))
                .sorted(Comparator.comparing(Entry::key))
                .toList());
  }

  @Override
  public List<String> folders() throws IOException {
    return send(
        s3 ->
            listing(s3, prefix).commonPrefixes().stream()
                .map(
                    folder ->
                        folder.prefix().substring(prefix.length(), folder.prefix().length() - 1))
                .toList());
  }

  @Override
  public InputStream read(String key, long offset) throws IOException {
    return send(
        s3 -> {
          try {
            return s3.getObject(
                request ->
                    request
                        .bucket(bucket)
                        .key(prefix + key)
                        .range(offset == 0 ? null : "bytes=" + offset + "-"));
          } catch (NoSuchKeyException e) {
            throw new NoSuchFileException(key);
          }
        });
  }

  @Override
  public boolean create(String key, Bytes content) throws IOException {
    long size = content.size();
    return send(
        s3 -> {
          try {
            s3.putObject(
                request -> request.bucket(bucket).key(prefix + key).ifNoneMatch("*"),
                RequestBody.fromContentProvider(
                    () -> stream(content), size, "application/octet-stream"));
            return true;
          } catch (S3Exception e) {
            if (e.statusCode() == PRECONDITION_FAILED) {
              return false;
            }
            throw e;
          }
        });
  }

  @Override
  public void delete(String key) throws IOException {
    send(s3 -> s3.deleteObject(request -> request.bucket(bucket).key(prefix + key)));
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
      client = null;
    }
  }

  private ListObjectsV2Iterable listing(S3Client s3, String start) {
    return s3.listObjectsV2Paginator(
        request -> request.bucket(bucket).prefix(start).delimiter("/"));
  }

  /**
   * The text of a service's error may repeat the request's credentials, so only its code is passed
   * on.
   */
  private <T> T send(Request<T> request) throws IOException {
    try {
      return request.send(client());
    } catch (S3Exception e) {
      String code = e.awsErrorDetails() == null ? null : e.awsErrorDetails().errorCode();
      throw new IOException(
          "the bucket %s answered %d%s"
              .formatted(bucket, e.statusCode(), code == null ? "" : " " + code));
    } catch (SdkException | UncheckedIOException e) {
      throw new IOException(explain(String.valueOf(e.getMessage())), e);
    }
  }

  /** The SDK lists every place where it has looked, which takes several lines. */
  private String explain(String failure) {
    if (failure.startsWith("Unable to load region")) {
      return "no AWS region is set; set AWS_REGION";
    }
    return failure.startsWith("Unable to load credentials")
        ? "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
        : "the bucket %s cannot be reached: %s".formatted(bucket, failure);
  }

  /**
   * Other services than Amazon's often know neither the SDK's newer checksums nor a host name for
   * each bucket.
   */
  private synchronized S3Client client() {
    if (client == null) {
      boolean ownEndpoint =
          Stream.of(
                  System.getenv("AWS_ENDPOINT_URL"),
                  System.getenv("AWS_ENDPOINT_URL_S3"),
                  System.getProperty("aws.endpointUrl"),
                  System.getProperty("aws.endpointUrlS3"))
              .anyMatch(Objects::nonNull);
      client =
          S3Client.builder()
              .httpClientBuilder(
                  UrlConnectionHttpClient.builder()
                      .connectionTimeout(Duration.ofSeconds(5))
                      .socketTimeout(Duration.ofSeconds(30)))
              .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
              .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
              .forcePathStyle(ownEndpoint)
              .build();
    }
    return client;
  }

  private static InputStream stream(Bytes content) {
    return new BufferedInputStream(
        new InputStream() {
          private long offset;

          @Override
          public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
          }

          @Override
          public int read(byte[] into, int at, int length) throws IOException {
            byte[] next = content.read(offset, (int) Math.min(length, content.size() - offset));
            System.arraycopy(next, 0, into, at, next.length);
            offset += next.length;
            return next.length == 0 && length > 0 ? -1 : next.length;
          }
        },
        CHUNK_BYTES);
  }
}
