#!/usr/bin/env bash
# Installs the tools that peers.py measures into DIR, each apart from the others. promptfoo needs Node.js.
set -euo pipefail
mkdir -p "${1:?usage: install_peers.sh DIR}/promptfoo"
cd "$1"

install() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet openai "${@:2}"
}

install deepeval deepeval==4.3.1
install pydantic-evals pydantic-evals==2.82.0 'pydantic-ai-slim[openai]'
install inspect-ai inspect-ai==0.3.298
npm install --prefix promptfoo --no-audit --no-fund promptfoo@0.121.20
