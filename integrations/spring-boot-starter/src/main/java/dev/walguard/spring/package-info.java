/** The Spring Boot starter. Its auto-configuration needs only a <code>jdbc:walguard:</code> URL. */
@NullMarked
package dev.walguard.spring;

import org.jspecify.annotations.NullMarked;
