# shellcheck shell=bash
# These need a cluster whose servers run.
elsewhere 'plumb get backups' TestRestoring
elsewhere '--from demo.k8s.local' TestRestoring
