<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.walguard</groupId>
    <artifactId>walguard-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>walguard-adapters-windows</artifactId>
  <description>Open files, locks, holders and mounts on Windows.</description>

  <dependencies>
    <dependency>
      <groupId>dev.walguard</groupId>
      <artifactId>walguard-ports</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
  </dependencies>
</project>
