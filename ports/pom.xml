<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.walguard</groupId>
    <artifactId>walguard-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>walguard-ports</artifactId>
  <description>What the domain needs from the world, and the values that cross.</description>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>fakes-and-contracts</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- A build without tests must still find it, if only empty. -->
              <skip>false</skip>
              <forceCreation>true</forceCreation>
              <excludes>
                <exclude>**/*Test.class</exclude>
                <exclude>**/*Test$*.class</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
