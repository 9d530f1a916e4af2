<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.walguard</groupId>
    <artifactId>walguard-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>walguard-domain</artifactId>
  <description>Every decision that walguard makes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.walguard</groupId>
      <artifactId>walguard-ports</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.walguard</groupId>
      <artifactId>walguard-ports</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Mutation testing: mvn verify -Dquick -Pmutations -pl domain -am -->
    <profile>
      <id>mutations</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <targetClasses>dev.walguard.*</targetClasses>
              <!-- Each of its tests takes seconds. -->
              <excludedTestClasses>dev.walguard.domain.simulation.*</excludedTestClasses>
              <mutationThreshold>90</mutationThreshold>
              <outputFormats>HTML,XML</outputFormats>
              <threads>2</threads>
              <parseSurefireArgLine>false</parseSurefireArgLine>
              <jvmArgs>-XX:TieredStopAtLevel=1,-XX:+UseSerialGC,-Xmx512m</jvmArgs>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
