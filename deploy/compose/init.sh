#!/usr/bin/env bash
# Generates the secrets, the certificate and the NATS configuration that docker-compose.yml needs.
set -euo pipefail
root="$(cd "$(dirname "$0")/../.." && pwd)"
target="${1:-$root}"
state="$target/deploy/compose/state"
spoor() { node "$root/dist/cli/main.js" "$@"; }
secret() { openssl rand -hex 24; }

if [ -e "$target/.env" ]; then
  echo "$target/.env exists, and its keys open the stored data. Remove it only to start from nothing." >&2
  exit 1
fi
[ -e "$root/dist/cli/main.js" ] || npm --prefix "$root" ci

umask 077
mkdir -p "$state"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 -subj /CN=spoor \
  -addext "subjectAltName=DNS:host.docker.internal,DNS:postgres" -keyout "$state/key.pem" -out "$state/cert.pem" 2> /dev/null
chmod 644 "$state/cert.pem"

spoor edge add local --hub-dir "$state/hub" --out "$state/edge" --hub-url tls://host.docker.internal:7422 \
  --cert /etc/spoor/cert.pem --key /etc/spoor/key.pem --ca /etc/spoor/cert.pem \
  --listen 0.0.0.0:4223 --leaf-host leaf > /dev/null 2>&1
hub_url="$(SPOOR_NATS_URL= spoor creds core --hub-dir "$state/hub" 2> /dev/null)"
keys="$(spoor keys generate 2> /dev/null)"

cat > "$target/.env" << SETTINGS
SPOOR_NATS_URL=$hub_url
$(grep SPOOR_LEAF_URL "$state/edge/node.env")
SPOOR_KEYS=$keys
SPOOR_API_TOKENS=$(secret)
SPOOR_DATABASE_PASSWORD=$(secret)
S3_SECRET=$(secret)
MAIL_PASSWORD=$(secret)
SETTINGS
echo "Wrote $target/.env; back it up. Now run: docker compose up --build --detach"
