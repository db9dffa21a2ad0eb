package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// KafkaVersion is the release of Apache Kafka that the tests compare with, and
// of its Java client and Kafka Streams.
const KafkaVersion = "4.4.0"

// JavaLogger is the artifact that sends the logs of Kafka's libraries to standard error.
const JavaLogger = "org.slf4j:slf4j-simple:1.7.36"

const (
	copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
	jdkPackage       = "default-jdk-headless"
)

// lightJVM suits a program that lives for seconds on few cores.
var lightJVM = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"}

// ClassPath returns a class path that holds artifacts, each written
// "group:artifact:version", and all that they need at run time.
func ClassPath(t testing.TB, artifacts ...string) string {
	t.Helper()
	return filepath.Join(once(t, "jars", artifacts, func(dir string) {
		var dependencies strings.Builder
		for _, artifact := range artifacts {
			parts := strings.Split(artifact, ":")
			if len(parts) != 3 {
				t.Fatalf("artifact %q is not of the form group:artifact:version", artifact)
			}
			fmt.Fprintf(&dependencies, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", parts[0], parts[1], parts[2])
		}
		pom := `<project><modelVersion>4.0.0</modelVersion><groupId>rivulet</groupId><artifactId>tests</artifactId><version>0</version>` +
			"<dependencies>" + dependencies.String() + "</dependencies></project>"
		check(t, os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom), 0o600))

		maven := exec.Command(Tool(t, "mvn", "maven"), "--batch-mode", "--quiet", copyDependencies, "-DincludeScope=runtime", "-DoutputDirectory="+dir)
		maven.Dir = dir
		maven.Env = append(os.Environ(), "MAVEN_OPTS="+strings.Join(lightJVM, " ")+" "+os.Getenv("MAVEN_OPTS"))
		// Maven's local repository is not safe for two downloads at once.
		_, unlock := lockedDir(t, "maven")
		defer unlock()
		process.Run(t, maven)
	}), "*")
}

// Javac compiles source files against classPath, and returns classPath with
// their classes added.
func Javac(t testing.TB, classPath string, sources ...string) string {
	t.Helper()
	javac := Tool(t, "javac", jdkPackage)
	inputs := []string{classPath}
	for _, source := range sources {
		text, err := os.ReadFile(source)
		check(t, err)
		inputs = append(inputs, string(text))
	}
	classes := once(t, "classes", inputs, func(dir string) {
		flags := []string{"--release", "17", "-proc:none", "-encoding", "UTF-8", "-cp", classPath, "-d", dir}
		for _, flag := range lightJVM {
			flags = append(flags, "-J"+flag)
		}
		process.Run(t, exec.Command(javac, append(flags, sources...)...))
	})
	return classes + string(filepath.ListSeparator) + classPath
}

// Java returns a command that runs a JVM tuned to start quickly and to log
// only warnings. args are further JVM flags, the main class and its arguments.
func Java(t testing.TB, classPath string, args ...string) *exec.Cmd {
	t.Helper()
	return TunedJava(t, lightJVM, classPath, args...)
}

// TunedJava is [Java] with the caller's JVM flags in place of the light ones.
func TunedJava(t testing.TB, flags []string, classPath string, args ...string) *exec.Cmd {
	t.Helper()
	common := []string{
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		// Native libraries are unpacked there, and a killed JVM leaves them behind.
		"-Djava.io.tmpdir=" + t.TempDir(),
		"-cp", classPath,
	}
	return exec.Command(Tool(t, "java", jdkPackage), slices.Concat(flags, common, args)...)
}
