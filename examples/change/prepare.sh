#!/bin/sh
# Makes a small repository in the folder that is named, with an agent's change not yet committed.
set -eu
example="$(cd "$(dirname "$0")" && pwd)"
mkdir -p "$1"
cp -R "$example/before/." "$1"
cd "$1"
git init --quiet --initial-branch=main
git add --all
git -c user.name=demo -c user.email=demo@example.org -c commit.gpgSign=false \
  commit --quiet --no-verify --message "Charge for shipping"
cp -R "$example/after/." "$example/session.jsonl" .
