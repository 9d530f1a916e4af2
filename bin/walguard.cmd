@echo off
rem Runs the walguard command from a checkout on Windows, building it first if there is no jar yet.
rem After a change to the sources, delete app\target\walguard.jar to have it built again.
setlocal
set "root=%~dp0.."
set "jar=%root%\app\target\walguard.jar"
set "java=java"
if exist "%JAVA_HOME%\bin\java.exe" set "java=%JAVA_HOME%\bin\java.exe"

if exist "%jar%" goto run
echo walguard: building... 1>&2
call mvn --batch-mode --quiet --file "%root%\pom.xml" -Dquick -Dmaven.test.skip --projects app --also-make package 1>&2
if errorlevel 1 if exist "%jar%" del "%jar%"
if not exist "%jar%" (
  echo walguard: the build failed. It needs Maven ^(mvn^) on the PATH. 1>&2
  exit /b 4
)

:run
"%java%" -XX:CompileThresholdScaling=10 -XX:+UseSerialGC -Xmn32m -XX:-UsePerfData -jar "%jar%" %*
if not "%errorlevel%"=="9009" exit /b %errorlevel%
echo walguard: Java 17 or newer is needed, and was not found in JAVA_HOME or on the PATH. 1>&2
exit /b 4
