#!/usr/bin/env bash
# Copies the page's libraries, with their licences, into static/vendor. To update one, change its version here.
set -euo pipefail
packages=(preact@11.3.0 htm@3.1.1 uplot@1.6.32 @fontsource-variable/inter@6.0.3)

vendor=$(cd "$(dirname "$0")/static/vendor" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
npm install --prefix "$scratch" --ignore-scripts --no-audit --no-fund --no-update-notifier "${packages[@]}"
cd "$scratch/node_modules"

# A browser cannot resolve a bare "preact" without an import map, which would be an inline script.
copy() { sed -e 's|from"preact"|from"./preact.js"|' -e '/^\/\/# sourceMappingURL/d' "$1" >"$vendor/$2"; }
copy preact/dist/preact.mjs preact.js
copy preact/hooks/dist/hooks.mjs preact-hooks.js
copy htm/dist/htm.mjs htm.js
copy uplot/dist/uPlot.min.css uplot.css
{ cat uplot/dist/uPlot.iife.min.js; echo "export default uPlot;"; } >"$vendor/uplot.js"
cp @fontsource-variable/inter/files/inter-latin-wght-normal.woff2 "$vendor/inter.woff2"
for package in "${packages[@]}"; do
    name=${package%@*}
    cp "$name/LICENSE" "$vendor/${name##*/}.LICENSE"
done
