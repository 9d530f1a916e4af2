/** Keeps a history in S3, through the AWS SDK. */
@NullMarked
package dev.walguard.s3;

import org.jspecify.annotations.NullMarked;
