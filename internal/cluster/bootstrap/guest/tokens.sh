#!/usr/bin/env bash
# Prints the Secrets of the tokens with which nodes may join about now. Each hour has its own, derived from the CA's key
# (the argument), so whoever makes a server knows it without asking the API server.
set -euo pipefail

now=$(($(date +%s) / 3600))
for hour in $((now - 1)) $now $((now + 1)); do
	token=$( (echo "join token $hour" && cat "$1") | sha256sum | cut -c 1-64 | tr a-f A-F | basenc --base16 --decode | base32 | tr '[:upper:]' '[:lower:]')
	cat <<END
---
apiVersion: v1
kind: Secret
metadata: {name: bootstrap-token-${token:0:6}, namespace: kube-system}
type: bootstrap.kubernetes.io/token
stringData:
  token-id: "${token:0:6}"
  token-secret: "${token:6:16}"
  expiration: "$(date --utc --date "@$(((hour + 2) * 3600))" +%FT%TZ)"
  usage-bootstrap-authentication: "true"
  usage-bootstrap-signing: "true"
  auth-extra-groups: system:bootstrappers:kubeadm:default-node-token
END
done
