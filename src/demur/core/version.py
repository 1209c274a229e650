"""The release. It stands here because reading it from the package's metadata costs milliseconds."""

VERSION = "0.2.0"
